"""Searching records."""

from agentgit.index.building import WORDS
from agentgit.index.index import Index
from agentgit.recall.search import MODES, Hit, Results, search
from agentgit.service.before_query import index_of
from agentgit.service.caller import Caller
from agentgit.service.early_answers import ask_early
from agentgit.service.record_query import ALL_RECORDS, RecordQuery, resolve_query

__all__ = ["MODES", "Hit", "Results", "search_records"]


def search_records(
    caller: Caller,
    text: str,
    query: RecordQuery = ALL_RECORDS,
    limit: int = 10,
    mode: str | None = None,
    rerank: bool | None = None,
    offline: bool = False,
    answer_early: bool = False,
) -> Results:
    """The best `limit` records for any text. `mode` and `rerank` default to the team's settings.

    `offline` overrides both, so that no model is downloaded and nothing is reranked. With
    `answer_early`, the newest records may answer while a large store is indexed.
    """

    def ask(index: Index) -> Results:
        wanted = resolve_query(index, query)
        return search(index, text, wanted, limit, mode, rerank, caller.progress, offline)

    needs_every_record = mode == "hybrid" or rerank or query.is_about_code
    workspace = caller.open_workspace()
    if answer_early and not needs_every_record:
        return ask_early(caller, workspace, ask, lambda found, _index: bool(found.hits), WORDS)
    return ask(index_of(caller, workspace))
