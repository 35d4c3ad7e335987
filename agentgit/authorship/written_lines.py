"""Which lines of a change its writer really wrote, as anchors."""

from __future__ import annotations

import os
import re
from collections import namedtuple

from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import split_lines
from agentgit.anchors.line_ranges import runs
from agentgit.git.cat_file import reader
from agentgit.git.line_diff import changed_ranges
from agentgit.git.raw_diff import changed_between
from agentgit.model.anchor import MAX_ANCHOR_LINES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from agentgit.git.raw_diff import Changed
    from agentgit.git.repo import Repo
    from agentgit.model.record import Json
    from agentgit.tracking.line_matching import Replacement
    from agentgit.workspace.workspace import Workspace

MAX_FILE_BYTES = 1 << 20
MAX_FILES = 1000
MAX_LINES = 50_000  # added by one commit

_VENDORED_FOLDERS = {
    *("node_modules", "vendor", "vendored", "third-party", "third_party"),
    *("bower_components", ".yarn"),
}
_GENERATED_ENDINGS = (
    *(f"{mark}lock.{form}" for mark in "-." for form in ("json", "yaml", "yml")),
    *(".lock", "/go.sum", ".min.js", ".min.css", ".js.map", ".css.map"),
    *("_pb2.py", "_pb2.pyi", ".pb.go", ".pb.cc", ".pb.h"),
)
_SAYS_GENERATED = rb"@generated\b|[Gg]enerated\b.*\bDO NOT EDIT"
_HEADER_BYTES = 1000
_ATTRIBUTES = ("linguist-generated", "linguist-vendored")

# One file's bytes before and after. A deleted file counts too: its lines may have moved.
Edit = namedtuple("Edit", ("path", "old", "new"))


def anchors_of_commit(workspace: Workspace, old: str | None, new: str) -> list[Json]:
    """Anchors on the lines written between two commits. Without `old`, `new` is a first commit."""
    files = changed_between(workspace.repo, old, new)
    wanted = set(hand_written(workspace, [file.path for file in files]))
    files = [file for file in files if file.path in wanted]
    if len(files) > MAX_FILES:
        workspace.warn(f"authorship was noted for the first {MAX_FILES} of {len(files)} files")
    return anchors_of_edits(workspace, _edits(workspace.repo, files[:MAX_FILES]))


def _edits(repo: Repo, files: Iterable[Changed]) -> Iterator[Edit]:
    for file in files:
        old, new = (
            reader(repo).contents([blob], "blob", MAX_FILE_BYTES)[0] if blob else b""
            for blob in (file.old_blob, file.blob)
        )
        if old is not None and new is not None:
            yield Edit(file.path, old, new)


def hand_written(workspace: Workspace, paths: Sequence[str]) -> list[str]:
    """`paths` without the generated and the vendored. `.gitattributes` has the last word."""
    asked = os.fsencode("".join(f"{path}\0" for path in paths))
    # The worktree's attributes are enough, and a large staging area is slow to read.
    no_index = {"GIT_INDEX_FILE": workspace.worktree_file("no-index")}
    query = ("check-attr", "-z", "--stdin", *_ATTRIBUTES)
    answer = workspace.repo.git(*query, stdin=asked, env=no_index).out
    rows = os.fsdecode(answer).split("\0")
    said = list(zip(rows[::3], rows[2::3], strict=False))
    marked = {path for path, value in said if value in ("set", "true")}
    cleared = {path for path, value in said if value in ("unset", "false")}
    return [
        path
        for path in paths
        if path not in marked and (path in cleared or not _is_named_as_generated(path))
    ]


def _is_named_as_generated(path: str) -> bool:
    is_vendored = not _VENDORED_FOLDERS.isdisjoint(path.split("/")[:-1])
    return is_vendored or f"/{path}".endswith(_GENERATED_ENDINGS)


def _says_generated(data: bytes) -> bool:
    header = data[:_HEADER_BYTES]
    return b"generated" in header.lower() and bool(re.search(_SAYS_GENERATED, header))


def anchors_of_edits(workspace: Workspace, edits: Iterable[Edit]) -> list[Json]:
    """Anchors on the added lines that were not merely moved, reindented or rewrapped."""
    text: list[bytes] = []
    files: list[tuple[str, list[bytes], dict[int, int], list[Replacement]]] = []
    budget = MAX_LINES
    for path, old_data, new_data in edits:
        if max(len(old_data), len(new_data)) > MAX_FILE_BYTES or _says_generated(new_data):
            continue
        old, new = split_lines(old_data), split_lines(new_data)
        if old is None or new is None:
            continue
        changes = changed_ranges(old, new)
        added = sum(len(places) for _, places in changes)
        if added > min(budget, MAX_ANCHOR_LINES):
            workspace.warn(f"authorship was not noted for {path}: the change is too large")
            continue
        budget -= added
        place_of: dict[int, int] = {}
        replaced: list[Replacement] = []
        for removed, places in changes:
            first, middle = len(text), len(text) + len(removed)
            text += old[removed.start : removed.stop] + new[places.start : places.stop]
            place_of.update(zip(range(middle, len(text)), places, strict=True))
            replaced.append((range(first, middle), range(middle, len(text))))
        files.append((path, new, place_of, replaced))
    inherited = _inherited(text, [(path, replaced) for path, _, _, replaced in files])
    anchors: list[Json] = []
    for path, new, place_of, _ in files:
        if written := [place for line, place in place_of.items() if line not in inherited]:
            anchorer = Anchorer(path, new, workspace.redactor)
            spans = (anchorer.span(span, with_meaning=False) for span in runs(written))
            anchors += filter(None, spans)
    return anchors


def _inherited(text: list[bytes], files: list[tuple[str, list[Replacement]]]) -> set[int]:
    """The added lines that only carry on a removed one, from the same file or from another."""
    inherited: set[int] = set()
    if not any(removed for _, replaced in files for removed, _ in replaced):
        return inherited
    from agentgit.tracking.line_matching import find_heirs

    leftovers: list[Replacement] = []
    for path, replaced in files:
        heirs = {old: heir for old, heir in find_heirs(path, text, replaced).items() if heir.same}
        inherited.update(line for heir in heirs.values() for line in heir.lines)
        for old, new in replaced:
            leftovers.append(([line for line in old if line not in heirs], ()))
            leftovers.append(((), [line for line in new if line not in inherited]))
    if len(files) > 1:
        moved = find_heirs("", text, leftovers).values()
        inherited.update(line for heir in moved if heir.same for line in heir.lines)
    return inherited
