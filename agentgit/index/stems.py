"""The stems of words, as the full-text index has them: `caching` and `cached` are one."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing


def stems_of(words: Iterable[str]) -> dict[str, str]:
    """Each word's stem. SQLite lends its stemmer only to a table, so one is made in memory."""
    distinct = list(dict.fromkeys(words))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter unicode61')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        db.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", enumerate(distinct))
        found = dict(db.execute("SELECT doc, term FROM stems"))
    return {word: found.get(number, word) for number, word in enumerate(distinct)}
