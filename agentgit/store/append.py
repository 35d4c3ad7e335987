"""Adding debriefs and imported records to the local refs, except what was purged."""

from collections.abc import Mapping

from agentgit.model.debrief import stated_content_sha256
from agentgit.model.ids import record_id
from agentgit.store.debrief_branches import note_current_branch
from agentgit.store.durable_write import write_files
from agentgit.store.refs import DEBRIEFS, JOURNALS, LOCAL
from agentgit.store.tombstones import TOMBSTONE_FOLDER, known_tombstones
from agentgit.workspace.workspace import Workspace


def append(
    workspace: Workspace, stream: str, files: Mapping[str, bytes], message: str
) -> list[str]:
    """Add `files` in one commit. Returns the paths left out because their content was purged."""
    workspace.require_writable()
    with workspace.store_lock:
        (has_tombstones,) = workspace.repo.reader.ids([f"{LOCAL}{JOURNALS}:{TOMBSTONE_FOLDER}"])
        purged = purged_paths(workspace, stream, files) if has_tombstones else []
        if purged:
            workspace.warn("what was purged with `git agent forget` is not stored again")
            files = {path: files[path] for path in files.keys() - purged}
        if files:
            if stream == DEBRIEFS:
                note_current_branch(workspace, map(record_id, files.values()))
            write_files(workspace, stream, files, message)
    return purged


def purged_paths(workspace: Workspace, stream: str, files: Mapping[str, bytes]) -> list[str]:
    """Those of `files` that were purged. A debrief counts by its body, whatever its times."""
    tombstones = known_tombstones(workspace)
    if not tombstones.purged:
        return []
    purged = []
    for path, data in files.items():
        has_purged_body = stream == DEBRIEFS and stated_content_sha256(data) in tombstones.bodies
        if has_purged_body or record_id(data) in tombstones.purged:
            purged.append(path)
    return purged
