"""Finds the dead end that failed as a command has just failed.

Paths, numbers and colours differ from run to run, so they are left out. What is left of an error
line must be in the record word for word, down to the name at its end: `No module named 'yaml'`
is not `No module named 'toml'`.
"""

import re
from typing import NamedTuple

from agentgit.index.index import Index
from agentgit.lessons.word_candidates import dead_ends_sharing_words, first_standing
from agentgit.model.record import DeadEndRecord

_MOST_OUTPUT = 50_000  # characters, of each end
_MOST_LINE = 400
_MOST_LINES = 5  # of each end
_MOST_RECORDED = 4000
_LEAST_WORDS = 4
_LEAST_TELLING_WORDS = 2

_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
_PATH = r"[^\s/\\:'\"(]*[/\\][^\s:'\")]*|\b[\w-]+\.\w{1,4}(?=::?[\w]|\(\d)"
_NUMBER = r"\b(?:0x[0-9a-f]+|[0-9a-f-]*\d[0-9a-f-]*|\d[\d.]*[a-z]{1,3})\b"
_CLAUSE_BREAK = r":\s|::|\s-+\s|\]\s|\s{2,}"
_ASIDE_AT_END = r"\s[(\[][^()\[\]]*[)\]]\W*$"
_SIGN_OF_FAILURE = (
    r"error|exception|fail|fatal|panic|denied|refused|cannot|can't|could not|couldn't|unable"
    r"|not found|no such|invalid|undefined|unexpected|timed? ?out|abort|fault|deadlock|err!"
    r"|locked|exceed|overflow|out of|already|violat|mismatch|unsupported|killed"
)
# Any failure may be told in these words alone, so they do not say which one it was.
_WORDS_OF_ANY_FAILURE = frozenset(
    """a an and are as assert assertion assertionerror at be build by call called can cannot code
    command compilation compile could denied directory due e err error errors exception exit
    exited expected fail failed failure failures fatal file files for found from got has in is
    last line make most no non not npm of on or panic passed permission previous process recent
    returned run skipped some status such t test tests the to total traceback warning warnings
    was were with zero""".split()  # noqa: SIM905
)


class _Error(NamedTuple):
    """One line of output, as words with a space between them."""

    whole: str
    endings: list[str]  # the line from each of its clauses on, the longest first


def dead_end_failing_like(index: Index, output: str) -> DeadEndRecord | None:
    """The standing dead end that records an error in `output`, a failed command's."""
    errors = _errors_in(output)
    candidates = dead_ends_sharing_words(index, [error.whole for error in errors])
    shared = {record: _longest_shared(record, errors) for record in candidates}
    matching = [record for record in candidates if shared[record]]
    matching.sort(key=lambda record: (shared[record], record.time), reverse=True)
    return first_standing(index, matching)


def _errors_in(output: str) -> list[_Error]:
    """The first and last lines that tell of a failure, and the very last line, which often does."""
    if len(output) > 2 * _MOST_OUTPUT:
        output = f"{output[:_MOST_OUTPUT]}\n{output[-_MOST_OUTPUT:]}"
    lines = [line[:_MOST_LINE] for line in re.sub(_COLOUR, "", output).lower().strip().splitlines()]
    failing = [line for line in lines if re.search(_SIGN_OF_FAILURE, line)]
    by_words = {error.whole: error for error in map(_read_error, failing + lines[-1:])}
    errors = [error for error in by_words.values() if _is_distinctive(error.whole)]
    if len(errors) > 2 * _MOST_LINES:
        return errors[:_MOST_LINES] + errors[-_MOST_LINES:]
    return errors


def _read_error(line: str) -> _Error:
    """A runner puts its own words before a message, and an aside such as `(worker 3)` after."""
    message = re.sub(_ASIDE_AT_END, "", line)
    starts = [0, *(found.end() for found in re.finditer(_CLAUSE_BREAK, message))]
    endings = [_words(message[start:]) for start in starts]
    return _Error(_words(line), [ending for ending in endings if _is_distinctive(ending)])


def _longest_shared(record: DeadEndRecord, errors: list[_Error]) -> int:
    """The length of the longest error that the record quotes, or that quotes the record."""
    quoted = _words(f"{record.failure_mode}\n{record.detail}"[:_MOST_RECORDED].lower())
    shared = [ending for error in errors for ending in error.endings if _holds(quoted, ending)]
    for line in record.failure_mode[:_MOST_RECORDED].lower().splitlines():
        recorded = _words(line[:_MOST_LINE])
        if _is_distinctive(recorded) and any(_holds(error.whole, recorded) for error in errors):
            shared.append(recorded)
    return max(map(len, shared), default=0)


def _holds(words: str, run: str) -> bool:
    return f" {run} " in f" {words} "


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(_NUMBER, " ", re.sub(_PATH, " ", text))))


def _is_distinctive(words: str) -> bool:
    """A name such as `test_sale_price` counts as the words that it is made of."""
    parts = words.replace("_", " ").split()
    telling = set(parts) - _WORDS_OF_ANY_FAILURE
    return len(parts) >= _LEAST_WORDS and len(telling) >= _LEAST_TELLING_WORDS
