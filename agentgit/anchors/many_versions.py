"""Makes anchors in thousands of versions of files, as an import must.

Versions share most of their text. So a paragraph's lines are hashed once. It is searched for
secrets once, and only if an anchor will hold the hash of one of its lines.
"""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, chain, islice

from agentgit.anchors.create import Anchorer, secret_lines
from agentgit.anchors.line_hashes import digest, line_key
from agentgit.anchors.source_tokens import Source
from agentgit.model.anchor import CONTEXT
from agentgit.model.redact import Redactor

_MAX_KEPT_BYTES = 40 << 20  # for the lines' hashes
_BYTES_PER_KEPT_LINE = 80  # besides its text
_MAX_KEPT_PARAGRAPHS = 200_000


class _LineKeys(dict[bytes, list[str]]):
    """For each paragraph, the hashes of its lines and of the empty line that ends it."""

    _kept_bytes = 0

    def __missing__(self, paragraph: bytes) -> list[str]:
        keys = [*map(line_key, paragraph.split(b"\n")), ""]
        self._kept_bytes += len(paragraph) + len(keys) * _BYTES_PER_KEPT_LINE
        if self._kept_bytes > _MAX_KEPT_BYTES:
            self.clear()
            self._kept_bytes = 0
        self[paragraph] = keys
        return keys


class ManyVersions:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._keys = _LineKeys()
        self._secrets_by_paragraph: dict[str, tuple[int, ...]] = {}

    def anchorer(self, path: str, lines: list[bytes], spans: Sequence[range]) -> Anchorer:
        """Returns an anchorer that is safe to use on these spans, and on no others."""
        text = b"\n".join(lines)
        paragraphs = [self._keys[paragraph] for paragraph in text.split(b"\n\n")]
        source = Source(path, lines)
        source.keys = list(chain.from_iterable(paragraphs))
        del source.keys[len(lines) :]  # no empty line ends the last paragraph
        if self._redactor.needs_whole_text(text):
            return Anchorer.of_source(path, source, secret_lines(source, self._redactor))
        starts = list(accumulate(map(len, paragraphs), initial=0))
        near: set[int] = set()  # paragraphs
        for span in spans:
            reach = _widened(span, source.keys, CONTEXT, CONTEXT)
            first = bisect_right(starts, reach.start) - 1
            near.update(range(first, bisect_right(starts, reach.stop - 1)))
        secret: set[int] = set()
        for number in near:
            own = range(starts[number], starts[number + 1] - 1)
            searched = _widened(own, source.keys, 1, 0)  # the line above may name a secret
            found = self._secrets_in(lines[searched.start : searched.stop])
            secret.update(searched.start + offset for offset in found)
        return Anchorer.of_source(path, source, secret)

    def _secrets_in(self, lines: list[bytes]) -> tuple[int, ...]:
        known = self._secrets_by_paragraph
        name = digest(b"\n".join(lines), 16)
        if name not in known:
            if len(known) >= _MAX_KEPT_PARAGRAPHS:
                known.clear()
            known[name] = tuple(secret_lines(Source("", lines), self._redactor))
        return known[name]


def _widened(span: range, keys: list[str], above: int, below: int) -> range:
    """The span, and so many more lines that are not blank on each side as the file has."""
    upwards = islice(filter(keys.__getitem__, reversed(range(span.start))), above)
    downwards = islice(filter(keys.__getitem__, range(span.stop, len(keys))), below)
    return range(min(upwards, default=span.start), max(downwards, default=span.stop - 1) + 1)
