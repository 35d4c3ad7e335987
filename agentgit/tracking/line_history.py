"""Every line that a file has ever had, each with an id that lasts as long as the line does.

Three terms recur in this package:

- A line's *key* is the hash by which anchors know it.
- Its *symbol* is one character that stands for that key. A version of the file is then a string,
  in which `str.find` locates an anchor.
- A symbol's *weight* is the length of its line without spaces: the longer a line, the less likely
  it is to match by chance.
"""

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, repeat

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH, clean, digest, without_spacing
from agentgit.anchors.source_tokens import Source
from agentgit.git.history import Hunk
from agentgit.git.line_diff import changed_ranges
from agentgit.model.anchor import WITHHELD
from agentgit.model.ids import CommitId
from agentgit.tracking.line_matching import Replacement, Successor, find_successors

NEVER = 1 << 30  # in place of the version that removed a line which is still there
BLANK = "\0"  # the symbol of a blank line
UNSEEN = "\1"  # the symbol of a key that no version has
_FIRST_SYMBOL = 0x100
_LAST_SYMBOL = 0x10FFFF
_MAX_KEPT_LINES = 30_000_000  # over all versions; the oldest are then no longer searched

# By the id of a removed line, the fields of its successor. Plain tuples can be cached as they are.
Successors = dict[int, tuple[Sequence[int], bool, bool]]


class Version:
    """The file after one change. `commit` is None for a change that is not committed."""

    def __init__(
        self, commit: CommitId | None, lines: "array[int]", symbols: str, hunks: Sequence[Hunk]
    ) -> None:
        self.commit = commit
        self.lines = lines  # their ids
        self.all_symbols = symbols  # one for each line
        self.hunks = hunks
        self.replaced: list[Replacement] = []
        self.successors: Successors | None = None  # worked out when first needed

    @cached_property
    def symbols(self) -> str:
        """The symbols of the lines that are not blank."""
        return self.all_symbols.replace(BLANK, "")

    @cached_property
    def filled(self) -> "array[int]":
        """The ids of the lines that are not blank, in step with `symbols`."""
        return array("I", compress(self.lines, map(ord, self.all_symbols)))

    def drop_lines(self) -> None:
        self.lines = array("I")
        self.symbols = ""
        self.all_symbols = ""


class _LinesBySymbol(dict[str, list[int]]):
    """The ids of the lines that have had each symbol. Most have one, and get no list unasked."""

    def __init__(self) -> None:
        super().__init__({BLANK: [], UNSEEN: [], WITHHELD: []})
        self.first_lines = array("I", [0]) * _FIRST_SYMBOL  # by a symbol's code point

    def __missing__(self, symbol: str) -> list[int]:
        lines = [self.first_lines[ord(symbol)]]
        self[symbol] = lines
        return lines


class LineHistory:
    """Versions are numbered from 0, which is the empty file before the first change."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.versions = [Version(None, array("I"), "", [])]
        self.newest = 0
        self.oldest_searchable = 0

        # By a line's id.
        self.text: list[bytes] = []
        self.symbol: list[str] = []
        self.added_in: list[int] = []
        self.removed_in: list[int] = []

        self.symbol_of_key: dict[str, str] = {WITHHELD: WITHHELD}
        self.lines_of_symbol = _LinesBySymbol()
        self.weight: dict[str, int] = {BLANK: 0, UNSEEN: 0, WITHHELD: 0}
        self._keys = [""] * _FIRST_SYMBOL  # by a symbol's code point
        self._kept_lines = 0

    def add_diff(
        self, commit: CommitId | None, hunks: Sequence[Hunk], successors: Successors | None = None
    ) -> None:
        """Add a version, given how it differs from the last. Pass `successors` if known."""
        last = self.versions[-1]
        number = len(self.versions)
        next_id = len(self.text)
        self._add_lines([line for _, _, added in hunks for line in added], number)
        lines = array("I")
        symbols = []
        replaced: list[Replacement] = []
        position = 0
        for start, count, added in hunks:
            old = last.lines[start : start + count]
            new = range(next_id, next_id + len(added))
            for line in old:
                self.removed_in[line] = number
            lines += last.lines[position:start]
            lines.extend(new)
            symbols.append(last.all_symbols[position:start])
            symbols += self.symbol[new.start : new.stop]
            replaced.append((old, new))
            position = start + count
            next_id = new.stop
        lines += last.lines[position:]
        version = Version(commit, lines, "".join(symbols) + last.all_symbols[position:], hunks)
        version.replaced = replaced
        version.successors = successors
        self.versions.append(version)
        self.newest = number
        self._kept_lines += len(lines)
        self._drop_oldest_if_full()

    def add_content(self, commit: CommitId | None, lines: list[bytes]) -> None:
        """Add a version, given all of its lines."""
        current = self.text_of(self.newest)
        changes = changed_ranges(current, lines) if current != lines else []
        if changes or commit:
            hunks = [(old.start, len(old), lines[new.start : new.stop]) for old, new in changes]
            self.add_diff(commit, hunks)

    def text_of(self, version: int) -> list[bytes]:
        text = self.text
        return [text[line] for line in self.versions[version].lines]

    def source(self, version: int) -> Source:
        return Source(self.path, self.text_of(version))

    @cached_property
    def positions(self) -> "array[int]":
        """By a line's id, its position in the last version, or -1. Add every version first."""
        positions = array("i", [-1]) * len(self.text)
        for position, line in enumerate(self.versions[-1].lines):
            positions[line] = position
        return positions

    def holds(self, version: int, line: int) -> bool:
        return self.added_in[line] <= version < self.removed_in[line]

    def symbols_for(self, keys: Sequence[str]) -> str:
        return "".join(map(self.symbol_of_key.get, keys, repeat(UNSEEN)))

    def weigh(self, symbols: str) -> int:
        """The total weight of some symbols, each counted once."""
        return sum(map(self.weight.__getitem__, set(symbols)))

    def is_distinctive(self, line: int) -> bool:
        """Whether a line is too long to be likely to recur by chance."""
        return self.weight[self.symbol[line]] >= DISTINCTIVE_LENGTH

    def keys(self, lines: Iterable[int]) -> list[str]:
        """The keys of some lines; empty for a blank one."""
        return [self._keys[ord(self.symbol[line])] for line in lines]

    def first_line_after(self, version: int) -> int:
        """The lowest id of a line that was added after a version. Ids only grow."""
        return bisect_right(self.added_in, version)

    def successor(self, line: int) -> Successor | None:
        """What took the place of a line that was removed, if anything did."""
        version = self.versions[self.removed_in[line]]
        if version.successors is None:
            found = find_successors(self.path, self.text, version.replaced)
            version.successors = {
                old: (new.lines, new.same, new.regrouped) for old, new in found.items()
            }
        fields = version.successors.get(line)
        return Successor(*fields) if fields else None

    def _drop_oldest_if_full(self) -> None:
        while self._kept_lines > _MAX_KEPT_LINES and self.oldest_searchable < self.newest:
            oldest = self.versions[self.oldest_searchable]
            self._kept_lines -= len(oldest.lines)
            oldest.drop_lines()
            self.oldest_searchable += 1

    def _add_lines(self, raw: list[bytes], version: int) -> None:
        for line, text in enumerate(map(clean, raw), len(self.text)):
            dense = without_spacing(text)
            key = digest(dense, 4) if dense else ""
            symbol = self.symbol_of_key.get(key) if dense else BLANK
            if symbol:
                self.lines_of_symbol[symbol].append(line)
            else:
                symbol = self._assign_symbol(key, len(dense), line)
            self.text.append(text)
            self.symbol.append(symbol)
        self.added_in += [version] * len(raw)
        self.removed_in += [NEVER] * len(raw)

    def _assign_symbol(self, key: str, weight: int, line: int) -> str:
        if len(self._keys) > _LAST_SYMBOL:  # all later keys share the last
            symbol = chr(_LAST_SYMBOL)
            self.lines_of_symbol[symbol].append(line)
        else:
            symbol = chr(len(self._keys))
            self._keys.append(key)
            self.weight[symbol] = weight
            self.lines_of_symbol.first_lines.append(line)
        self.symbol_of_key[key] = symbol
        return symbol
