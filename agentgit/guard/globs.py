"""Matches paths against the config's globs, which follow the rules of `.gitignore`."""

import re
from collections.abc import Sequence

from agentgit.errors import AgentGitError
from agentgit.system.cache import Cache
from agentgit.workspace.config import CONFIG_NAME


class Globs:
    """A list of globs. Their translation is cached, since pathspec is slow to import."""

    def __init__(self, globs: Sequence[str], cache: Cache) -> None:
        self._rules = [
            (re.compile(regex, re.DOTALL), includes)
            for regex, includes in _cached_translation(list(globs), cache)
        ]

    def match(self, path: str) -> bool:
        """Whether the globs include `path`. The last one that matches it decides."""
        for regex, includes in reversed(self._rules):
            if regex.search(path):
                return includes
        return False


def _cached_translation(globs: list[str], cache: Cache) -> list[tuple[str, bool]]:
    if not globs:
        return []
    name = f"globs {globs}"
    rules: list[tuple[str, bool]] | None = cache.get(name, globs)
    if rules is None:
        rules = _translate(globs)
        cache.put(name, globs, rules)
    return rules


def _translate(globs: list[str]) -> list[tuple[str, bool]]:
    """Return each glob's regular expression, and whether it includes what it matches."""
    # Imported late: only the first commit after a glob changes needs it.
    from pathspec import GitIgnoreSpec

    rules = []
    for glob in globs:
        try:
            patterns = GitIgnoreSpec.from_lines([glob]).patterns
        except (ValueError, re.error):
            message = f"{CONFIG_NAME}: {glob!r} is not a glob; see `man gitignore`"
            raise AgentGitError(message) from None
        for pattern in patterns:
            if regex := getattr(pattern, "regex", None):  # a comment has none
                rules.append((regex.pattern, bool(pattern.include)))
    return rules
