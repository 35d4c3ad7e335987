"""Reads patches in the format of Codex's `apply_patch` tool."""

from agentgit.model.file_edit import FileEdit, Replacement

_UPDATE = "*** Update File: "
_ADD = "*** Add File: "
_DELETE = "*** Delete File: "
_MOVE = "*** Move to: "
_FILE_HEADERS = (_UPDATE, _ADD, _DELETE, _MOVE)
_PATCH_FIELDS = ("command", "patch", "patchText", "input")


def patch_in(tool_input: object) -> str:
    """Returns the patch that an editing tool was given, bare or in any client's field for it."""
    candidates = [tool_input]
    if isinstance(tool_input, dict):
        candidates = [tool_input.get(name) for name in _PATCH_FIELDS]
    return next((text for text in candidates if isinstance(text, str) and patched_files(text)), "")


def patched_files(patch: str) -> list[str]:
    """Returns the files that the patch names."""
    lines = (line.strip() for line in patch.split("\n"))
    return [line.partition(": ")[2] for line in lines if line.startswith(_FILE_HEADERS)]


def old_lines(patch: str) -> list[str]:
    """Returns the lines that the patch removes, and those that it quotes around them."""
    return [line[1:] for line in patch.splitlines() if line.startswith(("-", " "))]


def file_edits(patch: str) -> list[FileEdit]:
    """Returns what the patch does to each file. Text around it, such as a command, is skipped."""
    sections: list[list[str]] = []
    for line in patch.replace("\r\n", "\n").removesuffix("\n").split("\n"):
        if line.strip() == "*** End Patch":
            break
        if line.strip().startswith((_UPDATE, _ADD, _DELETE)):
            sections.append([line.strip()])
        elif sections:
            sections[-1].append(line)
    return [_file_edit(header, body) for header, *body in sections]


def _file_edit(header: str, body: list[str]) -> FileEdit:
    file = header.partition(": ")[2]
    if not header.startswith(_UPDATE):
        return FileEdit(file, content=_side(body, "+"))
    moved_to = ""
    hunks: list[list[str]] = [[]]
    for line in body:
        if line.startswith(_MOVE):
            moved_to = line.removeprefix(_MOVE).strip()
        elif line.startswith("@@"):
            hunks.append([])
        else:
            hunks[-1].append(line or " ")  # models leave out the space before an empty line
    replacements = tuple(
        Replacement(_side(hunk, " ", "-"), _side(hunk, " ", "+"), whole_lines=True)
        for hunk in hunks
        if hunk
    )
    return FileEdit(file, replacements=replacements, moved_to=moved_to)


def _side(hunk: list[str], *signs: str) -> str:
    return "".join(f"{line[1:]}\n" for line in hunk if line.startswith(signs))
