"""The `redact` section of the team's config."""

from __future__ import annotations

import re

from agentgit.model.redact import Redactor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.git.repo import Repo
    from agentgit.workspace.config import Section

MAX_PATTERNS = 1000


def configured_redactor(repo: Repo, config: Section) -> Redactor:
    section = config.section("redact").only(("patterns", "allow", "home"))
    allowed = [_compile(section, "allow", text) for text in _texts(section, "allow")]
    if isinstance(section.values.get("patterns"), dict):
        named = section.section("patterns")
        sources = [(named, name, _rule_name(name), named.text(name)) for name in named.values]
    else:
        sources = [(section, "patterns", "project", text) for text in _texts(section, "patterns")]
    if len(sources) > MAX_PATTERNS:
        raise section.error("patterns", f"over {MAX_PATTERNS} patterns; join some with |")
    patterns = [(name, _compile(where, key, text)) for where, key, name, text in sources]
    home = repo.env.get("HOME", "").rstrip("/") if section.flag("home", True) else None
    return Redactor(patterns, allowed, home, repo.root)


def _texts(section: Section, key: str) -> list[str]:
    items = section.values.get(key)
    if isinstance(items, list) and any(isinstance(item, dict) for item in items):
        named = ", or `name: pattern` lines with no dash" if key == "patterns" else ""
        raise section.error(key, f"an item is a mapping; write `- 'pattern'`{named}")
    return section.texts(key)


def _rule_name(key: str) -> str:
    return re.sub(r"[^\w.-]+", "-", key, flags=re.ASCII)[:60] or "project"


def _compile(section: Section, key: str, text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise section.error(
            key, f"{text[:60]!r} is no regular expression ({error}); mend it"
        ) from None
    if pattern.fullmatch(""):
        raise section.error(key, f"{text[:60]!r} matches empty text; make it more exact")
    return pattern
