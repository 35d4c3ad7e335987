"""Decides whether a policy allows a shell command."""

from functools import cached_property

from agentgit.errors import AgentGitError
from agentgit.git.repo import Repo
from agentgit.permissions.actions import Action, actions_of
from agentgit.permissions.invocation import SHELLS, Invocation
from agentgit.permissions.policy import ALLOW, UserRule
from agentgit.permissions.profiles import FULL, LOCAL, READ, BuiltInRule, rules_for
from agentgit.permissions.programs import is_local_request
from agentgit.permissions.tool_checker import UNLISTED, Checker, Verdict


class CommandChecker(Checker):
    """A `Checker` that reads shell commands too."""

    def check_command(self, script: str) -> list[Verdict]:
        """Returns a verdict for each thing that `script` does."""
        actions = actions_of(script, self._folder, self._git_setting)
        return [verdict for verdict in map(self._check_action, actions) if verdict]

    def _check_action(self, action: Action) -> Verdict | None:
        if action.output_file is not None:
            return self._check_write(action.folder, action.output_file, action.text)
        built_in = _built_in_rules_about(action.call) if action.call else []
        if verdict := self._by_guard(self._guard_broken_by(action, built_in), action.text):
            return verdict
        if verdict := self._by_user_rules(self._user_rules_about(action), action.text):
            return verdict
        if action.is_unreadable and self._policy.level < FULL:
            return Verdict(UNLISTED, action.text, "part of it is not shell that can be read")
        if not action.call:
            return None
        # A request to a server under test is not an external change.
        if not built_in or is_local_request(action.call):
            level = LOCAL if action.is_run_by_path or action.edits else READ
            return self._by_profile(level, action.text, is_open_ended=True)
        rule = max(built_in, key=lambda rule: (rule.pattern.specificity, rule.level))
        level = max(rule.level, LOCAL) if action.edits else rule.level
        return self._by_profile(level, action.text, rule.is_open_ended)

    def _guard_broken_by(self, action: Action, built_in: list[BuiltInRule]) -> str:
        return (
            action.broken_guard
            or self._guard_broken_by_editing(action.folder, action.edits)
            or next((rule.guard for rule in built_in if rule.guard), "")
        )

    def _user_rules_about(self, action: Action) -> list[UserRule]:
        about_files = self._rules_about_files("Edit", action.folder, action.edits)
        about_files += self._rules_about_files("Read", action.folder, action.reads)
        # To allow a file is not to allow every command that names it.
        rules = _without_allows(about_files)
        if not action.call:
            return rules
        rules += self._rules_about_call(action.call)
        for wrapper in action.wrappers:
            about_wrapper = self._rules_about_call(wrapper)
            # To allow `uv run x` is to allow `x` there; to allow a shell is not to allow all.
            if wrapper.program in ("eval", *SHELLS):
                about_wrapper = _without_allows(about_wrapper)
            rules += about_wrapper
        return rules

    def _rules_about_call(self, call: Invocation) -> list[UserRule]:
        return [rule for rule in self._policy.command_rules if rule.normal_pattern.matches(call)]

    def _git_setting(self, key: str) -> str | None:
        return self._repo.setting(key) if self._repo else None

    @cached_property
    def _repo(self) -> Repo | None:
        """The repository, which is opened only for a command that may be an alias."""
        try:
            return Repo(self._root)
        except AgentGitError:
            return None


def _built_in_rules_about(call: Invocation) -> list[BuiltInRule]:
    return [rule for rule in rules_for(call.program) if rule.pattern.matches(call)]


def _without_allows(rules: list[UserRule]) -> list[UserRule]:
    return [rule for rule in rules if rule.decision != ALLOW]
