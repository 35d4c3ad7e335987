"""The part of a policy that rules with no shell parser can carry.

A client's own deny can never be lifted, so one is written only where it is always right. The
hook sees to the rest.
"""

from __future__ import annotations

from agentgit.permissions import profiles
from agentgit.permissions.patterns import Pattern
from agentgit.permissions.policy import ALLOW, DECISIONS, DENY, Policy
from agentgit.permissions.profiles import FULL, PROFILES, READ


class Native:
    """A pattern with one spelling of its words. `level` is None for one of the user's own."""

    def __init__(self, pattern: Pattern, decision: str, reason: str, level: int | None) -> None:
        self.pattern, self.decision, self.reason, self.level = pattern, decision, reason, level
        self.words = [word for (word,) in pattern.words]

    def covers(self, other: Native) -> bool:
        plain = not (self.pattern.flags or self.pattern.closed)
        return plain and other.words[: len(self.words)] == self.words


def command_rules(policy: Policy) -> list[Native]:
    own = [
        Native(spelling, rule.decision, f"the {rule.decision} rule {rule.text!r}", None)
        for rule in policy.own
        if rule.pattern
        for spelling in rule.pattern.spellings()
    ]
    if policy.level == FULL:
        return own
    known = [(rule, form) for rule in profiles.built_in() for form in rule.pattern.spellings()]
    permitted = [form for rule, form in known if rule.level <= policy.level]
    lifting = [rule.pattern for rule in own if rule.decision != DENY]
    rules = []
    for rule, form in known:
        if rule.guard:
            rules.append(Native(form, DENY, f"{rule.guard} is denied below full-access", FULL))
        elif rule.level <= policy.level:
            if rule.vouched and ("*",) not in form.words:
                rules.append(Native(form, ALLOW, f"part of {PROFILES[rule.level]}", rule.level))
        elif _always_right(form, permitted, lifting):
            rules.append(Native(form, DENY, f"it needs {PROFILES[rule.level]}", rule.level))
    return own + [
        rule
        for rule in rules
        if not any(o is not rule and o.decision == rule.decision and o.covers(rule) for o in rules)
    ]


def _always_right(form: Pattern, permitted: list[Pattern], lifting: list[Pattern]) -> bool:
    # `sh -c ls` and `curl -d x localhost` depend on what follows.
    if form.words[0][0] in ("sh", "bash", "zsh", "curl", "wget", "python", "python3"):
        return False
    if any("=" in flag for choices in form.flags for flag in choices):
        return False
    exceptions = [other for other in permitted if other.specificity > form.specificity]
    return not any(form.overlaps(other) for other in exceptions + lifting)


def file_rules(policy: Policy, tool: str) -> dict[str, list[str]]:
    """Gitignore patterns by decision, for `Edit` or `Read`."""
    rules: dict[str, list[str]] = {decision: [] for decision in DECISIONS}
    for rule in policy.own:
        if rule.glob and rule.tool == tool:
            rules[rule.decision].append(rule.glob.text)
    if tool == "Edit" and policy.level < FULL:
        rules[DENY] += [f"/{name}" for names in guarded_files(policy).values() for name in names]
    return rules


def guarded_files(policy: Policy) -> dict[str, tuple[str, ...]]:
    """By what an edit to them would amount to."""
    return {
        profiles.CHANGE_PROFILE: (*profiles.PROFILE_FILES, *policy.lists),
        profiles.SKIP_HOOKS: profiles.HOOK_FILES,
    }


def forbids_edits(policy: Policy) -> bool:
    lifted = any(rule.tool == "Edit" and rule.decision != DENY for rule in policy.own)
    return policy.level == READ and not lifted


def mcp_rules(policy: Policy) -> dict[str, str]:
    tools = profiles.MCP_TOOLS.items()
    return {tool: ALLOW if level <= policy.level else DENY for tool, level in tools}


def globs(rule: Native) -> list[str]:
    """The rule as patterns over a command's text, in which `*` is any text at all."""
    pattern = rule.pattern
    heads = [""]
    for part in pattern.parts:
        heads = [f"{head} {choice}".lstrip() for head in heads for choice in part]
    if pattern.closed:
        return heads
    heads = [head for head in heads if f"{head}*" not in heads]
    found = [head if head.endswith("*") else f"{head} *" for head in heads]
    if rule.decision == ALLOW or len(pattern.flags) > 1:
        return found
    if rule.words[-1] == "+*":
        return [*found, f"{' '.join(rule.words[:-1])} * +*"]
    stem = " ".join(rule.words)
    for flag in pattern.flags[0] if pattern.flags else ():
        # In the middle, a short option is too often part of a message or of the next command.
        if flag[1] == "-" or "*" not in flag:
            found.append(f"{stem} * {flag}")
        if flag[1] == "-" and "*" not in flag:
            found.append(f"{stem} * {flag} *")
    return found
