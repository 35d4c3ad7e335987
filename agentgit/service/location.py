"""Where the caller's repository is."""

from agentgit.service.caller import Caller


def repository_folder(caller: Caller) -> str:
    """The caller's folder as an absolute path. It is an error if no repository holds it."""
    return caller.open_workspace().repo.cwd
