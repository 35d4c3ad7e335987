"""Show which session wrote each line, why, and whether that reason still holds.

Without REV it reads the working file. A record is fresh (its code is unchanged but for
layout), stale (changed or gone), or unmeasured (it cannot be told here).
"""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from agentgit.cli.output import Row, emit, show, show_progress
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.git.history import GitBlame
from agentgit.tracking.revision import Revision
from agentgit.tracking.trace_cache import cache_file

if TYPE_CHECKING:
    from agentgit.tracking.tracer import Tracer

TAKES_PATHS = True


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] [REV] [--] FILE\n       %(prog)s --stat [REV] [[--] PATH]"
    add = parser.add_argument
    add("targets", nargs="*", metavar="[REV] FILE", help="a commit, if any, and the file")
    add("-L", action="append", dest="spans", metavar="A,B", help="only these lines; or A,+COUNT")
    add("--porcelain", action="store_true", help="print a stable form for scripts")
    add("--stat", action="store_true", help="print the share of lines by agent and by person")


def run(call: Call) -> None:
    repo = call.workspace.repo
    revisions, paths = call.targets, call.paths
    if paths is None:
        lone_revision = call.stat and len(revisions) == 1 and repo.resolve(revisions[0])
        revisions, paths = (revisions, []) if lone_revision else (revisions[:-1], revisions[-1:])
    if len(revisions) > 1 or len(paths) > 1 or not (paths or call.stat):
        raise AgentGitError("blame takes one file; run `git agent blame [REV] [--] FILE`")
    path = repo.relative(paths[0] if paths else ".")
    revision = Revision.named(repo, revisions[0] if revisions else None)
    if call.stat:
        _stat(call, _tracer(call, revision), path)
        return
    begun = None
    if revision.commit and not os.path.exists(cache_file(call.workspace, path)):
        begun = GitBlame(repo, revision.commit, path)  # it works while the rest is imported
    try:
        _blame(call, _tracer(call, revision), path, begun)
    finally:
        if begun:
            begun.stop()


def _tracer(call: Call, revision: Revision) -> Tracer:
    from agentgit.tracking.tracer import Tracer

    tracer = Tracer(call.index, revision)
    tracer.progress = lambda done, total: show_progress(done, total, "Placing records")
    return tracer


def _blame(call: Call, tracer: Tracer, path: str, begun: GitBlame | None) -> None:
    from agentgit.blame.annotate import blame
    from agentgit.cli.blame_view import annotated, porcelain

    if trace := tracer.trace(path):
        if begun:
            trace.adopt(begun)
        if trace.is_binary:
            call.workspace.warn(f"{path} is binary, so it has no lines")
    result = blame(tracer, path, in_full=False)
    if call.spans:
        result = result.within([_span(text, len(result.lines)) for text in call.spans])
    if call.json:
        emit(result.as_json())
    else:
        show(call.caller, porcelain(result) if call.porcelain else annotated(result, call.index))


def _span(text: str, total: int) -> range:
    """`-L` as git reads it: an end that is left out, or too large, is the end of the file."""
    given = re.fullmatch(r"(\d{0,9})(?:,([+-]?)(\d{0,9}))?", text.strip(), re.ASCII)
    if not given or not (given[1] or given[3]) or 0 in (int(given[1] or 1), int(given[3] or 1)):
        raise AgentGitError(f"-L {text} is not a range of lines; write -L 10,20 or -L 10,+5")
    first, last = int(given[1] or 1), int(given[3] or total)
    if first > total:
        raise AgentGitError(f"the file has only {total} lines; choose lines within it")
    if given[2]:
        last = first + last - 1 if given[2] == "+" else first - last + 1
    return range(min(first, last), max(first, last) + 1)


def _stat(call: Call, tracer: Tracer, path: str) -> None:
    from agentgit.blame.writer_shares import shares

    result = shares(tracer, path)
    if call.json:
        emit(result)
        return
    rows: list[Row] = [f"{result['lines']:,} lines in {result['files']:,} file(s) under {path}"]
    for group, style in (("agents", "cyan"), ("people", "")):
        for writer in result[group]:
            figures = f"{writer['share']:7.1%} {writer['lines']:9,}  "
            label = "agent   " if group == "agents" else "person  "
            rows.append([(figures, ""), (label, "dim"), (writer["name"], style)])
    if result["skipped"]:
        rows.append(f"Left out: {result['skipped']} binary, generated, vendored or large file(s)")
    show(call.caller, rows)
