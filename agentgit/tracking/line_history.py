"""Every line that a file has ever had, each with an id that lasts as long as the line does."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, repeat

from agentgit.anchors.line_hashes import TELLING, bare, clean, digest
from agentgit.git.history import Hunk
from agentgit.git.line_diff import changed_ranges
from agentgit.model.anchor import WITHHELD
from agentgit.tracking.line_matching import Heir, Replacement, find_heirs

ALIVE = 1 << 30  # as the version in which a line died
BLANK, UNSEEN = "\0", "\1"
_FIRST_SYMBOL = 0x100
_LAST_SYMBOL = 0x10FFFF
_MOST_REMEMBERED_LINES = 30_000_000  # over all versions; the oldest are then no longer searched


Heirs = dict[int, tuple[Sequence[int], bool, bool]]  # the fields of a `Heir`, by removed line


class Version:
    """The file after one change. `commit` is None for a change that is not committed."""

    def __init__(
        self, commit: str | None, lines: array[int], symbols: str, hunks: Sequence[Hunk]
    ) -> None:
        self.commit, self.lines, self.hunks = commit, lines, hunks
        self.all_symbols = symbols  # one character for each line
        self.replaced: list[Replacement] = []
        self.heirs: Heirs | None = None

    @cached_property
    def symbols(self) -> str:
        """One character for each line that is not blank, so that `str.find` locates an anchor."""
        return self.all_symbols.replace(BLANK, "")

    @cached_property
    def filled(self) -> array[int]:
        """The id of the line at each place in `symbols`."""
        return array("I", compress(self.lines, map(ord, self.all_symbols)))


class LineHistory:
    """Versions are numbered from 0, which is the empty file before the first change."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.versions = [Version(None, array("I"), "", [])]
        self.newest = self.oldest_searchable = 0
        self.text: list[bytes] = []
        self.symbol: list[str] = []
        self.born: list[int] = []
        self.died: list[int] = []
        self.symbol_of_key: dict[str, str] = {WITHHELD: WITHHELD}
        self.lines_of_symbol: dict[str, list[int]] = {BLANK: [], UNSEEN: [], WITHHELD: []}
        self.weight: dict[str, int] = {BLANK: 0, UNSEEN: 0, WITHHELD: 0}
        self._key_of_symbol = {BLANK: ""}
        self._symbol_of_text: dict[bytes, str] = {}
        self._remembered = 0

    def apply(self, commit: str | None, hunks: Sequence[Hunk], heirs: Heirs | None = None) -> None:
        """Add a version. `heirs` spares working them out again."""
        last, number = self.versions[-1], len(self.versions)
        first = len(self.text)
        self._add([line for _, _, added in hunks for line in added], number)
        lines, pieces, at = array("I"), [], 0
        replaced: list[Replacement] = []
        for start, count, added in hunks:
            old, new = last.lines[start : start + count], range(first, first + len(added))
            for line in old:
                self.died[line] = number
            lines += last.lines[at:start]
            lines.extend(new)
            pieces.append(last.all_symbols[at:start])
            pieces += self.symbol[first : new.stop]
            replaced.append((old, new))
            at, first = start + count, new.stop
        lines += last.lines[at:]
        version = Version(commit, lines, "".join(pieces) + last.all_symbols[at:], hunks)
        version.replaced, version.heirs = replaced, heirs
        self.versions.append(version)
        self.newest = number
        self._remembered += len(lines)
        while self._remembered > _MOST_REMEMBERED_LINES and self.oldest_searchable < number:
            old_version = self.versions[self.oldest_searchable]
            self._remembered -= len(old_version.lines)
            old_version.lines, old_version.symbols, old_version.all_symbols = array("I"), "", ""
            self.oldest_searchable += 1

    def become(self, commit: str | None, lines: list[bytes]) -> None:
        """Add a version given whole."""
        current = [self.text[line] for line in self.versions[-1].lines]
        changes = changed_ranges(current, lines) if current != lines else []
        if changes or commit:
            self.apply(commit, [(a.start, len(a), lines[b.start : b.stop]) for a, b in changes])

    def spell(self, keys: Sequence[str]) -> str:
        """Line hashes as symbols."""
        return "".join(map(self.symbol_of_key.get, keys, repeat(UNSEEN)))

    def weigh(self, symbols: str) -> int:
        """How many characters the distinct lines hold."""
        return sum(map(self.weight.__getitem__, set(symbols)))

    def is_telling(self, line: int) -> bool:
        return self.weight[self.symbol[line]] >= TELLING

    def keys(self, lines: Iterable[int]) -> list[str]:
        """The hashes of some lines; empty for a blank one."""
        return [self._key_of_symbol[self.symbol[line]] for line in lines]

    def born_by(self, version: int) -> int:
        """How many lines it had had by then. They have the lowest ids."""
        return bisect_right(self.born, version)

    def heir(self, line: int) -> Heir | None:
        version = self.versions[self.died[line]]
        if version.heirs is None:
            found = find_heirs(self.path, self.text, version.replaced)
            version.heirs = {old: (new, same, many) for old, (new, same, many) in found.items()}
        fields = version.heirs.get(line)
        return Heir(*fields) if fields else None

    def _add(self, raw: list[bytes], version: int) -> None:
        texts = [clean(line) for line in raw]
        known = self._symbol_of_text
        symbols = [known.get(text) or self._intern(text) for text in texts]
        for line, symbol in enumerate(symbols, len(self.text)):
            self.lines_of_symbol[symbol].append(line)
        self.text += texts
        self.symbol += symbols
        self.born += [version] * len(raw)
        self.died += [ALIVE] * len(raw)

    def _intern(self, text: bytes) -> str:
        symbol = BLANK
        if dense := bare(text):
            fresh = chr(min(_FIRST_SYMBOL + len(self.weight), _LAST_SYMBOL))
            symbol = self.symbol_of_key.setdefault(key := digest(dense, 4), fresh)
            if symbol not in self.weight:
                self.weight[symbol], self.lines_of_symbol[symbol] = len(dense), []
                self._key_of_symbol[symbol] = key
        self._symbol_of_text[text] = symbol
        return symbol
