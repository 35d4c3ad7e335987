"""Ranking records by their words, with BM25."""

from typing import NamedTuple

from agentgit.index.index import Index, Progress
from agentgit.index.queries import Filter, field, knows_kind
from agentgit.index.word_table import catch_up
from agentgit.index.words import terms
from agentgit.model.ids import RecordId, printable

_HEADLINE_WEIGHT = 3.0
_MOST_SCORED = 6_000
_FAR = 0.3  # of the store


class _Match(NamedTuple):
    """Matches sort by their score, and then by how new they are."""

    score: float
    number: int
    record_id: RecordId


def best_matches(
    index: Index, query: str, wanted: Filter, limit: int, progress: Progress = None
) -> dict[RecordId, float]:
    """The records that match best, with their scores, best first."""
    query_terms = terms(query)
    if not query_terms:
        return _containing(index, query, wanted, limit)

    def rank() -> dict[RecordId, float]:
        if not catch_up(index, progress):
            return {}
        matches = sorted(_matches(index, query_terms, wanted, limit), reverse=True)
        return {match.record_id: match.score for match in matches[:limit]}

    return index.with_repair(rank)


def _matches(index: Index, query_terms: list[str], wanted: Filter, limit: int) -> list[_Match]:
    """Scoring is the cost, so of the many records that hold a common word only the newest count."""
    words = [term for term in query_terms if " " not in term]
    any_term = " OR ".join(query_terms)
    every_word = " AND ".join(words or query_terms)
    share = max(_MOST_SCORED // len({*query_terms, every_word}), limit)
    with_any: set[int] = set()
    for term in query_terms:
        with_any |= _newest_matching(index, term, wanted, share)
    if not with_any:
        return []
    with_all: set[int] = set()
    if len(query_terms) > 1:
        with_all = _newest_matching(index, every_word, wanted, share)

    # Few records hold every word, so those reach much further back. To score them apart skips
    # all that lies between, but counts each word's records again.
    oldest = min(with_any)
    older = {number for number in with_all if number < oldest}
    reaches_far_back = bool(older) and min(older) < oldest - _FAR * max(with_any)
    if reaches_far_back and words == query_terms:
        newer = _score(index, any_term, with_any | (with_all - older), wanted, limit)
        return newer + _score(index, every_word, older, wanted, limit)
    return _score(index, any_term, with_any | with_all, wanted, limit)


def _newest_matching(index: Index, expression: str, wanted: Filter, most: int) -> set[int]:
    """The numbers of the newest records that match an FTS5 expression."""
    condition = wanted.where()
    narrowed = ""
    values: list[object] = []
    if condition != Filter().where() or knows_kind(index, "commit"):
        one_record = f"SELECT 1 FROM entries r WHERE r.n = words.rowid AND {condition.sql}"
        narrowed = f"AND EXISTS ({one_record})"
        values = condition.values
    sql = f"SELECT rowid FROM words WHERE words MATCH ? {narrowed} ORDER BY rowid DESC LIMIT ?"
    return {number for (number,) in index.db.execute(sql, [expression, *values, most])}


def _score(
    index: Index, expression: str, numbers: set[int], wanted: Filter, limit: int
) -> list[_Match]:
    """The best of the records with these numbers."""
    # Every match from the oldest of them on is tested, and `IN` is much slower than a byte each.
    oldest = min(numbers)
    is_chosen = bytearray(max(numbers) - oldest + 1)
    for number in numbers:
        is_chosen[number - oldest] = 1
    scored = f"""SELECT rowid AS n, -bm25(words, {_HEADLINE_WEIGHT}, 1) AS score FROM words
        WHERE words MATCH ? AND rowid >= {oldest} AND substr(?, rowid - {oldest - 1}, 1) = x'01'
        ORDER BY score DESC, rowid DESC LIMIT ?"""
    where, values = wanted.where()
    sql = f"""SELECT score, r.n, r.id FROM ({scored}) s CROSS JOIN records r ON r.n = s.n
        WHERE {where} ORDER BY score DESC, r.n DESC LIMIT ?"""
    with_spares = 2 * limit + 100  # for those that were forgotten
    rows = index.db.execute(sql, [expression, is_chosen, with_spares, *values, limit])
    return [_Match(*row) for row in rows]


def _containing(index: Index, query: str, wanted: Filter, limit: int) -> dict[RecordId, float]:
    """For a query with no word in it, such as `=>`: the newest records that hold it as it is."""
    symbols = printable(query).strip()
    if not symbols:
        return {}
    where, values = wanted.where()
    entry_text = f"coalesce({field('summary')}, '') || ' ' || coalesce({field('detail')}, '')"
    text = f"CASE r.kind WHEN 'debrief' THEN CAST(r.data AS TEXT) ELSE {entry_text} END"
    sql = f"""SELECT r.id, 1.0 FROM records r WHERE {where} AND instr({text}, ?)
        ORDER BY r.time DESC LIMIT ?"""
    return dict(index.query(sql, [*values, symbols, limit]))
