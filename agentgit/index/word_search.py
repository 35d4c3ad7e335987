"""Ranking records by their words, with BM25."""

from __future__ import annotations

import sqlite3

from agentgit.errors import AgentGitError
from agentgit.index.queries import Filter, field
from agentgit.index.word_table import catch_up
from agentgit.index.words import terms
from agentgit.model.ids import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.index.index import Index
    from agentgit.index.word_table import Progress

_HEADLINE_WEIGHT = 3.0
_MOST_SCORED = 6_000
_FAR = 0.3  # of the store


def best_matches(
    index: Index, query: str, wanted: Filter, limit: int, progress: Progress = None
) -> dict[str, float]:
    """The ids of the records that match best, with their scores, best first."""
    asked = terms(query)
    if not asked:
        return _holding(index, query, wanted, limit)

    def rank() -> dict[str, float]:
        return _ranked(index, asked, wanted, limit) if catch_up(index, progress) else {}

    try:
        try:
            return rank()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
                raise
            index.rebuild()
            return rank()
    except sqlite3.DatabaseError as error:
        remedy = f"check the disk, and that SQLite has FTS5, or delete {index.path}"
        raise AgentGitError(f"cannot search: {error}; {remedy}") from None


def _ranked(index: Index, asked: list[str], wanted: Filter, limit: int) -> dict[str, float]:
    """Scoring is the cost, so a word that very many records hold offers only its newest."""
    words = [term for term in asked if " " not in term]
    any_term, every_word = " OR ".join(asked), " AND ".join(words or asked)
    share = max(_MOST_SCORED // len({*asked, every_word}), limit)
    offered = {n for term in asked for n in _newest(index, term, wanted, share)}
    if not offered:
        return {}
    full = _newest(index, every_word, wanted, share) if len(asked) > 1 else set()
    floor = min(offered)
    older = {n for n in full if n < floor}
    # Few records hold every word, so those reach much further back. To ask for them apart skips
    # all that lies between, but counts each word's records again.
    is_far = older and min(older) < floor - _FAR * max(offered)
    passes = [(any_term, offered | full)]
    if is_far and words == asked:
        passes = [(any_term, offered | (full - older)), (every_word, older)]
    scores = [
        row for match, chosen in passes for row in _scored(index, match, chosen, wanted, limit)
    ]
    return {key: score for score, _, key in sorted(scores, reverse=True)[:limit]}


def _newest(index: Index, match: str, wanted: Filter, most: int) -> set[int]:
    where, values = wanted.where()
    narrowed = f"AND EXISTS (SELECT 1 FROM entries r WHERE r.n = words.rowid AND {where})"
    if (where, values) == Filter().where():
        narrowed, values = "", []
    sql = f"SELECT rowid FROM words WHERE words MATCH ? {narrowed} ORDER BY rowid DESC LIMIT ?"
    found = index.db.execute(sql, [match, *values, most])
    return {n for (n,) in found}


def _scored(
    index: Index, match: str, chosen: set[int], wanted: Filter, limit: int
) -> list[tuple[float, int, str]]:
    """The score, number and id of the best of the records `chosen`."""
    # Every match from the oldest of them on is tested, and `IN` is much slower than a table.
    oldest = min(chosen)
    table = bytearray(max(chosen) - oldest + 1)
    for n in chosen:
        table[n - oldest] = 1
    scored = f"""SELECT rowid AS n, -bm25(words, {_HEADLINE_WEIGHT}, 1) AS score FROM words
        WHERE words MATCH ? AND rowid >= {oldest} AND substr(?, rowid - {oldest - 1}, 1) = x'01'
        ORDER BY score DESC, rowid DESC LIMIT ?"""
    where, values = wanted.where()
    sql = f"""SELECT score, r.n, r.id FROM ({scored}) s CROSS JOIN records r ON r.n = s.n
        WHERE {where} ORDER BY score DESC, r.n DESC LIMIT ?"""
    spare = 2 * limit + 100  # for those that were forgotten
    return index.db.execute(sql, [match, table, spare, *values, limit]).fetchall()


def _holding(index: Index, query: str, wanted: Filter, limit: int) -> dict[str, float]:
    """For a query with no word in it, such as `=>`: the newest records that hold it as it is."""
    where, values = wanted.where()
    parts = " || ' ' || ".join(f"coalesce({field(name)}, '')" for name in ("summary", "detail"))
    text = f"CASE r.kind WHEN 'debrief' THEN CAST(r.data AS TEXT) ELSE {parts} END"
    sql = f"""SELECT r.id, 1.0 FROM records r WHERE {where} AND instr({text}, ?)
        ORDER BY r.time DESC LIMIT ?"""
    signs = printable(query).strip()
    return dict(index.query(sql, [*values, signs, limit])) if signs else {}
