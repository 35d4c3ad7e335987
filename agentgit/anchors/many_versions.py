"""Makes anchors in thousands of versions of files, as an import must.

Versions share most of their text. So a line is hashed once, and a paragraph is searched for
secrets once, and only if an anchor will hold the hash of one of its lines.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import not_

from agentgit.anchors.create import Anchorer, secret_lines
from agentgit.anchors.line_hashes import digest, line_key
from agentgit.anchors.source_tokens import Source
from agentgit.model.anchor import CONTEXT
from agentgit.model.redact import Redactor

_MAX_KEPT_BYTES = 64 << 20  # for the lines' hashes
_BYTES_PER_KEPT_LINE = 150  # besides its text
_MAX_KEPT_PARAGRAPHS = 200_000


class _LineKeys(dict[bytes, str]):
    """Each line's hash, which is made when it is first asked for."""

    _kept_bytes = 0

    def __missing__(self, line: bytes) -> str:
        self._kept_bytes += len(line) + _BYTES_PER_KEPT_LINE
        if self._kept_bytes > _MAX_KEPT_BYTES:
            self.clear()
            self._kept_bytes = 0
        key = self[line] = line_key(line)
        return key


class ManyVersions:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._keys = _LineKeys()
        self._secrets_by_paragraph: dict[str, tuple[int, ...]] = {}

    def anchorer(self, path: str, lines: list[bytes], spans: Sequence[range]) -> Anchorer:
        """Returns an anchorer that is safe to use on these spans, and on no others."""
        source = Source(path, lines)
        source.keys = list(map(self._keys.__getitem__, lines))
        if self._redactor.needs_whole_text(b"\n".join(lines)):
            return Anchorer.of_source(path, source, secret_lines(source, self._redactor))
        secret: set[int] = set()
        for paragraph in set(_paragraphs_near(source.keys, spans)):
            found = self._secrets_in(lines[paragraph.start : paragraph.stop])
            secret.update(paragraph.start + number for number in found)
        return Anchorer.of_source(path, source, secret)

    def _secrets_in(self, lines: list[bytes]) -> tuple[int, ...]:
        known = self._secrets_by_paragraph
        name = digest(b"\n".join(lines), 16)
        if name not in known:
            if len(known) >= _MAX_KEPT_PARAGRAPHS:
                known.clear()
            known[name] = tuple(secret_lines(Source("", lines), self._redactor))
        return known[name]


def _paragraphs_near(keys: list[str], spans: Sequence[range]) -> Iterator[range]:
    """Yields the paragraphs that hold a line of a span, or of the context in its anchor.

    Each begins with the last line of the one before, which may name a secret that follows.
    """
    filled = list(compress(count(), keys))
    blanks = [-1, *compress(count(), map(not_, keys)), len(keys)]
    for span in spans:
        position = max(0, bisect_left(filled, span.start) - CONTEXT)
        stop = min(len(filled), bisect_left(filled, span.stop) + CONTEXT)
        while position < stop:
            next_blank = bisect_right(blanks, filled[position])
            first = bisect_right(filled, blanks[next_blank - 1])
            yield range(filled[max(0, first - 1)], blanks[next_blank])
            position = bisect_right(filled, blanks[next_blank])
