"""Works out the part of a policy that a client's own rules can carry, with no shell parser.

A client's own deny can never be lifted, so one is written only where it is always right. The
hook sees to the rest.
"""

from itertools import product

from agentgit.permissions import profiles
from agentgit.permissions.patterns import Pattern
from agentgit.permissions.policy import ALLOW, DECISIONS, DENY, Policy
from agentgit.permissions.profiles import FULL, PROFILES, READ

# The verdict on these depends on what follows, as with `sh -c ls` and `curl -d x localhost`.
_DEPENDING_ON_ARGUMENTS = ("sh", "bash", "zsh", "curl", "wget", "python", "python3")


class ClientRule:
    """A command rule with one spelling of its words. `level` is None for one of the user's."""

    def __init__(self, pattern: Pattern, decision: str, reason: str, level: int | None) -> None:
        self.pattern = pattern
        self.decision = decision
        self.reason = reason
        self.level = level
        self.words = [word for (word,) in pattern.words]

    def makes_redundant(self, other: "ClientRule") -> bool:
        """Tells whether it gives the same decision about every command that `other` matches."""
        if other is self or other.decision != self.decision:
            return False
        if self.pattern.flags or self.pattern.is_exact:
            return False
        return other.words[: len(self.words)] == self.words

    def globs(self) -> list[str]:
        """Returns it as patterns over a command's text, in which `*` is any text at all."""
        starts = [" ".join(words).lstrip() for words in product(*self.pattern.parts)]
        if self.pattern.is_exact:
            return starts
        starts = [start for start in starts if f"{start}*" not in starts]
        globs = [start if start.endswith("*") else f"{start} *" for start in starts]
        if self.decision == ALLOW or len(self.pattern.flags) > 1:
            return globs
        return globs + self._globs_with_operands_between()

    def _globs_with_operands_between(self) -> list[str]:
        if self.words[-1] == "+*":
            return [f"{' '.join(self.words[:-1])} * +*"]
        if not self.pattern.flags:
            return []
        start = " ".join(self.words)
        globs = []
        for flag in self.pattern.flags[0]:
            is_long = flag.startswith("--")
            if is_long or "*" not in flag:
                globs.append(f"{start} * {flag}")
            # In the middle, a short option is too often part of a message or of the next command.
            if is_long and "*" not in flag:
                globs.append(f"{start} * {flag} *")
        return globs


def command_rules(policy: Policy) -> list[ClientRule]:
    """Returns the user's rules about commands, and then the profile's."""
    user_rules = []
    for rule in policy.command_rules:
        for pattern in rule.pattern.spellings():
            user_rules.append(ClientRule(pattern, rule.decision, rule.description, None))
    if policy.level == FULL:
        return user_rules
    exceptions = [rule.pattern for rule in user_rules if rule.decision != DENY]
    return user_rules + _without_redundant(_profile_rules(policy.level, exceptions))


def _profile_rules(level: int, user_exceptions: list[Pattern]) -> list[ClientRule]:
    built_in = profiles.built_in_rules()
    spelled = [(rule, pattern) for rule in built_in for pattern in rule.pattern.spellings()]
    permitted = [pattern for rule, pattern in spelled if rule.level <= level]
    rules = []
    for rule, pattern in spelled:
        profile = PROFILES[rule.level]
        if rule.guard:
            rules.append(ClientRule(pattern, DENY, profiles.guard_reason(rule.guard), FULL))
        elif rule.level > level:
            if _is_always_denied(pattern, permitted, user_exceptions):
                rules.append(ClientRule(pattern, DENY, f"it needs {profile}", rule.level))
        elif not rule.is_open_ended and ("*",) not in pattern.words:
            rules.append(ClientRule(pattern, ALLOW, f"part of {profile}", rule.level))
    return rules


def _is_always_denied(
    pattern: Pattern, permitted: list[Pattern], user_exceptions: list[Pattern]
) -> bool:
    if pattern.words[0][0] in _DEPENDING_ON_ARGUMENTS:
        return False
    if any("=" in flag for choices in pattern.flags for flag in choices):
        return False
    more_specific = [other for other in permitted if other.specificity > pattern.specificity]
    return not any(map(pattern.overlaps, more_specific + user_exceptions))


def _without_redundant(rules: list[ClientRule]) -> list[ClientRule]:
    needed = []
    for rule in rules:
        if not any(other.makes_redundant(rule) for other in rules):
            needed.append(rule)
    return needed


def file_globs(policy: Policy, tool: str) -> dict[str, list[str]]:
    """Returns the gitignore patterns for `Edit` or for `Read`, by decision."""
    globs: dict[str, list[str]] = {decision: [] for decision in DECISIONS}
    for rule in policy.file_rules_for(tool):
        globs[rule.decision].append(rule.glob.text)
    if tool == "Edit" and policy.level < FULL:
        for names in guarded_files(policy).values():
            globs[DENY] += [f"/{name}" for name in names]
    return globs


def guarded_files(policy: Policy) -> dict[str, tuple[str, ...]]:
    """Returns the files that each guard protects."""
    return {
        profiles.CHANGE_PROFILE: (*profiles.PROFILE_FILES, *policy.lists),
        profiles.SKIP_HOOKS: profiles.HOOK_FILES,
    }


def forbids_all_edits(policy: Policy) -> bool:
    if policy.level > READ:
        return False
    return all(rule.decision == DENY for rule in policy.file_rules_for("Edit"))


def mcp_decisions(policy: Policy) -> dict[str, str]:
    """Returns the decision about each of agentgit's MCP tools."""
    tools = profiles.MCP_TOOLS.items()
    return {tool: ALLOW if level <= policy.level else DENY for tool, level in tools}
