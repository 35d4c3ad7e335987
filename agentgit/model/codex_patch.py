"""Reads patches in the format of Codex's `apply_patch` tool."""

_FILE_HEADERS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def patched_files(patch: str) -> list[str]:
    """Returns the files that the patch names."""
    lines = (line.strip() for line in patch.split("\n"))
    return [line.partition(": ")[2] for line in lines if line.startswith(_FILE_HEADERS)]


def old_lines(patch: str) -> list[str]:
    """Returns the lines that the patch removes, and those that it quotes around them."""
    return [line[1:] for line in patch.splitlines() if line.startswith(("-", " "))]
