"""Connects coding clients to agentgit in a project, disconnects them, and says which are."""

import os
import shutil
from collections.abc import Collection
from typing import NamedTuple

from agentgit.clients.catalog import CLIENTS, Client
from agentgit.clients.client_entries import add_entries, has_entries, remove_entries
from agentgit.clients.instructions import (
    add_gemini_instructions,
    add_instructions,
    remove_gemini_instructions,
    remove_instructions,
)
from agentgit.clients.mcp_sdk import SDK_MISSING, SDK_REMEDY, has_mcp_sdk
from agentgit.clients.project_files import Changes, ProjectFiles, write_all
from agentgit.errors import AgentGitError
from agentgit.git.repo import Repo
from agentgit.workspace.workspace import Workspace

# The states of a client.
CONNECTED = "connected"
PARTIAL = "partial"  # some entries are missing or outdated, and `connect` would mend that
ABSENT = "not connected"
UNREADABLE = "unreadable"

LACKS_NEWER_HOOKS = "lacks some hooks of this release"


class UnmetNeed(NamedTuple):
    """Something that a connected client needs, and this installation lacks."""

    problem: str
    remedy: str


def connect(workspace: Workspace, names: Collection[str], dry_run: bool = False) -> Changes:
    """Writes these clients' entries, and the block in AGENTS.md. Returns what changed."""
    files = ProjectFiles(workspace.repo)
    for name in names:
        add_entries(files, CLIENTS[name])
    add_instructions(files)
    if "gemini" in names:
        add_gemini_instructions(files)
    changes = files.changes()
    write_all(workspace, changes, dry_run)
    return changes


def disconnect(workspace: Workspace, names: Collection[str], dry_run: bool = False) -> Changes:
    """Removes these clients' entries. The block in AGENTS.md goes with the last client."""
    files = ProjectFiles(workspace.repo)
    for name in names:
        remove_entries(files, CLIENTS[name])
    if "gemini" in names:
        remove_gemini_instructions(files)
    other_states = {state for name, state in client_states(workspace).items() if name not in names}
    if other_states.isdisjoint((CONNECTED, PARTIAL)):
        remove_instructions(files)
    changes = files.changes()
    write_all(workspace, changes, dry_run)
    return changes


def client_states(workspace: Workspace) -> dict[str, str]:
    """Returns each client's state, by its name."""
    return {name: _state(workspace.repo, client) for name, client in CLIENTS.items()}


def lacking_newer_hooks(workspace: Workspace, states: dict[str, str]) -> list[str]:
    """Returns the connected clients to whose settings `connect` would add newer hooks."""
    lacking = []
    for name, state in states.items():
        if state == CONNECTED:
            files = ProjectFiles(workspace.repo)
            add_entries(files, CLIENTS[name])
            if files.changes():
                lacking.append(name)
    return lacking


def detect(workspace: Workspace) -> list[str]:
    """Returns the clients that the project has settings for, or that are installed here."""
    root = workspace.repo.worktree()
    found = []
    for name, client in CLIENTS.items():
        own_files = (f".{name}", f"{name.upper()}.md", *client.other_files)
        has_files = any(os.path.exists(os.path.join(root, file)) for file in own_files)
        if has_files or any(_is_on_path(workspace, program) for program in client.programs):
            found.append(name)
    return found


def unmet_needs(workspace: Workspace) -> list[UnmetNeed]:
    needs = []
    if not _is_on_path(workspace, "git-agent"):
        problem = "git-agent is not on PATH, so the clients' hooks do nothing"
        needs.append(UnmetNeed(problem, "add its folder"))
    if not has_mcp_sdk():
        needs.append(UnmetNeed(SDK_MISSING, SDK_REMEDY))
    return needs


def _state(repo: Repo, client: Client) -> str:
    if repo.root is None:
        return ABSENT
    try:
        files = ProjectFiles(repo)
        if not has_entries(files, client):
            return ABSENT
        add_entries(files, client, optional=False)
        return PARTIAL if files.changes() else CONNECTED
    except (AgentGitError, OSError):
        return UNREADABLE


def _is_on_path(workspace: Workspace, program: str) -> bool:
    return bool(shutil.which(program, path=workspace.repo.env.get("PATH")))
