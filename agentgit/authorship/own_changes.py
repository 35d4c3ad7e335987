"""Separates a tool call's own changes to a file from what others did to it at the same time."""

from collections.abc import Container, Sequence

from agentgit.anchors.line_hashes import split_lines, without_spacing
from agentgit.authorship.line_ownership import LineOwnership
from agentgit.git.line_diff import changed_ranges
from agentgit.model.file_edit import FileEdit
from agentgit.model.ids import RepoPath

_SHORTEST_PART = 8  # of a line, without spaces; a shorter one may be in any text by chance


def without_asked_edits(
    path: RepoPath, old: bytes, intended: bytes | None, new: bytes, edits: Sequence[FileEdit]
) -> bytes | None:
    """Returns `new` as it would be without `edits`; None if nothing of them is in it.

    `intended` is what the edits make of `old`, if they fit it.
    """
    if intended is not None:
        lines = LineOwnership(path, old)
        lines.change_by_session(intended)
        written = lines.count_written()
        lines.change_by_others(new)
        if lines.count_written() >= written:
            net = lines.net_edit()
            return None if net.old == net.new else net.old
    # The tool found its place otherwise than we do, or some of its lines have been changed since.
    asked = _new_parts(edits)
    new_lines = split_lines(new) or []
    long_parts = [part for part in asked if len(part) >= _SHORTEST_PART]
    own = set()
    for index in added_lines(split_lines(old) or [], new_lines):
        line = without_spacing(new_lines[index])
        if line in asked or any(part in line for part in long_parts):
            own.add(index)
    return without_lines(old, new, own, with_deletions=False)


def lines_spelt_out(command: str, lines: Sequence[bytes]) -> set[int]:
    """Returns the indexes of the lines that stand in the text of a shell command."""
    text = command.encode(errors="replace")
    whole_lines = set(map(without_spacing, text.split(b"\n"))) - {b""}
    bare_text = without_spacing(text.replace(b"\n", b"\0"))
    found = set()
    for index, line in enumerate(map(without_spacing, lines)):
        if line in whole_lines or (len(line) >= _SHORTEST_PART and line in bare_text):
            found.add(index)
    return found


def without_lines(
    old: bytes, new: bytes, own: Container[int], with_deletions: bool = True
) -> bytes | None:
    """Returns `new` with the changes undone that added its lines `own`; None if there are none.

    `with_deletions` also undoes each change that only removed lines.
    """
    old_lines = split_lines(old)
    new_lines = split_lines(new)
    if old_lines is None or new_lines is None:
        return None
    lines: list[bytes] = []
    done = 0
    for removed, added in changed_ranges(old_lines, new_lines):
        lines += new_lines[done : added.start]
        if any(line in own for line in added) or (with_deletions and not added):
            lines += old_lines[removed.start : removed.stop]
        lines += [new_lines[line] for line in added if line not in own]
        done = added.stop
    lines += new_lines[done:]
    if lines == new_lines:
        return None
    return b"".join(line + b"\n" for line in lines)


def added_lines(old: list[bytes], new: list[bytes]) -> set[int]:
    """Returns the indexes of the lines of `new` that a diff from `old` adds."""
    return {index for _, added in changed_ranges(old, new) for index in added}


def _new_parts(edits: Sequence[FileEdit]) -> set[bytes]:
    """Returns the lines, or parts of lines, that the edits bring and do not merely repeat."""

    def parts(text: str) -> set[bytes]:
        return set(map(without_spacing, text.encode(errors="replace").split(b"\n")))

    found: set[bytes] = set()
    for edit in edits:
        found |= parts(edit.content or "")
        for replacement in edit.replacements:
            found |= parts(replacement.new) - parts(replacement.old)
    return found - {b""}
