"""Finding and masking secrets. A pushed blob cannot be called back, so this runs before a write."""

from __future__ import annotations

import re

from agentgit.model import secret_patterns as shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

# Fields that agentgit reads as ids, times or paths. A project's pattern for, say, 40 hex digits
# must not break them, so only the built-in rules apply there, and those match no id.
_STRUCTURAL = frozenset(
    "kind time session run prev follows head base commit source task links anchors purge".split()  # noqa: SIM905
)
_PREFIXES = [(p, name, least) for name, least, listed in shapes.PREFIXED for p in listed.split()]
_SHORTEST = 12  # no built-in rule matches less, context included
_MASK = r"\[REDACTED:[\w.-]{1,60}\]"
_PATH_START = r"(?:(?<=file://)|(?<![\w.~/\\:-])|(?<=:)(?!//))"
_ANY_HOME = (
    r"(?:/home|/Users)/(?!Shared/)[\w.-]{1,64}(?=/)|[A-Za-z]:\\{1,2}Users\\{1,2}[\w. -]{1,64}(?=\\)"
)


class Secret:
    """Where a secret lies in a text, and the rule that found it."""

    def __init__(self, rule: str, start: int, end: int) -> None:
        self.rule, self.start, self.end = rule, start, end

    def line(self, text: str) -> int:
        return text.count("\n", 0, self.start) + 1


class Redactor:
    """Get one from `Workspace.redactor`.

    `patterns` are a project's own, by name. A secret that one of `allowed` matches whole is let
    through. Given `home`, masking also makes paths relative: to `root`, or else to `~`.
    """

    def __init__(
        self,
        patterns: Sequence[tuple[str, re.Pattern[str]]] = (),
        allowed: Sequence[re.Pattern[str]] = (),
        home: str | None = None,
        root: str | None = None,
    ) -> None:
        self._patterns, self._allowed, self._home, self._root = patterns, allowed, home, root

    def find(self, text: str, built_in_only: bool = False) -> list[Secret]:
        """The secrets in `text`, in order, with overlapping ones joined."""
        found = list(_built_in(text)) if len(text) >= _SHORTEST else []
        found += [] if built_in_only else self._projects(text)
        apart: list[Secret] = []
        for secret in sorted(found, key=lambda secret: secret.start):
            if any(allowed.fullmatch(text[secret.start : secret.end]) for allowed in self._allowed):
                continue
            if apart and secret.start < apart[-1].end:
                apart[-1].end = max(apart[-1].end, secret.end)
            else:
                apart.append(secret)
        return apart

    def mask(self, value: Any, rules_hit: list[str], built_in_only: bool = False) -> Any:
        """Text, or JSON that holds text, with each secret replaced by its rule's name."""
        if isinstance(value, list):
            return [self.mask(item, rules_hit, built_in_only) for item in value]
        if isinstance(value, dict):
            return {
                self.mask(key, rules_hit, True): self.mask(
                    item, rules_hit, built_in_only or key in _STRUCTURAL
                )
                for key, item in value.items()
            }
        if not isinstance(value, str):
            return value
        parts, at = [], 0
        for secret in self.find(value, built_in_only):
            parts += [value[at : secret.start], f"[REDACTED:{secret.rule}]"]
            rules_hit.append(secret.rule)
            at = secret.end
        masked = "".join(parts) + value[at:]
        return masked if built_in_only or self._home is None else self._relative(masked)

    def _projects(self, text: str) -> Iterator[Secret]:
        if self._patterns:  # masking twice changes nothing, so an export keeps its ids on import
            text = re.sub(_MASK, lambda mask: "\n" * len(mask[0]), text)
        for name, pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = match.span("secret" if "secret" in pattern.groupindex else 0)
                if text[start:end].strip():
                    yield Secret(name, start, end)

    def _relative(self, text: str) -> str:
        for folder, inside, itself in ((self._root, "", "."), (self._home, "~/", "~")):
            # A short one, like /app, is as likely to be a route as this folder.
            if folder and folder in text and (folder.count("/") > 1 or folder == "/root"):
                start = rf"(?:file://)?{_PATH_START}{re.escape(folder)}"
                text = re.sub(rf"{start}/(?=[\w.])", inside, text)
                text = re.sub(rf"{start}(?![\w-]|\.\w)", itself, text)
        if "/home/" in text or "Users" in text:
            text = re.sub(rf"(?:file://)?{_PATH_START}(?:{_ANY_HOME})", "~", text)
        return text


def _built_in(text: str) -> Iterator[Secret]:
    if text.isalnum() and len(text) <= 64 and not text.strip("0123456789abcdef"):
        return  # an id, as several fields of every record are
    lower = text.lower()
    for name, words, pattern in shapes.PATTERNS:
        if any(word in lower for word in words):
            yield from (Secret(name, *m.span(1)) for m in re.finditer(pattern, text, re.ASCII))
    for prefix, name, least in _PREFIXES:
        if prefix in text:
            pattern = rf"(?<![A-Za-z0-9]){re.escape(prefix)}([\w.+/=-]{{{least},}}+)"
            for match in re.finditer(pattern, text, re.ASCII):
                if shapes.looks_random(match[1]):
                    yield Secret(name, match.start(), match.start() + len(match[0].rstrip(".")))
    if any(word in lower for word in shapes.NAMING_WORDS):
        done = 0
        for match in re.finditer(shapes.NAMED, text, re.ASCII):
            is_mask = text.endswith("[REDACTED:", 0, match.start())
            if match.start() >= done and not is_mask and (value := shapes.named_secret(match)):
                done = match.start(3) + len(value)
                yield Secret("named-secret", match.start(3), done)
