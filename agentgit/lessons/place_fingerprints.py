"""Fingerprints the code that the writer of a dead end points at."""

import os
from collections.abc import Sequence

from agentgit.anchors.create import split_place
from agentgit.authorship.hook_state import HookState
from agentgit.git.objects import read_blob
from agentgit.lessons.attempts import AttemptTracker
from agentgit.lessons.fingerprints import MAX_HUNK_LINES, Hunk
from agentgit.lessons.full_fingerprints import full_set_of
from agentgit.lessons.matching import FileVersions, Passage
from agentgit.lessons.record_fingerprints import added_spans, sample_of, without_secrets
from agentgit.lessons.session_attempts import saved_tracker
from agentgit.model.fingerprint import FIELD, NO_CODE, read_fingerprints
from agentgit.model.ids import RepoPath, printable
from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace


def fingerprint_places(
    workspace: Workspace, places: Sequence[str], anchors: Sequence[Json], dry_run: bool = False
) -> list[Json]:
    """The sample of the code at each `PATH[:A-B]`, for which `anchors` has the anchor.

    It is empty if there is too little code, and then the anchors' lines serve. Writers often
    point at the mend, and not at what failed. If a client's hooks saw that, it is left out.
    """
    repo = workspace.repo
    tracker = saved_tracker(HookState(workspace)) if repo.root else AttemptTracker()
    tried: list[Hunk] = []
    mended: dict[RepoPath, FileVersions] = {}
    for place, anchor in zip(places, anchors, strict=True):
        if "lines" not in anchor and "text" not in anchor:  # ignored, binary, or not a file
            continue
        typed, span = split_place(workspace, place)
        file = _versions(workspace, repo.relative(typed))
        hunks = _hunks_at(workspace, file, span)
        code = b"\n".join(line for hunk in hunks for line in hunk.lines)
        if tracker.is_mend(file.path, code, file.old):
            mended[file.path] = file
            workspace.warn(
                f"{place} is what stands after you took failed code out, so a copy of it is no "
                "repeat; to have other code recognised, give --at while it is still there"
            )
        else:
            tried += hunks
    if sample := sample_of(workspace, tried, dry_run):
        return sample
    return _taken_out(workspace, tracker, list(mended.values())) if mended else []


def _versions(workspace: Workspace, path: RepoPath) -> FileVersions:
    """The file at HEAD, and as its anchor saw it."""
    repo = workspace.repo
    committed = read_blob(repo, f"HEAD:{path}") or b""
    if path in workspace.unsaved or not repo.root:
        return FileVersions(path, committed, workspace.unsaved.get(path, committed))
    with open(os.path.join(repo.root, path), "rb") as file:
        return FileVersions(path, committed, file.read())


def _hunks_at(workspace: Workspace, file: FileVersions, span: range | None) -> list[Hunk]:
    """With no `span`, the uncommitted lines; with none of those, all of a short file."""
    old, new = file.lines()
    spans = [span] if span else added_spans(old, new)
    if not spans and len(new) <= MAX_HUNK_LINES:
        spans = [range(len(new))]
    lines = without_secrets(workspace.redactor, Hunk(file.path, new))
    return [Hunk(file.path, lines[each.start : each.stop]) for each in spans]


def _taken_out(
    workspace: Workspace, tracker: AttemptTracker, mended: list[FileVersions]
) -> list[Json]:
    """The sample of the failed code that was last taken out of one of these files, if any.

    What the mend itself would match is passed over.
    """
    present = {printable(file.path): Passage(file.path, file.lines()[1]) for file in mended}
    for evidence in reversed(tracker.evidence_of_removals()):
        sample = read_fingerprints(evidence.get(FIELD))
        file = present.get(evidence.get("path", ""))
        if sample and file and not any(map(file.holds, full_set_of(workspace, sample))):
            return [each.as_json() for each in sample]
    return NO_CODE
