"""Notices that a session added code, saw a command fail, and took the code out again.

The clients' hooks and the import of transcripts both feed an `AttemptTracker`. It holds hashes of
code, never code, and does no I/O. It runs after every edit, so it imports little.
"""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from agentgit.model.ids import RepoPath
from agentgit.model.record import Json

_SHORTEST_LINE = 8  # characters other than spaces; a shorter line, such as `}`, tells nothing
_FEWEST_LINES = 3  # in an attempt
_MAX_LINES = 2000  # that one edit adds; more is a generated file
_MAX_EDITS_AFTER_FAILURE = 10  # a later removal is more likely part of other work
_MOST_KEPT = 0.5  # the share of its phrases that may be written again, if code is to count as gone
_WORDS_IN_PHRASE = 2
_COMMENT_STARTS = (b"#", b"//", b"/*", b"* ", b"--", b"<!--")
_MISSING_MODULE = r"(?:No module named|Cannot find (?:module|package)) \W*(\w+)"
_WORD = rb"\w+"
_DEBUG_OUTPUT = rb"(?i)debug|\bf?print(f|ln)?\b|console\.|\.logf?\(|dbg!|breakpoint\("


class Failure(NamedTuple):
    """A command that failed while the session's code was in place."""

    number: int  # among the session's events
    command: str
    line: str  # of its output


class Removal(NamedTuple):
    """An edit that took out code which had failed."""

    number: int  # among the session's events
    path: RepoPath
    old: bytes
    without_attempt: bytes  # `old`, less the lines that had failed


class Attempt(NamedTuple):
    """Code that failed and was given up."""

    failure: Failure
    parts: list[Json]  # what was attached to each removal that took a part of it out


class AttemptTracker:
    """Follows one session. `saved` is what `as_json` last returned."""

    def __init__(self, saved: Json | None = None) -> None:
        saved = saved or {}
        self._events: int = saved.get("events", 0)
        # By path, the lines that the session added and since its last commit.
        self._added: dict[str, list[int]] = saved.get("added", {})
        # The last failure, the added lines at that time, and the number of edits since.
        self._failure = Failure(*saved["failure"]) if saved.get("failure") else None
        self._failing: dict[str, list[int]] = saved.get("failing", {})
        self._edits_since: int = saved.get("edits_since", 0)
        # The phrases added since that failure, which tell a move or a mend from giving up.
        self._written: set[int] = set(saved.get("written", ()))
        self._removals: list[Json] = saved.get("removals", [])
        # For each file from which failed code was taken out, the lines that took its place.
        self._mends: dict[str, list[int]] = saved.get("mends", {})

    def as_json(self) -> Json:
        return {
            "events": self._events,
            "added": self._added,
            "failure": self._failure,
            "failing": self._failing,
            "edits_since": self._edits_since,
            "written": list(self._written),
            "removals": self._removals,
            "mends": self._mends,
        }

    def edited(self, path: RepoPath, old: bytes, new: bytes) -> Removal | None:
        """Takes in an edit. A removal that it returns may turn out to be part of an attempt."""
        self._events += 1
        old_lines, new_lines = Counter(_code_lines(old)), Counter(_code_lines(new))
        added, removed = new_lines - old_lines, old_lines - new_lines
        own = Counter(self._added.get(path, ())) - _hashed(removed)
        if added.total() <= _MAX_LINES:
            own += _hashed(added)
        self._added[path] = list(own.elements())
        if self._failure or self._removals:
            self._note_written(_phrases(added))
        if not self._failure:
            return None
        if not new and path.rpartition("/")[2] in self._failure.command:
            return None  # a throwaway script
        takes_out_failed = not set(self._failing.get(path, ())).isdisjoint(_hashed(removed))
        if takes_out_failed or path in self._mends:
            self._mends[path] = list({*self._mends.get(path, ()), *(own & _hashed(added))})
        removal = self._note_removal(self._failure, path, old, removed)
        self._edits_since += 1
        if self._edits_since >= _MAX_EDITS_AFTER_FAILURE:
            self._failure = None
        return removal

    def attach(self, removal: Removal, evidence: Json) -> None:
        """Keeps what a record would need of a removal, which `abandoned` gives back."""
        for kept in self._removals:
            if kept["number"] == removal.number:
                kept["evidence"] = evidence

    def failed(self, command: str, line: str) -> None:
        """Takes in a failed command. `line` is the line of its output that names the failure."""
        self._events += 1
        self._failure = Failure(self._events, command, line)
        self._failing = dict(self._added)
        self._edits_since = 0
        self._written = set()
        self._mends = {path: [] for path in self._mends}  # they have failed too

    def slipped(self) -> None:
        """Takes in a failure that was a slip. What follows mends it, and not an earlier one."""
        self._failure = None

    def passed(self, command: str, runs_tests: bool) -> None:
        """Takes in a command that succeeded. Code that passes what had failed was mended."""
        if runs_tests or (self._failure and command == self._failure.command):
            if self._failure:
                self._mends = {path: self._added.get(path, []) for path in self._mends}
            self._failure = None
            self._failing = {}

    def committed(self) -> None:
        """Takes in a commit. Code that is reverted after that is learnt from history."""
        self._failure = None
        self._added = {}
        self._failing = {}

    def abandoned(self) -> list[Attempt]:
        """Returns, once each, the attempts whose code has not come back by now."""
        attempts: dict[Failure, list[Json]] = {}
        present = {line for lines in self._added.values() for line in lines}
        for removal in self._removals:
            is_rewritten = len(removal["gone"]) <= removal["phrases"] * (1 - _MOST_KEPT)
            copied = present.intersection(removal["lines"])
            if not is_rewritten and len(copied) < len(removal["lines"]) * _MOST_KEPT:
                attempts.setdefault(Failure(*removal["failure"]), []).append(removal["evidence"])
        self._removals = []
        return [Attempt(failure, parts) for failure, parts in attempts.items()]

    def is_mend(self, path: RepoPath, code: bytes, committed: bytes) -> bool:
        """Whether `code` is mostly what replaced or outlasted failed code, and no attempt itself.

        `committed` is the file at HEAD. Its lines are no attempt, even if they were written back.
        """
        if path not in self._mends:
            return False
        tried = set(self._added.get(path, ())).difference(self._mends[path])
        tried.difference_update(map(zlib.crc32, _code_lines(committed)))
        lines = set(map(zlib.crc32, _code_lines(code)))
        return 2 * len(lines & tried) < len(lines)

    def evidence_of_removals(self) -> list[Json]:
        """Returns what was attached to each removal that `abandoned` has not given back yet."""
        return [removal["evidence"] for removal in self._removals]

    def _note_written(self, phrases: set[int]) -> None:
        self._written |= phrases
        for removal in self._removals:
            removal["gone"] = [phrase for phrase in removal["gone"] if phrase not in phrases]

    def _note_removal(
        self, failure: Failure, path: RepoPath, old: bytes, removed: Counter[bytes]
    ) -> Removal | None:
        failing = Counter(self._failing.get(path, ()))
        self._failing[path] = list((failing - _hashed(removed)).elements())
        lines = [line for line in removed if zlib.crc32(line) in failing]
        debugging = [line for line in lines if re.search(_DEBUG_OUTPUT, line)]
        if len(lines) < _FEWEST_LINES or len(debugging) * 3 >= len(lines):
            return None
        missing = re.search(_MISSING_MODULE, failure.line)
        if missing and not any(missing[1].encode() in line for line in lines):
            return None  # the machine lacks something that other code needs
        phrases = _phrases(lines)
        self._removals.append(
            {
                "number": self._events,
                "failure": failure,
                "evidence": {},
                "lines": [zlib.crc32(line) for line in lines],
                "phrases": len(phrases),
                "gone": list(phrases - self._written),
            }
        )
        taken_out = set(lines)
        kept = [line for line in old.splitlines(keepends=True) if _bare(line) not in taken_out]
        return Removal(self._events, path, old, b"".join(kept))


def _bare(line: bytes) -> bytes:
    return b" ".join(line.split())


def _code_lines(text: bytes) -> list[bytes]:
    lines = map(_bare, text.splitlines())
    return [
        line
        for line in lines
        if len(line) >= _SHORTEST_LINE and not line.startswith(_COMMENT_STARTS)
    ]


def _hashed(lines: Counter[bytes]) -> Counter[int]:
    return Counter(map(zlib.crc32, lines.elements()))


def _phrases(lines: Iterable[bytes]) -> set[int]:
    """Returns a hash of each run of words within a line."""
    phrases = set()
    for line in lines:
        words = re.findall(_WORD, line)
        for start in range(max(1, len(words) - _WORDS_IN_PHRASE + 1)):
            phrases.add(zlib.crc32(b" ".join(words[start : start + _WORDS_IN_PHRASE])))
    return phrases
