"""A fingerprint: the hashes by which a stretch of a dead end's code is recognised in a copy."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from blake3 import blake3

FIELD = "fingerprints"  # of a dead end
SCHEME = 1
# As the field, it says that nothing is a copy, not even of the lines that the anchors are on.
NO_CODE = [{"scheme": SCHEME}]
MAX_PER_DEAD_END = 200
_MAX_HASHES = 5000  # in one set
_HEX_DIGITS = 8

Hashes = frozenset[int]  # of 32 bits each


class Fingerprint(NamedTuple):
    """It has either `shapes` and `words`, or else `lines`."""

    shapes: Hashes = frozenset()  # of runs of tokens, in which variables have lost their names
    words: Hashes = frozenset()  # of the names that it uses
    lines: Hashes = frozenset()  # of whole lines, as anchors hash them
    only_in: str = ""  # the one file in which it counts, if it is too short to count in any
    is_short: bool = False  # of so few shapes that an idiom could supply most of them

    def as_json(self) -> dict[str, Any]:
        fields = {
            "shapes": _spelt(self.shapes),
            "words": _spelt(self.words),
            "lines": _spelt(self.lines),
            "only_in": self.only_in,
            "short": self.is_short,
        }
        return {"scheme": SCHEME} | {name: value for name, value in fields.items() if value}


def read_fingerprints(stored: object) -> list[Fingerprint]:
    """Reads leniently, since a record may come from a stranger or from a later release."""
    fingerprints = []
    for fields in stored[:MAX_PER_DEAD_END] if isinstance(stored, list) else ():
        if not isinstance(fields, dict) or fields.get("scheme") != SCHEME:
            continue
        only_in = fields.get("only_in")
        fingerprint = Fingerprint(
            read_hashes(fields.get("shapes")),
            read_hashes(fields.get("words")),
            read_hashes(fields.get("lines")),
            only_in if isinstance(only_in, str) else "",
            fields.get("short") is True,
        )
        if fingerprint.shapes or fingerprint.lines:
            fingerprints.append(fingerprint)
    return fingerprints


def full_set_name(sample: Iterable[Fingerprint]) -> str:
    """The name of the private file that holds the full set of which this is the sample."""
    return blake3(json.dumps([each.as_json() for each in sample]).encode()).hexdigest(16)


def read_hashes(spelt: object) -> Hashes:
    """Hashes in hex, with spaces between. Anything else gives none."""
    words = spelt.split()[:_MAX_HASHES] if isinstance(spelt, str) else []
    try:
        return frozenset(int(word, 16) for word in words if len(word) == _HEX_DIGITS)
    except ValueError:
        return frozenset()


def _spelt(hashes: Iterable[int]) -> str:
    return " ".join(f"{value:08x}" for value in sorted(hashes))
