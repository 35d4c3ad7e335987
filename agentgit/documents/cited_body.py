"""A node's Markdown body inside a document, where each of its statements must cite the node."""

import re
from itertools import groupby

from agentgit.model.markdown import fenced, inline
from agentgit.model.markdown_parts import lines_of

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_ITEM = re.compile(r"([ \t]*)([-*+]|\d{1,9}[.)])[ \t]+(\S.*)")
_MOST_INDENT = 3  # one level. More could turn an item into code


def cited_body(body: str, citation: str) -> list[str]:
    """Paragraphs, lists, code and tables keep their shape. All other markup is shown as text.

    A heading becomes bold text, so that a body cannot add a section to the document.
    """
    blocks: list[list[str]] = []
    for is_code, group in groupby(lines_of(body), lambda line: line.is_code):
        lines = [line.text for line in group]
        if is_code:
            is_closed = len(lines) > 1 and not lines[-1].strip(" `~")
            blocks.append(_verbatim(lines[1:-1] if is_closed else lines[1:], citation))
            continue
        for is_table, run in groupby(lines, lambda line: line.lstrip().startswith("|")):
            rows = list(run)
            blocks += [_verbatim(rows, citation)] if is_table else _prose(rows, citation)
    return [line for block in blocks for line in ("", *block)][1:]


def _verbatim(lines: list[str], citation: str) -> list[str]:
    return [*fenced("\n".join(lines)), citation.strip()]


def _prose(lines: list[str], citation: str) -> list[list[str]]:
    blocks: list[list[str]] = []
    for has_text, run in groupby(lines, lambda line: bool(line.strip())):
        if not has_text:
            continue
        for is_heading, same in groupby(run, lambda line: bool(_HEADING.match(line))):
            if is_heading:
                blocks += [[f"**{inline(text)}**"] for line in same if (text := line.strip(" #\t"))]
            else:
                blocks.append(_statements(list(same), citation))
    return blocks


def _statements(lines: list[str], citation: str) -> list[str]:
    """A paragraph, or the items of a list, each on one line."""
    statements: list[tuple[str, list[str]]] = []  # a list's marker, and the lines after it
    for line in lines:
        if item := _ITEM.match(line):
            indent = " " * _MOST_INDENT if item[1] and statements else ""
            statements.append((f"{indent}{item[2]} ", [item[3]]))
        elif statements:
            statements[-1][1].append(line)
        else:
            statements.append(("", [line]))
    return [f"{marker}{inline(' '.join(texts))}{citation}" for marker, texts in statements]
