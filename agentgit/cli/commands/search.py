"""Find records by their words and, with agentgit[semantic], by their meaning.

Any text is a query. The first search builds its own index. A query that starts with a
dash goes in -e, as in git grep.
"""

import sys

from agentgit.cli.filters import add_filters, read_query
from agentgit.cli.output import Row, emit, safe, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.cli.record_view import labelled
from agentgit.service.search import MODES, Hit, Results, search_records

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
    query = read_query(call)
    if call.range:
        query = query._replace(revisions=[call.range])
    words = [*call.words, *call.more]
    if not words:  # in `search -- --force`, what follows the dashes is the text
        words = list(query.paths)
        query = query._replace(paths=())
    found = search_records(
        call.caller,
        " ".join(words),
        query,
        limit=call.max_count,
        mode=call.mode,
        rerank=call.rerank,
        answer_early=not call.json,
    )
    if call.json:
        emit(*found.as_json(call.explain))
        if found.note and (call.mode == "hybrid" or call.rerank):
            call.caller.warn(found.note)
        return
    rows: list[Row] = []
    for hit in found.hits:
        rows.append(labelled(hit.status))
        if call.explain:
            rows.append(_explanation(hit))
    show(call.caller, rows)
    _say_how_it_was_ranked(found)


def _explanation(hit: Hit) -> Row:
    weights = " x ".join(f"{name} {value:.2f}" for name, value in hit.weights._asdict().items())
    evidence = [f"{name.replace('_', ' ')} {value:.3g}" for name, value in hit.evidence.items()]
    product = f"{hit.score:.3g} = relevance {hit.relevance:.3g} x {weights}"
    return [(f"    {product} ({', '.join(evidence)})", "dim")]


def _say_how_it_was_ranked(found: Results) -> None:
    line = f"{'Ranked by' if found.hits else 'Nothing found by'} {found.method}"
    if found.note:
        line += f"; {found.note}"
    sys.stdout.flush()
    sys.stderr.write(f"{safe(line)}\n")
