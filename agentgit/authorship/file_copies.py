"""Keeps copies of working files from before an agent's tool runs, to compare with afterwards."""

import os

from agentgit.authorship.hook_state import COPIES, PRIVATE_MODE, HookState
from agentgit.authorship.working_files import read_text_file
from agentgit.model.ids import RepoPath
from agentgit.model.json_hash import json_hash
from agentgit.system.files import write_atomically

_NO_FILE = ""


def file_version(root: str, path: RepoPath) -> str:
    """Returns a name that changes whenever the file does. It is empty if there is no file."""
    try:
        stat = os.lstat(os.path.join(root, path))
    except (FileNotFoundError, NotADirectoryError):
        return _NO_FILE
    return json_hash([path, stat.st_ino, stat.st_size, stat.st_ctime_ns])


def keep_copy(state: HookState, path: RepoPath) -> str | None:
    """Keeps a file until the agent stops. Returns its version, or None if it is not text."""
    version = file_version(state.root, path)
    if version == _NO_FILE or state.has(COPIES, version):
        return version
    data = read_text_file(state.root, path)
    if data is None:
        return None
    write_atomically(state.file(COPIES, version), data, PRIVATE_MODE)
    return version


def read_copy(state: HookState, version: str | None) -> bytes | None:
    """Returns the file for which `keep_copy` returned `version`, or None if it was not kept."""
    if version == _NO_FILE:
        return b""
    if version is None or not state.has(COPIES, version):
        return None
    return read_text_file(state.file(COPIES), version)
