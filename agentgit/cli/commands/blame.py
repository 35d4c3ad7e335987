"""Show which session wrote each line, why, and whether that reason still holds.

Without REV it reads the working file. A record is fresh (its code is unchanged but for
layout), stale (changed or gone), or unmeasured (it cannot be told here).
"""

import re

from agentgit.cli.blame_view import annotated, porcelain
from agentgit.cli.inputs import read_input
from agentgit.cli.output import Row, emit, emit_large, for_a_person, show
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.service.blame import (
    MAX_BLAMED_BYTES,
    WriterShares,
    blame_file,
    count_writers,
    is_revision,
)

TAKES_PATHS = True


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [REV] [--] FILE\n       %(prog)s --stat [REV] [[--] PATH]"
    add = parser.add_argument
    add("targets", nargs="*", metavar="[REV] FILE", help="a commit, if any, and the file")
    add("-L", action="append", dest="spans", metavar="A,B", help="only these lines; or A,+COUNT")
    add("--contents", metavar="FILE", help="as if the file held this text; - for stdin")
    add("--porcelain", action="store_true", help="print a stable form for scripts")
    add("--stat", action="store_true", help="print the share of lines by agent and by person")


def run(call: Call) -> None:
    revision, path = _revision_and_path(call)
    if call.stat and call.contents is not None:
        raise AgentGitError("--stat counts saved files; leave out --contents")
    if call.stat:
        shares = count_writers(call.caller, path, revision)
        if call.json:
            emit(shares.as_json())
        else:
            show(call.caller, _share_rows(shares))
        return
    contents = None if call.contents is None else read_input(call.contents, MAX_BLAMED_BYTES)
    blame = blame_file(call.caller, path, revision, contents)
    if call.spans:
        blame = blame.within([_span(text, len(blame.lines)) for text in call.spans])
    if call.json:
        emit_large(blame.as_json(lazily=True))
    elif not call.porcelain and for_a_person(call.caller):
        # Imported late: rich is slow to load, and piped output needs none of it.
        from agentgit.cli.screen.blame import draw_blame

        draw_blame(call.caller, blame)
    else:
        show(call.caller, porcelain(blame) if call.porcelain else annotated(blame))


def _revision_and_path(call: Call) -> tuple[str | None, str]:
    revisions = list(call.targets)
    paths = call.paths or []
    if call.paths is None and revisions:
        is_whole_tree = call.stat and len(revisions) == 1 and is_revision(call.caller, revisions[0])
        if not is_whole_tree:
            paths = [revisions.pop()]
    if len(revisions) > 1 or len(paths) > 1 or not (paths or call.stat):
        raise AgentGitError("blame takes one file; run `git agent blame [REV] [--] FILE`")
    return next(iter(revisions), None), next(iter(paths), ".")


def _span(text: str, total: int) -> range:
    """`-L` as git reads it: an end that is left out, or too large, is the end of the file."""
    not_a_range = AgentGitError(f"-L {text} is not a range of lines; write -L 10,20 or -L 10,+5")
    given = re.fullmatch(r"(\d{0,9})(?:,([+-]?)(\d{0,9}))?", text.strip(), re.ASCII)
    if not given:
        raise not_a_range
    start, sign, end = given.groups()
    if not (start or end) or 0 in (int(start or 1), int(end or 1)):
        raise not_a_range
    first = int(start or 1)
    last = int(end or total)
    if first > total:
        raise AgentGitError(f"the file has only {total} lines; choose lines within it")
    if sign == "+":
        last = first + last - 1
    elif sign == "-":
        last = first - last + 1
    return range(min(first, last), max(first, last) + 1)


def _share_rows(shares: WriterShares) -> list[Row]:
    rows: list[Row] = [f"{shares.lines:,} lines in {shares.files:,} file(s) under {shares.path}"]
    for label, writers, style in (("agent", shares.agents, "cyan"), ("person", shares.people, "")):
        for writer in writers:
            figures = f"{writer.share:7.1%} {writer.lines:9,}  "
            rows.append([(figures, ""), (f"{label:8}", "dim"), (writer.name, style)])
    if shares.skipped:
        rows.append(f"Left out: {shares.skipped} binary, generated, vendored or large file(s)")
    return rows
