"""The parts of a Markdown text, each under its `##` heading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}##[ \t]+(\S.*)")


class Part(NamedTuple):
    heading: str  # empty for what comes before the first heading
    text: str


class Line(NamedTuple):
    text: str
    is_code: bool


def lines_of(text: str) -> Iterator[Line]:
    """Each line, and whether it lies in a code fence. The fences' own lines count as code."""
    fence = ""
    for line in text.lstrip("\ufeff").splitlines():
        if fence:
            yield Line(line, True)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = ""
        else:
            opening = _FENCE.match(line)
            fence = opening[1] if opening else ""
            yield Line(line, bool(fence))


def parts_of(text: str) -> list[Part]:
    """The parts in order. The first is always the one with no heading, though it may be empty."""
    headings = [""]
    texts: list[list[str]] = [[]]
    for line in lines_of(text):
        if not line.is_code and (heading := _HEADING.match(line.text)):
            headings.append(heading[1].rstrip(" \t#:"))
            texts.append([])
        else:
            texts[-1].append(line.text)
    pairs = zip(headings, texts, strict=True)
    return [Part(heading, "\n".join(lines).strip("\n")) for heading, lines in pairs]


def part_named(text: str, heading: str) -> str:
    """What stands under this heading, in any letter case."""
    wanted = heading.casefold()
    return "\n\n".join(p.text for p in parts_of(text) if p.heading.casefold() == wanted).strip()
