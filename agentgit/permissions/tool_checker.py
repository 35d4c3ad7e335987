"""Decides whether a policy allows an edit, a read or an MCP tool."""

from collections.abc import Sequence
from typing import NamedTuple

from agentgit.model.spelling import folded
from agentgit.permissions import profiles
from agentgit.permissions.paths import is_one_of, path_and_target
from agentgit.permissions.policy import ALLOW, ASK, DENY, Policy, UserRule
from agentgit.permissions.profiles import FULL, LOCAL, PROFILES, READ

UNLISTED = "unlisted"  # the client's own mode decides
_BY_STRICTNESS = (ALLOW, UNLISTED, ASK, DENY)


class Verdict(NamedTuple):
    """A policy's decision about `subject`, which is a command, a file or a tool."""

    decision: str
    subject: str
    reason: str


def strictest(verdicts: list[Verdict]) -> Verdict:
    """Returns the verdict that decides for them all."""
    if not verdicts:
        return Verdict(ALLOW, "", "it runs nothing")
    return max(verdicts, key=lambda verdict: _BY_STRICTNESS.index(verdict.decision))


class Checker:
    """Applies a policy to an agent that works in `folder`, in the project at `root`.

    The guards come first, then the user's rules, then the profile. `CommandChecker` adds shell
    commands, so that an edit does not pay for loading a parser.
    """

    def __init__(self, policy: Policy, root: str, folder: str) -> None:
        self._policy = policy
        self._root = root
        self._folder = folder

    def check_edit(self, path: str) -> Verdict:
        return self._check_write(self._folder, path, subject=path)

    def check_read(self, path: str) -> Verdict:
        rules = self._rules_about_files("Read", self._folder, [path])
        return self._by_user_rules(rules, path) or self._by_profile(READ, path)

    def check_mcp_tool(self, name: str) -> Verdict:
        return self._by_profile(profiles.MCP_TOOLS.get(name, READ), f"the {name} tool")

    def _check_write(self, folder: str, path: str, subject: str) -> Verdict:
        if verdict := self._by_guard(self._guard_broken_by_editing(folder, [path]), subject):
            return verdict
        if verdict := self._by_user_rules(self._rules_about_files("Edit", folder, [path]), subject):
            return verdict
        is_inside = all(each.startswith(f"{self._root}/") for each in path_and_target(folder, path))
        return self._by_profile(LOCAL, subject, is_open_ended=not is_inside)

    def _guard_broken_by_editing(self, folder: str, paths: list[str]) -> str:
        """Returns the guard that protects one of these files, or an empty string."""
        rule_lists = {folded(f"{self._root}/{name}") for name in self._policy.lists}
        for path in paths:
            may_lose_files = not path.endswith("/.")
            for file in path_and_target(folder, path):
                is_a_list = folded(file) in rule_lists
                if is_a_list or is_one_of(file, profiles.PROFILE_FILES, may_lose_files):
                    return profiles.CHANGE_PROFILE
                if is_one_of(file, (*profiles.HOOK_FILES, ".git/hooks"), or_its_folder=False):
                    return profiles.SKIP_HOOKS
        return ""

    def _rules_about_files(self, tool: str, folder: str, paths: list[str]) -> list[UserRule]:
        """Returns the user's `Edit` or `Read` rules that match any of these files."""
        rules = self._policy.file_rules_for(tool)
        if not rules:
            return []
        files = {file for path in paths for file in path_and_target(folder, path)}
        matching: list[UserRule] = []
        for rule in rules:
            # Where two spellings are two files, to allow one must not allow the other.
            matches = (
                rule.glob.matches if rule.decision == ALLOW else rule.glob.matches_any_spelling
            )
            if any(matches(self._root, file) for file in files):
                matching.append(rule)
        return matching

    def _by_guard(self, broken_guard: str, subject: str) -> Verdict | None:
        if broken_guard and self._policy.level < FULL:
            return Verdict(DENY, subject, profiles.guard_reason(broken_guard))
        return None

    def _by_user_rules(self, rules: Sequence[UserRule], subject: str) -> Verdict | None:
        if not rules:
            return None
        return strictest([Verdict(rule.decision, subject, rule.description) for rule in rules])

    def _by_profile(self, needed_level: int, subject: str, is_open_ended: bool = False) -> Verdict:
        if needed_level > self._policy.level:
            return Verdict(DENY, subject, f"it needs {PROFILES[needed_level]}")
        if not is_open_ended:
            return Verdict(ALLOW, subject, f"part of {PROFILES[needed_level]}")
        if self._policy.level == FULL:
            return Verdict(ALLOW, subject, f"part of {PROFILES[FULL]}")
        return Verdict(UNLISTED, subject, "the client decides, which by default means asking")
