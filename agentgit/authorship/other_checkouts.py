"""The checkouts, besides its own, that a session works in: worktrees and nested repositories."""

import os
from collections.abc import Iterable

from agentgit.authorship.hook_state import HookState
from agentgit.errors import AgentGitError
from agentgit.model.json_hash import json_hash
from agentgit.system.files import read_state, write_state
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import client_writer

_VISITED = "checkouts"  # a folder of the session: one file for each checkout
_MAX_CHECKOUTS = 8  # that one tool call is followed into


def checkouts_of(state: HookState, places: Iterable[str]) -> list[Workspace]:
    """Returns the other checkouts that hold these files or folders, and notes them as visited."""
    roots = dict.fromkeys(_root_of(place, state.root) for place in places)
    found = _opened(state, [root for root in roots if root and root != state.root])
    for workspace in found:
        root = workspace.repo.worktree()
        if not state.has(_VISITED, json_hash(root)):
            write_state(state.file(_VISITED, json_hash(root)), {"root": root})
    return found


def enclosing_repository(state: HookState) -> list[str]:
    """Returns the folder of the repository that this one is nested in, if there is one.

    A linked worktree has none: the checkout around it is where someone else is at work.
    """
    repo = state.workspace.repo
    outer = repo.git_dir == repo.common_dir and _root_of(os.path.dirname(state.root), "")
    return [outer] if outer else []


def visited_checkouts(state: HookState) -> list[Workspace]:
    """Returns those that `checkouts_of` has found in this turn, and that are still there."""
    if not state.has(_VISITED):
        return []
    files = [state.file(_VISITED, name) for name in os.listdir(state.file(_VISITED))]
    roots = [read_state(file).get("root") for file in files]
    return [each for root in roots if root for each in _opened(state, [root])]


def forget_visits(state: HookState) -> None:
    state.remove_folder(_VISITED)


def _root_of(place: str, known_root: str) -> str | None:
    try:
        folder = os.path.realpath(place)
    except ValueError:  # its name holds a NUL
        return None
    while folder != known_root and not os.path.exists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return None
        folder = os.path.dirname(folder)
    return folder


def _opened(state: HookState, roots: list[str]) -> list[Workspace]:
    """Opens each for the same session. A repository that never asked for agentgit is left alone."""
    own = state.workspace
    writer = own.writer
    workspaces = []
    for root in roots[:_MAX_CHECKOUTS]:
        try:
            workspace = Workspace(root)
        except AgentGitError:
            continue
        repo = workspace.repo
        # The git folder of a linked worktree or a submodule lies within its repository's.
        is_part = f"{repo.common_dir}/".startswith(f"{own.repo.common_dir}/")
        is_set_up = workspace.remote or os.path.isdir(workspace.shared_file())
        if repo.root == root and (is_part or is_set_up) and not workspace.read_only:
            workspace.writer = client_writer(
                repo, writer.agent, writer.runtime, writer.session, writer.model
            )
            workspaces.append(workspace)
    return workspaces
