"""Finding and masking secrets. A pushed blob cannot be called back, so this runs before a write."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agentgit.model import secret_patterns

# Fields that agentgit reads as ids, times or paths. A project's pattern for, say, 40 hex digits
# must not break them, so only the built-in rules apply there, and those match no id.
_STRUCTURAL = frozenset(
    "kind time session run prev follows head base commit source task links anchors purge".split()  # noqa: SIM905
)
_PREFIXES = [
    (prefix, rule, min_length)
    for rule, min_length, prefixes in secret_patterns.PREFIXED
    for prefix in prefixes.split()
]
_SHORTEST = 12  # no built-in rule matches less, context included
_MASK = r"\[REDACTED:[\w.-]{1,60}\]"
_PATH_START = r"(?:(?<=file://)|(?<![\w.~/\\:-])|(?<=:)(?!//))"
_ANY_HOME = (
    r"(?:/home|/Users)/(?!Shared/)[\w.-]{1,64}(?=/)|[A-Za-z]:\\{1,2}Users\\{1,2}[\w. -]{1,64}(?=\\)"
)


class Secret(NamedTuple):
    """Where a secret lies in a text, and the rule that found it."""

    rule: str
    start: int
    end: int

    def line(self, text: str) -> int:
        """The number of the line of `text` on which it starts."""
        return text.count("\n", 0, self.start) + 1


class ProjectPattern(NamedTuple):
    """A team's own rule. A group named `secret` is the part to mask; without one, all is."""

    rule: str
    pattern: re.Pattern[str]


class Redactor:
    """Finds and masks secrets. Get one from `Workspace.redactor`.

    A secret that one of `allowed` matches whole is let through. Given `home`, masking also makes
    paths relative: to `root`, or else to `~`.
    """

    def __init__(
        self,
        patterns: Sequence[ProjectPattern] = (),
        allowed: Sequence[re.Pattern[str]] = (),
        home: str | None = None,
        root: str | None = None,
    ) -> None:
        self._patterns = patterns
        self._allowed = allowed
        self._home = home
        self._root = root

    def find(self, text: str, built_in_only: bool = False) -> list[Secret]:
        """The secrets in `text`, in order, with overlapping ones joined."""
        found = _find_built_in(text)
        if not built_in_only:
            found += self._find_by_project_patterns(text)
        joined: list[Secret] = []
        for secret in sorted(found, key=lambda secret: secret.start):
            if any(allowed.fullmatch(text[secret.start : secret.end]) for allowed in self._allowed):
                continue
            if joined and secret.start < joined[-1].end:
                joined[-1] = joined[-1]._replace(end=max(joined[-1].end, secret.end))
            else:
                joined.append(secret)
        return joined

    def mask(self, value: Any, rules_hit: list[str], built_in_only: bool = False) -> Any:
        """Text, or JSON that holds text, with each secret replaced by its rule's name.

        Those names are also added to `rules_hit`.
        """
        if isinstance(value, str):
            return self._mask_text(value, rules_hit, built_in_only)
        if isinstance(value, list):
            return [self.mask(item, rules_hit, built_in_only) for item in value]
        if not isinstance(value, dict):
            return value
        masked = {}
        for key, item in value.items():
            masked_key = self.mask(key, rules_hit, built_in_only=True)
            masked[masked_key] = self.mask(item, rules_hit, built_in_only or key in _STRUCTURAL)
        return masked

    def _mask_text(self, text: str, rules_hit: list[str], built_in_only: bool) -> str:
        parts = []
        position = 0
        for secret in self.find(text, built_in_only):
            parts += [text[position : secret.start], f"[REDACTED:{secret.rule}]"]
            rules_hit.append(secret.rule)
            position = secret.end
        masked = "".join(parts) + text[position:]
        if built_in_only or self._home is None:
            return masked
        return self._with_relative_paths(masked)

    def _find_by_project_patterns(self, text: str) -> Iterator[Secret]:
        if self._patterns:  # masking twice changes nothing, so an export keeps its ids on import
            text = re.sub(_MASK, lambda mask: "\n" * len(mask[0]), text)
        for rule, pattern in self._patterns:
            for match in pattern.finditer(text):
                start, end = match.span("secret" if "secret" in pattern.groupindex else 0)
                if text[start:end].strip():
                    yield Secret(rule, start, end)

    def _with_relative_paths(self, text: str) -> str:
        text = _replace_folder(text, self._root, before_a_name="", alone=".")
        text = _replace_folder(text, self._home, before_a_name="~/", alone="~")
        if "/home/" in text or "Users" in text:
            text = re.sub(rf"(?:file://)?{_PATH_START}(?:{_ANY_HOME})", "~", text)
        return text


def _replace_folder(text: str, folder: str | None, before_a_name: str, alone: str) -> str:
    if not folder or folder not in text:
        return text
    if folder.count("/") <= 1 and folder != "/root":  # /app is as likely to be a route
        return text
    path = rf"(?:file://)?{_PATH_START}{re.escape(folder)}"
    text = re.sub(rf"{path}/(?=[\w.])", before_a_name, text)
    return re.sub(rf"{path}(?![\w-]|\.\w)", alone, text)


def _find_built_in(text: str) -> list[Secret]:
    is_an_id = len(text) <= 64 and not text.strip("0123456789abcdef")  # as several fields are
    if len(text) < _SHORTEST or is_an_id:
        return []
    lowered = text.lower()
    return [*_find_by_pattern(text, lowered), *_find_by_prefix(text), *_find_by_name(text, lowered)]


def _find_by_pattern(text: str, lowered: str) -> Iterator[Secret]:
    for rule, words, pattern in secret_patterns.PATTERNS:
        if any(word in lowered for word in words):
            for match in re.finditer(pattern, text, re.ASCII):
                yield Secret(rule, *match.span(1))


def _find_by_prefix(text: str) -> Iterator[Secret]:
    for prefix, rule, min_length in _PREFIXES:
        if prefix not in text:
            continue
        pattern = rf"(?<![A-Za-z0-9]){re.escape(prefix)}([\w.+/=-]{{{min_length},}}+)"
        for match in re.finditer(pattern, text, re.ASCII):
            if secret_patterns.looks_random(match[1]):
                yield Secret(rule, match.start(), match.start() + len(match[0].rstrip(".")))


def _find_by_name(text: str, lowered: str) -> Iterator[Secret]:
    if not any(word in lowered for word in secret_patterns.NAMING_WORDS):
        return
    last_end = 0
    for match in re.finditer(secret_patterns.NAMED, text, re.ASCII):
        is_in_a_mask = text.endswith("[REDACTED:", 0, match.start())
        if match.start() < last_end or is_in_a_mask:
            continue
        if value := secret_patterns.named_secret(match):
            last_end = match.start(3) + len(value)
            yield Secret("named-secret", match.start(3), last_end)
