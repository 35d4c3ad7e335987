"""What commits and notes say of themselves: the same in every clone that has them."""

import codecs
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from agentgit.git.object_reader import BatchOutput
from agentgit.git.objects import list_files
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, CommitId, RepoPath, is_hash

_BATCH = 2000
# One line's entry in `git blame --line-porcelain`, from its commit and number to its file's name.
_BLAME_ENTRY = rb"(?m)^([0-9a-f]{40,64}) (\d+) \d+.*\n(?:[^\t].*\n)*?filename (.*)"


class Commit(NamedTuple):
    """The header of a commit."""

    id: CommitId
    parents: list[CommitId]
    author: str  # Name <email>
    time: int  # when it was committed


class LineOrigin(NamedTuple):
    """The commit that last changed a line, and where the line was in that commit."""

    commit: CommitId
    path: RepoPath
    line: int


def read_commits(repo: Repo, ids: Iterable[str]) -> dict[str, Commit]:
    """Those of `ids` that are commits here. Raw objects, so no mailmap or shallow edge shows."""
    wanted = [name for name in dict.fromkeys(ids) if is_hash(name)]
    asked = "".join(f"{name}\n" for name in wanted).encode()
    kinds = repo.git("cat-file", "--batch-check=%(objecttype)", stdin=asked).text.splitlines()
    present = [name for name, kind in zip(wanted, kinds, strict=True) if kind == "commit"]
    commits = {}
    for first in range(0, len(present), _BATCH):
        batch = present[first : first + _BATCH]
        output = repo.git("cat-file", "--batch", stdin="\n".join(batch).encode()).out
        answers = BatchOutput(iter([output]).__next__)
        for name in batch:
            raw = answers.read_content("commit", len(output))
            commits[name] = _parse_commit(CommitId(name), raw or b"")
    return commits


def _parse_commit(commit: CommitId, raw: bytes) -> Commit:
    header = raw.partition(b"\n\n")[0].decode(errors="replace")
    author = re.search(r"(?m)^author (.*>)", header)
    time = re.search(r"(?m)^committer .*> (\d{1,11}) ", header)
    parents = re.findall(r"(?m)^parent (\w+)$", header)
    return Commit(commit, parents, author[1] if author else "", int(time[1]) if time else 0)


def list_notes(repo: Repo, notes_commit: str) -> dict[CommitId, BlobId]:
    """Each annotated commit, with its note's blob."""
    notes = {}
    for path, blob in list_files(repo, notes_commit):
        annotated = path.replace("/", "")  # git spreads many notes over folders
        if is_hash(annotated):
            notes[CommitId(annotated)] = blob
    return notes


def note_writers(repo: Repo, notes_commit: str) -> dict[tuple[str, str], CommitId]:
    """For each annotated object and blob, the commit of the notes ref that first paired them."""
    history = repo.git("rev-list", "--reverse", "--topo-order", notes_commit, "--").out
    options = ("--stdin", "-r", "--root", "--no-renames", "--diff-merges=first-parent")
    writers: dict[tuple[str, str], CommitId] = {}
    writer = notes_commit
    for row in repo.git("diff-tree", *options, stdin=history).text.splitlines():
        if row.startswith(":"):
            modes_and_blobs, _, path = row.partition("\t")
            new_blob = modes_and_blobs.split()[3]
            writers.setdefault((path.replace("/", ""), new_blob), CommitId(writer))
        else:
            writer = row
    return writers


def line_origins(repo: Repo, revision: str, path: str) -> list[LineOrigin]:
    """Where each line of a file comes from, by `git blame`."""
    options = ("--line-porcelain", "--no-textconv", "--no-ignore-revs-file")
    output = repo.git("blame", *options, revision, "--", path).out
    return [
        LineOrigin(CommitId(commit.decode()), unquoted_path(name), int(line))
        for commit, line, name in re.findall(_BLAME_ENTRY, output)
    ]


def unquoted_path(name: bytes) -> RepoPath:
    """A path that git may have put in quotes, with C's escapes."""
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return RepoPath(os.fsdecode(name))
