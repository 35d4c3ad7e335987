"""Records' text in a Markdown document, where it must stay text."""

import re

from agentgit.model.record import Record

_CODE_OR_MARKUP = re.compile(r"(?<!`)(`[^`<]+`)(?!`)|([\\`*\[\]<>&|~]|\b_|_\b|^[#+=-]|#$)")
# A code span, or else a word with a folder or a file's ending in it.
_CODE_OR_PATH = re.compile(r"(`[^`]*`)|(?<![^\s(])[^\s`<(]*(?:/|\.[a-z])[^\s`<]*(?<=[\w/\]])")


def inline(text: str) -> str:
    """One line with no markup but its plain code spans."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return _CODE_OR_MARKUP.sub(_keep_or_escape, line)


def inline_with_paths(text: str) -> str:
    """As `inline`, but a path that would need escapes is set as code, so that it can be copied."""

    def as_code(found: re.Match[str]) -> str:
        is_plain = found[1] or inline(found[0]) == found[0]
        return found[0] if is_plain else f"`{found[0]}`"

    return inline(_CODE_OR_PATH.sub(as_code, text))


def path_name(path: str) -> str:
    """A path that reads the same in the source as on the page."""
    return path if inline(path) == path else code_span(path)


def code_span(text: str) -> str:
    """Any text on one line, in a code span that it cannot close."""
    line = "".join(c if c.isprintable() else " " for c in text)
    if "`" not in line:
        return f"`{line}`"
    fence = max(re.findall("`+", line), key=len) + "`"
    return f"{fence} {line} {fence}"


def _keep_or_escape(found: re.Match[str]) -> str:
    code_span, markup = found.groups()
    return code_span or f"\\{markup}"


def cite(record: Record) -> str:
    """A record's id, to follow a statement that comes from it."""
    return f" [{record.short_id}]"


def fenced(text: str) -> list[str]:
    """Any text, verbatim, in a fence that it cannot close."""
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return [f"{fence}text", *text.lstrip("\ufeff").rstrip().splitlines(), fence]


def section(title: str, lines: list[str], otherwise: str = "") -> list[str]:
    """A heading over `lines`, or if there are none, over `otherwise`. With neither, nothing."""
    if not lines and not otherwise:
        return []
    body = lines or [otherwise]
    return ["", f"## {title}", "", *body]
