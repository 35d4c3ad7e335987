"""Makes the `fingerprints` of a new dead end, from the code that may be fingerprinted."""

from collections.abc import Iterable, Sequence

from agentgit.anchors.create import secret_lines
from agentgit.anchors.languages import PROSE, language_of
from agentgit.anchors.line_hashes import clean
from agentgit.anchors.source_tokens import Source
from agentgit.git.generated_files import hand_written_files
from agentgit.git.ignored_files import not_ignored
from agentgit.lessons.fingerprints import Hunk, take_fingerprints
from agentgit.lessons.full_fingerprints import keep_full_set
from agentgit.lessons.matching import FileVersions
from agentgit.model.ids import RepoPath
from agentgit.model.record import Json
from agentgit.model.redact import Redactor
from agentgit.workspace.workspace import Workspace


def fingerprint_hunks(workspace: Workspace, hunks: Sequence[Hunk]) -> list[Json]:
    """The sample for the record; empty if there is too little code. The full set is kept here."""
    allowed = _source_files(workspace, (hunk.path for hunk in hunks))
    redactor = workspace.redactor
    kept = [hunk for hunk in hunks if hunk.path in allowed]
    return sample_of(workspace, [Hunk(each.path, without_secrets(redactor, each)) for each in kept])


def fingerprint_edits(
    workspace: Workspace, files: Sequence[FileVersions], dry_run: bool = False
) -> list[Json]:
    """As `fingerprint_hunks`, of the lines that each new version adds."""
    allowed = _source_files(workspace, (file.path for file in files))
    hunks = []
    for file in files:
        if file.path in allowed:
            old, new = file.lines()
            lines = without_secrets(workspace.redactor, Hunk(file.path, new))
            hunks += [Hunk(file.path, lines[s.start : s.stop]) for s in added_spans(old, new)]
    return sample_of(workspace, hunks, dry_run)


def sample_of(workspace: Workspace, hunks: Sequence[Hunk], dry_run: bool = False) -> list[Json]:
    """As `fingerprint_hunks`, of hunks that may all be fingerprinted as they are."""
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


def added_spans(old: list[bytes], new: list[bytes]) -> list[range]:
    if not old:
        return [range(len(new))]
    # Imported late: difflib is slow to load, and most dead ends name their lines.
    from agentgit.git.line_diff import changed_ranges

    return [change.new for change in changed_ranges(old, new) if change.new]


def without_secrets(redactor: Redactor, hunk: Hunk) -> list[bytes]:
    """The lines, with a blank one for each that holds any part of a secret."""
    lines = list(map(clean, hunk.lines))  # a patch's may be in any encoding
    secret = secret_lines(Source(hunk.path, lines), redactor)
    return [b"" if number in secret else line for number, line in enumerate(lines)]
