"""Listing records."""

import heapq
from collections.abc import Iterable
from itertools import chain, islice

from agentgit.index.index import Index
from agentgit.index.queries import select_in_pages
from agentgit.model.record import Record
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.service.early_answers import ask_early
from agentgit.service.foreign_listing import foreign_matches
from agentgit.service.record_query import ALL_RECORDS, RecordQuery, resolve_query

__all__ = ["list_records"]

_MOST_EARLY = 2000


def list_records(
    caller: Caller,
    query: RecordQuery = ALL_RECORDS,
    limit: int | None = None,
    only_open: bool = False,
    answer_early: bool = False,
) -> Iterable[Record]:
    """The matching records, newest first. A long list is read from the index as it is iterated.

    `only_open` keeps the unanswered questions and standing risks. With `answer_early`, a short
    list need not wait until a large store is indexed. Records from elsewhere are listed too, each
    with its `foreign`, but never as open.
    """

    def ask(index: Index) -> Iterable[Record]:
        wanted = resolve_query(index, query)
        if not only_open:
            return chain.from_iterable(select_in_pages(index, wanted, limit))
        # Imported late: a plain listing needs no record's status.
        from agentgit.recall.open_records import open_records

        return open_records(index, wanted, limit)

    def are_the_newest(found: list[Record], partial: Index) -> bool:
        return len(found) == limit and all(record.time >= partial.since for record in found)

    workspace = caller.open_workspace()
    ours: Iterable[Record]
    needs_every_record = query.is_about_code or query.task is not None
    if answer_early and limit and limit <= _MOST_EARLY and not needs_every_record:
        ours = ask_early(caller, workspace, lambda index: list(ask(index)), are_the_newest)
    else:
        ours = ask(index_of(caller, workspace))
    foreign = (
        [] if only_open or query.task is not None else foreign_matches(workspace, query, limit)
    )
    if not foreign:
        return ours
    return islice(heapq.merge(ours, foreign, key=lambda record: record.time, reverse=True), limit)
