"""Which words are common in this project's records and commit messages."""

from collections.abc import Iterable

from agentgit.index.index import Index

_ONE_IN = 20
_LEAST = 10  # records; in a small store, no word is known to be common
_MOST = 2000  # and in a large one, counting stops here


def common_among(index: Index, words: Iterable[str]) -> set[str]:
    """Those of `words` that one record in twenty holds. A search must have built the table."""
    counted = "SELECT count(*) FROM (SELECT 1 FROM words_docsize LIMIT ?)"
    ((records,),) = index.query(counted, [_MOST * _ONE_IN])
    enough = max(_LEAST, records // _ONE_IN)
    holding = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
    return {word for word in words if index.query(holding, [f'"{word}"', enough]) == [(enough,)]}
