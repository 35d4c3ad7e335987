"""Finds the spelling that a file really has, on a file system that takes any letter case."""

import os

from agentgit.model.spelling import folded


def as_on_disk(top: str, path: str) -> str:
    """Respells an absolute path under `top`. What is elsewhere, or does not exist, stays."""
    depth = top.count("/") + 1
    parts = path.split("/")
    if folded("/".join(parts[:depth])) != folded(top):
        return path
    spelled = top
    for part in parts[depth:]:
        spelled = os.path.join(spelled, _name_in(spelled, part))
    return spelled


def _name_in(folder: str, typed: str) -> str:
    try:
        names = os.listdir(folder)
    except OSError:
        return typed
    if typed in names:
        return typed
    wanted = folded(typed)
    return next((name for name in names if folded(name) == wanted), typed)
