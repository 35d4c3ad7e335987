"""Remembers why the last publish failed, until one succeeds."""

from contextlib import suppress

from agentgit.system.files import read_state, remove, write_state
from agentgit.workspace.workspace import Workspace

_LAST_FAILURE = "publish-failure.json"


def note_failure(workspace: Workspace, failure: str, is_refusal: bool = False) -> None:
    if not workspace.read_only:
        state = {"error": failure, "refused": is_refusal}
        with suppress(OSError):  # a full disk: the warning comes again
            write_state(workspace.shared_file(_LAST_FAILURE), state)


def forget_failure(workspace: Workspace) -> None:
    remove(workspace.shared_file(_LAST_FAILURE))


def warn_if_refused(workspace: Workspace) -> None:
    """For a writer that may not use the network: say so if the last publish was refused."""
    if read_state(workspace.shared_file(_LAST_FAILURE)).get("refused"):
        workspace.warn("the remote last refused to publish records; call `sync` before you end")


def last_failure(workspace: Workspace) -> str | None:
    """Why a publish was last refused, or failed unasked, if nothing has been published since."""
    return read_state(workspace.shared_file(_LAST_FAILURE)).get("error")
