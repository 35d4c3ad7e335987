"""Prints what the checks found. An agent, or any reader that is no terminal, gets ASCII."""

import os
import re
import shlex
from typing import TextIO

from agentgit.service.git_hook_common import Finding, Report
from agentgit.system.busy_notice import notice_hidden
from agentgit.system.terminal import paint, safe

_STYLES = {"FIXED": "bold green", "WARN": "bold yellow", "ERROR": "bold red"}
_ESCAPE_SEQUENCE = r"\x1b\[[0-9;]*[A-Za-z]"
_MAX_OUTPUT_LINES = 200


@notice_hidden()
def print_report(report: Report, stream: TextIO) -> None:
    in_colour = not report.is_for_agent and report.terminal.uses_colour(stream)
    in_ascii = report.is_for_agent or not stream.isatty()
    for finding in report.findings:
        tag = f"[{finding.level}]"
        if in_colour:
            tag = paint(tag, _STYLES[finding.level])
        text = "".join(f"{safe(line)}\n" for line in _lines(finding, report.top_folder))
        if in_ascii:
            text = text.encode("ascii", "backslashreplace").decode()
        stream.write(f"{tag} {text}")
    stream.flush()


def _lines(finding: Finding, top_folder: str | None) -> list[str]:
    lines = [f"{finding.name}: {finding.message}", *_output_lines(finding.output)]
    if finding.note:
        lines.append(f"  {finding.note}")
    if finding.mend and top_folder:
        lines.append(f"  $ cd {_quote(top_folder)}")
    for command in finding.mend:
        lines.append(f"  $ {' '.join(map(_quote, command))}")
    return lines


def _output_lines(output: str) -> list[str]:
    """Return a command's output, indented, without colour, and with a long middle left out."""
    lines = re.sub(_ESCAPE_SEQUENCE, "", output).splitlines()
    excess = len(lines) - _MAX_OUTPUT_LINES
    if excess > 0:
        half = _MAX_OUTPUT_LINES // 2
        lines[half:-half] = [f"({excess} more lines)"]
    return [f"    {line}".rstrip() for line in lines]


def _quote(word: str) -> str:
    """Return ASCII that a shell reads back as `word`, whatever is in it."""
    if word.isascii() and word.isprintable():
        return shlex.quote(word)
    escaped = ""
    for byte in os.fsencode(word):
        is_plain = 32 <= byte < 127 and byte not in b"'\\"
        escaped += chr(byte) if is_plain else f"\\{byte:03o}"
    return f"$'{escaped}'"
