"""Makes the `fingerprints` of a new dead end, from the code that may be fingerprinted."""

from collections.abc import Iterable, Sequence

from agentgit.anchors.create import split_place
from agentgit.anchors.languages import PROSE, language_of
from agentgit.git.generated_files import hand_written_files
from agentgit.git.ignored_files import not_ignored
from agentgit.git.objects import read_blob
from agentgit.lessons.fingerprints import MAX_HUNK_LINES, Hunk, take_fingerprints
from agentgit.lessons.full_fingerprints import keep_full_set
from agentgit.lessons.matching import FileVersions
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json
from agentgit.model.redact import Redactor
from agentgit.workspace.workspace import Workspace

__all__ = ["FileVersions", "Hunk", "fingerprint_edits", "fingerprint_hunks", "fingerprint_places"]


def fingerprint_hunks(workspace: Workspace, hunks: Sequence[Hunk]) -> list[Json]:
    """The sample for the record; empty if there is too little code. The full set is kept here."""
    allowed = _source_files(workspace, (hunk.path for hunk in hunks))
    redactor = workspace.redactor
    clean = [Hunk(p, _without_secrets(redactor, lines)) for p, lines in hunks if p in allowed]
    return _sample_of(workspace, clean)


def fingerprint_edits(
    workspace: Workspace, files: Sequence[FileVersions], dry_run: bool = False
) -> list[Json]:
    """As `fingerprint_hunks`, of the lines that each new version adds."""
    allowed = _source_files(workspace, (file.path for file in files))
    hunks = []
    for file in files:
        if file.path in allowed:
            old, new = file.lines()
            clean = _without_secrets(workspace.redactor, new)
            hunks += [Hunk(file.path, clean[s.start : s.stop]) for s in _added_spans(old, new)]
    return _sample_of(workspace, hunks, dry_run)


def fingerprint_places(
    workspace: Workspace, places: Sequence[str], anchors: Sequence[Json], dry_run: bool = False
) -> list[Json]:
    """As `fingerprint_hunks`, of each `PATH[:A-B]`, for which `anchors` has the anchor.

    Of a whole file it takes the uncommitted lines; with none, all of a short file.
    """
    repo = workspace.repo
    hunks = []
    for place, anchor in zip(places, anchors, strict=True):
        if "lines" not in anchor and "text" not in anchor:  # ignored, binary, or not a file
            continue
        typed, span = split_place(workspace, place)
        path = repo.relative(typed)
        committed = b"" if span and repo.root else read_blob(repo, f"HEAD:{path}") or b""
        current = committed
        if repo.root:
            with open(f"{repo.root}/{path}", "rb") as file:
                current = file.read()
        old, new = FileVersions(path, committed, current).lines()
        spans = [span] if span else _added_spans(old, new)
        if not spans and len(new) <= MAX_HUNK_LINES:
            spans = [range(len(new))]
        clean = _without_secrets(workspace.redactor, new)
        hunks += [Hunk(path, clean[each.start : each.stop]) for each in spans]
    return _sample_of(workspace, hunks, dry_run)


def _sample_of(workspace: Workspace, hunks: Sequence[Hunk], dry_run: bool = False) -> list[Json]:
    taken = take_fingerprints(hunks)
    if not dry_run:
        keep_full_set(workspace, taken.sample, taken.full)
    return [fingerprint.as_json() for fingerprint in taken.sample]


def _source_files(workspace: Workspace, paths: Iterable[RepoPath]) -> set[RepoPath]:
    """Leaves out documents, and files that are generated, vendored or ignored."""
    repo = workspace.repo
    kept = [path for path in dict.fromkeys(paths) if language_of(path) is not PROSE]
    if kept:
        kept = hand_written_files(repo, kept)
    return set(not_ignored(repo, kept) if kept and repo.root else kept)


def _added_spans(old: list[bytes], new: list[bytes]) -> list[range]:
    if not old:
        return [range(len(new))]
    # Imported late: difflib is slow to load, and most dead ends name their lines.
    from agentgit.git.line_diff import changed_ranges

    return [change.new for change in changed_ranges(old, new) if change.new]


def _without_secrets(redactor: Redactor, lines: Sequence[bytes]) -> list[bytes]:
    """The lines, with a blank one for each that holds any part of a secret."""
    text = b"\n".join(lines).decode(errors="replace")
    clean = list(lines)
    position = number = 0
    for secret in redactor.find(text):
        number += text.count("\n", position, secret.start)
        position = secret.start
        for flagged in range(number, number + text.count("\n", position, secret.end) + 1):
            clean[flagged] = b""
    return clean
