"""The `redact` section of the team's config."""

import re

from agentgit.git.repo import Repo
from agentgit.model.redact import ProjectPattern, Redactor
from agentgit.workspace.config import Section

MAX_PATTERNS = 1000


def configured_redactor(repo: Repo, config: Section) -> Redactor:
    """A redactor with the built-in rules and the team's own."""
    section = config.section("redact").only(("patterns", "allow", "home"))
    allowed = [_compile(section, "allow", text) for text in _texts(section, "allow")]
    patterns = _project_patterns(section)
    home = repo.env.get("HOME", "").rstrip("/") if section.flag("home", True) else None
    if not patterns and not allowed:
        return Redactor(home=home, root=repo.root)
    # Imported late: `signal` and `threading` would slow every write, and few teams have patterns.
    from agentgit.system.cpu_limit import within_cpu_limit

    return Redactor(patterns, allowed, home, repo.root, within_cpu_limit)


def _project_patterns(section: Section) -> list[ProjectPattern]:
    """`patterns` is a list, or a mapping that gives each a name."""
    given = section.values.get("patterns")
    if isinstance(given, list | dict) and len(given) > MAX_PATTERNS:
        raise section.error("patterns", f"over {MAX_PATTERNS} patterns; join some with |")
    if isinstance(given, dict):
        named = section.section("patterns")
        return [
            ProjectPattern(_rule_name(key), _compile(named, key, named.text(key))) for key in given
        ]
    texts = _texts(section, "patterns")
    return [ProjectPattern("project", _compile(section, "patterns", text)) for text in texts]


def _texts(section: Section, key: str) -> list[str]:
    items = section.values.get(key)
    if isinstance(items, list) and any(isinstance(item, dict) for item in items):
        problem = "an item is a mapping; write `- 'pattern'`"
        if key == "patterns":
            problem += ", or `name: pattern` lines with no dash"
        raise section.error(key, problem)
    return section.texts(key)


def _rule_name(key: str) -> str:
    return re.sub(r"[^\w.-]+", "-", key, flags=re.ASCII)[:60] or "project"


def _compile(section: Section, key: str, text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        problem = f"{text[:60]!r} is no regular expression ({error}); mend it"
        raise section.error(key, problem) from None
    if pattern.fullmatch(""):
        raise section.error(key, f"{text[:60]!r} matches empty text; make it more exact")
    return pattern
