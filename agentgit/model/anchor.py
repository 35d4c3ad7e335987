"""An anchor: how a record points at content without holding any of it."""

from typing import Any

from agentgit.model.ids import RepoPath

SCHEME = 1
CONTEXT = 3  # lines kept on each side; fewer means that the file starts or ends there
WITHHELD = "-"  # in place of the hash of a line that holds a secret
MAX_ANCHOR_LINES = 10_000


class Anchor:
    """The stored form, read leniently: it may come from a stranger or a later release."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.stored = stored
        self.path = RepoPath(stored["path"])
        self.lines = self._text("lines").split()
        self.before = self._text("before").split()[-CONTEXT:]
        self.after = self._text("after").split()[:CONTEXT]
        self.unmeasured = self._text("unmeasured")
        if stored.get("scheme") != SCHEME or len(self.lines) > MAX_ANCHOR_LINES:
            self.lines = []
            self.unmeasured = "its anchor needs a newer agentgit"

    @property
    def start(self) -> int:
        """Its first line when written. Only a tie-breaker."""
        return self._number("start", 0)

    @property
    def padding(self) -> tuple[int, int]:
        """Blank lines that it takes in, above and below."""
        return self._number("pad_before", 0), self._number("pad_after", 0)

    @property
    def rival(self) -> int:
        """How much of the context the best look-alike in the file shared; -1 with none."""
        return self._number("rival", -1)

    @property
    def text_hash(self) -> str:
        return self._text("text")

    @property
    def tokens_hash(self) -> str:
        return self._text("tokens")

    @property
    def flow(self) -> tuple[int, str]:
        """The length and hash of its text with all that a formatter may touch removed."""
        return self._number("flow_length", 0), self._text("flow")

    @property
    def block(self) -> tuple[int, int, str, str]:
        """Where indentation is syntax: its indent and depth, its header, and the sibling above."""
        indent = self._number("indent", -1)
        depth = self._number("depth", 0)
        return indent, depth, self._text("parent"), self._text("sibling")

    def _text(self, name: str) -> str:
        value = self.stored.get(name)
        return value if isinstance(value, str) else ""

    def _number(self, name: str, default: int) -> int:
        value = self.stored.get(name)
        return value if type(value) is int and 0 <= value < 1 << 31 else default


def search_keys(stored: dict[str, Any]) -> list[str]:
    """The hashes of an anchor's most telling lines, by which it is found in another file."""
    keys = stored.get("keys")
    return keys.split()[:MAX_ANCHOR_LINES] if isinstance(keys, str) else []
