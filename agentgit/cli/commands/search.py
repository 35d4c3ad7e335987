"""Find records by their words and, with agentgit[semantic], by their meaning.

Any text is a query. The first search builds its own index. A query that starts with a
dash goes in -e, as in git grep.
"""

from __future__ import annotations

import sys

from agentgit.cli.early import ask_early
from agentgit.cli.inputs import add_filters, read_filter
from agentgit.cli.output import Row, emit, safe, show, show_progress
from agentgit.cli.parser import Call, Parser, count
from agentgit.cli.render import labelled
from agentgit.index.building import WORDS
from agentgit.recall.search import MODES, Hit, Results, search

TAKES_PATHS = True


def configure(parser: Parser) -> None:
    parser.usage = "%(prog)s [options] QUERY [-- PATH...]"
    add = parser.add_argument
    add("words", nargs="*", metavar="QUERY", help="any text")
    add("-e", action="append", default=[], dest="more", metavar="TEXT", help="more of the query")
    add("-n", "--max-count", type=count, default=10, metavar="N", help="at most this many (10)")
    add("--mode", choices=MODES, help="hybrid adds meaning to words, and downloads its model")
    add("--rerank", action="store_const", const=True, help="reorder the best with a cross-encoder")
    add("--no-rerank", action="store_const", const=False, dest="rerank", help="do not")
    add("--explain", action="store_true", help="show how each score was made")
    add("--range", metavar="A..B", help="only the records behind these commits")
    add_filters(parser)


def run(call: Call) -> None:
    words, paths = [*call.words, *call.more], call.paths or []
    if not words:  # `search -- --force`
        words, paths = paths, []

    def ask() -> Results:
        wanted = read_filter(call, paths, [call.range] if call.range else [])
        # What the models make of the newest records would be thrown away with them.
        mode, rerank = ("lexical", False) if call.index.since else (call.mode, call.rerank)
        query = " ".join(words)
        return search(call.index, query, wanted, call.max_count, mode, rerank, show_progress)

    waits = call.json or call.mode == "hybrid" or call.rerank or call.range or paths
    found = ask() if waits else ask_early(call, ask, lambda found: found.hits, WORDS)
    if call.json:
        emit(*found.as_json(call.explain))
        if found.note and (call.mode == "hybrid" or call.rerank):
            call.workspace.warn(found.note)
        return
    rows: list[Row] = []
    for hit in found.hits:
        rows += [labelled(hit.standing), *([_explanation(hit)] if call.explain else [])]
    show(call.caller, rows)
    sys.stdout.flush()
    outcome = "Ranked by" if found.hits else "Nothing found by"
    sys.stderr.write(safe(f"{outcome} {found.method}{found.note and '; '}{found.note}") + "\n")


def _explanation(hit: Hit) -> Row:
    weights = " x ".join(f"{name} {value:.2f}" for name, value in hit.weights.items())
    evidence = ", ".join(f"{k.replace('_', ' ')} {v:.3g}" for k, v in hit.evidence.items())
    return [
        (f"    {hit.score:.3g} = relevance {hit.relevance:.3g} x {weights} ({evidence})", "dim")
    ]
