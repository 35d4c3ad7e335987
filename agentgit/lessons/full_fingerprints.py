"""The full fingerprints of dead ends, which never leave this machine.

A full set is filed under the hash of its sample. So it can be written before its record has an
id, and it serves any later record that carries the same sample, such as a confirmation.
"""

from collections.abc import Sequence

from agentgit.lessons.fingerprints import FEWEST_LINES_FOR_ANY_FILE
from agentgit.model.anchor import search_keys
from agentgit.model.fingerprint import (
    FIELD,
    NO_CODE,
    Fingerprint,
    full_set_name,
    read_fingerprints,
    read_hashes,
)
from agentgit.model.record import Record
from agentgit.system.files import read_state, write_state
from agentgit.workspace.workspace import FINGERPRINTS_FOLDER, Workspace


def keep_full_set(
    workspace: Workspace, sample: Sequence[Fingerprint], full: Sequence[Fingerprint]
) -> None:
    if sample == full or workspace.read_only:
        return
    try:
        write_state(_file(workspace, sample), {FIELD: [each.as_json() for each in full]})
    except OSError as error:
        workspace.warn(f"only a sample of the dead end's fingerprints is kept: {error.strerror}")


def full_set_of(workspace: Workspace, sample: list[Fingerprint]) -> list[Fingerprint]:
    """The sample itself, if this machine has no more."""
    return read_fingerprints(read_state(_file(workspace, sample)).get(FIELD)) or sample


def fingerprints_of(workspace: Workspace, record: Record) -> list[Fingerprint]:
    """The best that this machine has: the full set, the record's sample, or its line hashes."""
    if sample := read_fingerprints(record.fields.get(FIELD)):
        return full_set_of(workspace, sample)
    return [] if record.fields.get(FIELD) == NO_CODE else _of_anchored_lines(record)


def sample_to_inherit(record: Record) -> object:
    """The `fingerprints` of a record that stands for the same code as this one."""
    if FIELD in record.fields:
        return record.fields[FIELD]
    return [each.as_json() for each in _of_anchored_lines(record)] or NO_CODE


def _of_anchored_lines(record: Record) -> list[Fingerprint]:
    found = []
    for anchor in record.anchors:
        # Without a long line of its own, it is on something like `return None`.
        if set(search_keys(anchor.stored)).intersection(anchor.lines):
            lines = read_hashes(" ".join(anchor.lines))
            is_short = len(lines) < FEWEST_LINES_FOR_ANY_FILE
            found.append(Fingerprint(lines=lines, only_in=anchor.path if is_short else ""))
    return found


def _file(workspace: Workspace, sample: Sequence[Fingerprint]) -> str:
    return workspace.shared_file(FINGERPRINTS_FOLDER, full_set_name(sample))
