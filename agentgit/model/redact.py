"""Finding and masking secrets. A pushed blob cannot be called back, so this runs before a write."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model import secret_patterns
from agentgit.model.home_paths import with_relative_paths
from agentgit.model.placeholders import is_example_token, is_placeholder

# Fields that agentgit reads as ids, times or paths. A project's pattern for, say, 40 hex digits
# must not break them, so only the built-in rules apply there, and those match no id.
_STRUCTURAL = frozenset(
    "kind time session run prev follows head base commit source task links anchors purge".split()  # noqa: SIM905
) | {"synced"}
_PREFIXES = [
    (prefix, rule, min_length)
    for rule, min_length, prefixes in secret_patterns.PREFIXED
    for prefix in prefixes.split()
]
_PATTERNS_BY_WORD = [
    (word, rule in secret_patterns.RULES_WITH_SPACES, rule, pattern)
    for rule, words, pattern in secret_patterns.PATTERNS
    for word in words
]
_SHORTEST = 8  # no built-in rule matches less, context included
MASK = r"\[REDACTED:[\w.-]{1,60}\]"
_NAMED_RULE = "named-secret"
# How the name of a field ends, if its value is a secret.
_SECRET_FIELDS = (
    *("password", "passwd", "passphrase", "pass", "pwd", "secret", "token"),
    *("apikey", "accesskey", "secretkey", "privatekey"),
)
# The CPU time that a team's patterns get for one text: this, and more for a long text.
_PATTERN_SECONDS = 2
_CHARACTERS_A_SECOND = 2_000_000  # for each pattern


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


# Runs a search, and raises `TimeoutError` inside it after so many seconds.
TimeLimit = Callable[[float, Callable[[], list[Secret]]], list[Secret]]


class Redactor:
    """Finds and masks secrets. Get one from `Workspace.redactor`.

    A secret that one of `allowed` matches whole is let through. Given `home`, masking also makes
    paths relative: to `root`, or else to `~`. The team's patterns run under `time_limit`.
    """

    def __init__(
        self,
        patterns: Sequence[ProjectPattern] = (),
        allowed: Sequence[re.Pattern[str]] = (),
        home: str | None = None,
        root: str | None = None,
        time_limit: TimeLimit = lambda seconds, search: search(),
    ) -> None:
        self._patterns = patterns
        self._allowed = allowed
        self._home = home
        self._root = root
        self._time_limit = time_limit

    def find(self, text: str, built_in_only: bool = False) -> list[Secret]:
        """The secrets in `text`, in order, with overlapping ones joined."""
        found = _find_built_in(text)
        patterns = () if built_in_only else self._patterns
        if patterns or (found and self._allowed):
            searched = len(text) * (len(patterns) + len(self._allowed))
            seconds = _PATTERN_SECONDS + searched / _CHARACTERS_A_SECOND
            built_in = found
            found = self._time_limit(seconds, lambda: self._by_team(text, patterns, built_in))
        joined: list[Secret] = []
        for secret in sorted(found, key=lambda secret: secret.start):
            if joined and secret.start < joined[-1].end:
                joined[-1] = joined[-1]._replace(end=max(joined[-1].end, secret.end))
            else:
                joined.append(secret)
        return joined

    def needs_whole_text(self, data: bytes) -> bool:
        """Whether a secret may run on over blank lines, as a private key or a team's match may."""
        return bool(self._patterns) or b"private key" in data.lower()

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
            if isinstance(item, str) and self._is_secret_field(key, item):
                rules_hit.append(_NAMED_RULE)
                item = f"[REDACTED:{_NAMED_RULE}]"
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
        return with_relative_paths(masked, self._root, self._home)

    def _is_secret_field(self, key: str, value: str) -> bool:
        """Whether a value is a secret by the name of its field, though not by itself."""
        if not key.lower().replace("_", "").replace("-", "").endswith(_SECRET_FIELDS):
            return False
        in_one_line = value.replace('"', "'").replace("\n", " ")
        found = self.find(f'"{key}": "{in_one_line}"', built_in_only=True)
        return any(secret.rule == _NAMED_RULE for secret in found)

    def _by_team(
        self, text: str, patterns: Sequence[ProjectPattern], built_in: list[Secret]
    ) -> list[Secret]:
        """Adds what the team's patterns find to `built_in`, and drops what the team allows."""
        found = list(built_in)
        running = ""
        try:
            # Masking twice changes nothing, so an export keeps its ids on import.
            unmasked = re.sub(MASK, lambda mask: "\n" * len(mask[0]), text)
            for rule, pattern in patterns:
                running = pattern.pattern
                for match in pattern.finditer(unmasked):
                    start, end = match.span("secret" if "secret" in pattern.groupindex else 0)
                    if unmasked[start:end].strip():
                        found.append(Secret(rule, start, end))
            for allowed in self._allowed:
                running = allowed.pattern
                found = [
                    each for each in found if not allowed.fullmatch(text[each.start : each.end])
                ]
        except TimeoutError:
            raise AgentGitError(
                f".agentgit.yaml: redact: the pattern {running[:60]!r} takes too long, so nothing "
                "was written; rewrite it without a repeat inside a repeat, such as (a+)+"
            ) from None
        return found


def _find_built_in(text: str) -> list[Secret]:
    is_an_id = len(text) <= 64 and not text.strip("0123456789abcdef")  # as several fields are
    if len(text) < _SHORTEST or is_an_id:
        return []
    found = _find_as_written(text)
    if any(sign in text for sign in secret_patterns.ESCAPE_SIGNS):
        # Imported late: most texts need none of it, and every write loads this module.
        from agentgit.model.escapes import Unescaped

        unescaped = Unescaped(text)
        for rule, start, end in _find_as_written(unescaped.text):
            found.append(Secret(rule, *unescaped.original_span(start, end)))
    # Of two that start together, the first names both, and a name is the weakest evidence.
    return sorted(found, key=lambda secret: secret.rule == _NAMED_RULE)


def _find_as_written(text: str) -> list[Secret]:
    lowered = text.lower()
    long_words = " ".join([w for w in text.split() if len(w) >= secret_patterns.LONG_WORD])
    found = [*_find_by_pattern(text, lowered, long_words.lower())]
    if long_words:
        found += _find_by_prefix(text, long_words)
    return [*found, *_find_passwords(text, lowered), *_find_by_name(text, lowered)]


def _find_passwords(text: str, lowered: str) -> Iterator[Secret]:
    signs = ("://", *secret_patterns.PASSWORD_NAMES, *secret_patterns.PASSWORD_PROGRAMS)
    if not any(sign in lowered for sign in signs):
        return
    # Imported late: most texts need none of it, and every write loads this module.
    from agentgit.model.passwords import named_passwords, passwords_in_urls

    for span in passwords_in_urls(text):
        yield Secret("url-password", *span)
    for start, end in named_passwords(text, lowered):
        if not _is_in_a_mask(text, start):
            yield Secret(_NAMED_RULE, start, end)


def _is_in_a_mask(text: str, position: int) -> bool:
    return bool(re.search(r"\[REDACTED:[\w.-]*$", text[max(0, position - 70) : position]))


def _find_by_pattern(text: str, lowered: str, long_words: str) -> Iterator[Secret]:
    may_match = [
        (rule, pattern)
        for word, has_spaces, rule, pattern in _PATTERNS_BY_WORD
        if word in (lowered if has_spaces else long_words)
    ]
    for rule, pattern in dict.fromkeys(may_match):
        for match in re.finditer(pattern, text, re.ASCII):
            if not _is_stand_in(rule, match[1]):
                yield Secret(rule, *match.span(1))


def _is_stand_in(rule: str, secret: str) -> bool:
    if rule == "private-key":  # words or dots between the two lines, in place of a key
        return not re.search(r"\d|[A-Za-z+/]{32}", secret) or is_example_token(secret)
    return is_placeholder(secret) if rule == "password" else is_example_token(secret)


def _find_by_prefix(text: str, long_words: str) -> Iterator[Secret]:
    for prefix, rule, min_length in _PREFIXES:
        if prefix not in long_words:
            continue
        pattern = rf"(?<![A-Za-z0-9]){re.escape(prefix)}([\w.+/=-]{{{min_length},}}+)"
        for match in re.finditer(pattern, text, re.ASCII):
            if secret_patterns.looks_random(match[1]) and not is_example_token(match[0]):
                yield Secret(rule, match.start(), match.start() + len(match[0].rstrip(".")))


def _find_by_name(text: str, lowered: str) -> Iterator[Secret]:
    if not any(word in lowered for word in secret_patterns.NAMING_WORDS):
        return
    last_end = 0
    for match in re.finditer(secret_patterns.NAMED, text, re.ASCII):
        is_in_a_mask = text.endswith("[REDACTED:", 0, match.start())
        if match.start() < last_end or is_in_a_mask:
            continue
        value = secret_patterns.named_secret(match)
        if value and not is_placeholder(value):
            last_end = match.start(3) + len(value)
            if len(value) >= secret_patterns.LONG_VALUE:
                rest = re.compile(secret_patterns.REST_OF_LONG_VALUE).match(text, last_end)
                last_end = rest.end() if rest else last_end
            yield Secret(_NAMED_RULE, match.start(3), last_end)
