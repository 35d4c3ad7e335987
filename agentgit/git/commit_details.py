"""What commits and notes say of themselves: the same in every clone that has them."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from agentgit.git.objects import list_files
from agentgit.git.repo import Repo

OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_BATCH = 2000
_ORIGIN = re.compile(rb"^([0-9a-f]{40,64}) (\d+) \d+.*\n(?:[^\t].*\n)*?filename (.*)", re.MULTILINE)


class Commit(NamedTuple):
    id: str
    parents: list[str]
    author: str  # Name <email>
    time: int  # when it was committed


def read_commits(repo: Repo, ids: Iterable[str]) -> dict[str, Commit]:
    """Those of `ids` that are commits here. Raw objects, so no mailmap or shallow edge shows."""
    wanted = [name for name in dict.fromkeys(ids) if OBJECT_ID.fullmatch(name)]
    asked = "".join(f"{name}\n" for name in wanted).encode()
    kinds = repo.git("cat-file", "--batch-check=%(objecttype)", stdin=asked).text.splitlines()
    present = [name for name, kind in zip(wanted, kinds, strict=True) if kind == "commit"]
    commits = {}
    for first in range(0, len(present), _BATCH):
        batch = present[first : first + _BATCH]
        out = repo.git("cat-file", "--batch=%(objectsize)", stdin="\n".join(batch).encode()).out
        at = 0
        for name in batch:
            start = out.index(b"\n", at) + 1
            at = start + int(out[at:start]) + 1
            commits[name] = _parse_commit(name, out[start:at])
    return commits


def _parse_commit(name: str, data: bytes) -> Commit:
    header = data.partition(b"\n\n")[0].decode(errors="replace")
    author = re.search(r"(?m)^author (.*>)", header)
    time = re.search(r"(?m)^committer .*> (\d{1,11}) ", header)
    parents = re.findall(r"(?m)^parent (\w+)$", header)
    return Commit(name, parents, author[1] if author else "", int(time[1]) if time else 0)


def list_notes(repo: Repo, commit: str) -> dict[str, str]:
    """Each annotated object's id, with its note's blob."""
    files = ((path.replace("/", ""), blob) for path, blob in list_files(repo, commit))
    return {name: blob for name, blob in files if OBJECT_ID.fullmatch(name)}


def note_writers(repo: Repo, commit: str) -> dict[tuple[str, str], str]:
    """For each annotated object and blob, the commit of the notes ref that first paired them."""
    walk = repo.git("rev-list", "--reverse", "--topo-order", commit, "--").out
    options = ("--stdin", "-r", "--root", "--no-renames", "--diff-merges=first-parent")
    writers: dict[tuple[str, str], str] = {}
    writer = commit
    for row in repo.git("diff-tree", *options, stdin=walk).text.splitlines():
        if row.startswith(":"):
            about, _, path = row.partition("\t")
            writers.setdefault((path.replace("/", ""), about.split()[3]), writer)
        else:
            writer = row
    return writers


def line_origins(repo: Repo, commit: str, path: str) -> list[tuple[str, str, int]]:
    """For each line: the commit that last changed it, and its path and number in that commit."""
    options = ("--line-porcelain", "--no-textconv", "--no-ignore-revs-file")
    out = repo.git("blame", *options, commit, "--", path).out
    return [(at.decode(), _unquoted(name), int(line)) for at, line, name in _ORIGIN.findall(out)]


def _unquoted(name: bytes) -> str:
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return os.fsdecode(name)
