"""Making ours the records whose outbox files have been on the trunk of the team's remote."""

from contextlib import suppress

from agentgit.errors import AgentGitError
from agentgit.git.added_files import files_added
from agentgit.git.transport import Transport
from agentgit.git.tree_walk import TreeFile
from agentgit.git.trunk import trunk_of
from agentgit.model.outbox_file import OUTBOX
from agentgit.system.files import read_state, write_state
from agentgit.workspace.workspace import Workspace

_LAST_SEEN = "outbox-trunk.json"
_FIRST_LOOK = 5000  # commits of the trunk that a new clone looks back over


def take_in_outbox(workspace: Workspace, remote: str | None) -> bool:
    """Look at what the trunk has gained since the last call. Returns whether that held records.

    A failure is only a warning.
    """
    if not remote or workspace.read_only:
        return False
    trunk = trunk_of(workspace.repo, remote)
    last_seen = read_state(workspace.shared_file(_LAST_SEEN)).get("trunk")
    if not trunk or trunk == last_seen:
        return False
    has_new = False
    try:
        has_new = _take_in(workspace, remote, trunk, last_seen)
        write_state(workspace.shared_file(_LAST_SEEN), {"trunk": trunk})
    except (AgentGitError, OSError) as error:
        workspace.warn(f"could not take in the records in {OUTBOX}: {error}")
    return has_new


def _take_in(workspace: Workspace, remote: str, trunk: str, last_seen: object) -> bool:
    # Imported late: every question comes to this module, and the trunk has seldom moved.
    from agentgit.store import foreign, outbox_reading

    repo = workspace.repo
    since = repo.resolve(last_seen) if isinstance(last_seen, str) else None
    files: list[TreeFile] = []
    # A clone that lacks old trees would fetch them one by one.
    has_trees = "tree:" not in (repo.setting(f"remote.{remote}.partialclonefilter") or "")
    if not since or not has_trees:
        files += outbox_reading.outbox_files(repo, trunk)
    if has_trees:
        start = since or f"{trunk}~{_FIRST_LOOK}"
        files += files_added(repo, OUTBOX, trunk, start, first_parent=True)
    if not files:
        return False
    if repo.flag(f"remote.{remote}.promisor"):
        with suppress(AgentGitError):  # it only saves git asking for each blob singly
            transport = Transport(repo, remote, workspace.time_limit)
            transport.fetch_objects([blob for _, blob in files])
    return bool(foreign.adopt(workspace, outbox_reading.outbox_records(workspace, files)))
