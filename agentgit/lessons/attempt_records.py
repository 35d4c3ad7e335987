"""Makes a provisional dead end of an abandoned attempt."""

from collections.abc import Sequence

from agentgit.anchors.create import unmeasured_anchor
from agentgit.lessons.attempts import Failure, Removal
from agentgit.lessons.matching import FileVersions
from agentgit.lessons.record_fingerprints import fingerprint_edits
from agentgit.model.captured import CAPTURED
from agentgit.model.fingerprint import FIELD, MAX_PER_DEAD_END
from agentgit.model.ids import printable
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

_MAX_COMMAND = 200
_MAX_FAILURE = 300
_MAX_PATH = 100


def evidence_of(workspace: Workspace, removal: Removal, dry_run: bool = False) -> Json:
    """Returns all that a record will need of one removal, which is no source text."""
    versions = FileVersions(removal.path, removal.without_attempt, removal.old)
    fingerprints = fingerprint_edits(workspace, [versions], dry_run)
    return {"path": printable(removal.path), FIELD: fingerprints}


def attempt_content(workspace: Workspace, failure: Failure, parts: Sequence[Json]) -> Json | None:
    """Returns the entry, from the `evidence_of` each removal; None if none could be hashed."""
    parts = [part for part in parts if part.get(FIELD)]
    if not parts:
        return None
    paths = list(dict.fromkeys(part["path"] for part in parts))
    where = paths[0][-_MAX_PATH:] + (f" and {len(paths) - 1} more" if paths[1:] else "")
    # Only the command's first line is kept, since a here-document would be source text.
    command = _shortened(workspace, failure.command.strip(), _MAX_COMMAND)
    fingerprints = [fingerprint for part in parts for fingerprint in part[FIELD]]
    return {
        "kind": "dead_end",
        "provisional": True,
        CAPTURED: True,
        "summary": f"Code tried in {where} was taken out after a failure",
        "approach": f"code in {where}",
        "failure_mode": _shortened(workspace, failure.line, _MAX_FAILURE),
        "detail": f"A session added the code, saw this command fail, and took it out: {command}",
        "anchors": [unmeasured_anchor(path, "the code was taken out again") for path in paths],
        FIELD: fingerprints[:MAX_PER_DEAD_END],
    }


def _shortened(workspace: Workspace, text: str, limit: int) -> str:
    """It is masked before it is cut, since no rule knows half a secret."""
    masked: str = workspace.redactor.mask(text.encode(errors="replace").decode(), [])
    line = masked.partition("\n")[0][:limit]
    return line if line == masked else f"{line}…"
