"""Deciding whether a policy allows a command, an edit or a read."""

from __future__ import annotations

from functools import cached_property

from agentgit.errors import AgentGitError
from agentgit.permissions import profiles
from agentgit.permissions.options import SHELLS, Invocation
from agentgit.permissions.paths import aliases, touches
from agentgit.permissions.policy import ALLOW, ASK, DENY, OwnRule, Policy
from agentgit.permissions.profiles import FULL, LOCAL, PROFILES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.permissions.effects import Deed

UNLISTED = "unlisted"  # the client's own mode decides
_SEVERITY = (ALLOW, UNLISTED, ASK, DENY)
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")


class Verdict:
    def __init__(self, decision: str, subject: str, reason: str) -> None:
        self.decision, self.subject, self.reason = decision, subject, reason


def strictest(verdicts: list[Verdict]) -> Verdict:
    nothing = Verdict(ALLOW, "", "it runs nothing")
    return max(verdicts, key=lambda verdict: _SEVERITY.index(verdict.decision), default=nothing)


class Judge:
    """For an agent at work in `folder`, in the project at `root`."""

    def __init__(self, policy: Policy, root: str, folder: str) -> None:
        self._policy, self._root, self._folder = policy, root, folder

    def command(self, script: str) -> list[Verdict]:
        """A verdict for each thing that `script` does."""
        from agentgit.permissions.effects import Reading

        deeds = Reading(script, self._folder, self._setting).deeds
        return [verdict for deed in deeds if (verdict := self._deed(deed))]

    def edit(self, path: str) -> Verdict:
        return self._edit(path, self._folder, path)

    def read(self, path: str) -> Verdict:
        own = self._own(self._on_files("Read", self._folder, [path]), path)
        return own or self._by_level(profiles.READ, path)

    def mcp_tool(self, name: str) -> Verdict:
        return self._by_level(profiles.MCP_TOOLS.get(name, profiles.READ), f"the {name} tool")

    def _deed(self, deed: Deed) -> Verdict | None:
        if deed.writes:
            return self._edit(deed.writes[0], deed.folder, deed.text)
        guard = deed.guard or self._file_guard(deed.folder, deed.edits)
        on_files = self._on_files("Edit", deed.folder, deed.edits)
        on_files += self._on_files("Read", deed.folder, deed.reads)
        # To allow a file is not to allow every command that names it.
        own = [rule for rule in on_files if rule.decision != ALLOW]
        known = []
        if call := deed.call:
            own += self._naming(call)
            for wrapper in deed.wrappers:
                # To allow `uv run x` is to allow `x` there; to allow a shell is not to allow all.
                lends = wrapper.argv[0] not in ("eval", *SHELLS)
                own += [rule for rule in self._naming(wrapper) if lends or rule.decision != ALLOW]
            known = [
                rule for rule in profiles.rules_for(call.argv[0]) if rule.pattern.matches(call)
            ]
            guard = guard or next((rule.guard for rule in known if rule.guard), "")
        if verdict := self._guarded(guard, deed.text) or self._own(own, deed.text):
            return verdict
        if deed.opaque and self._policy.level < FULL:
            return Verdict(UNLISTED, deed.text, "part of it is not shell that can be read")
        if not deed.call:
            return None
        if known and not _stays_on_this_machine(deed.call):
            rule = max(known, key=lambda rule: (rule.pattern.specificity, rule.level))
            level = max(rule.level, LOCAL) if deed.edits else rule.level
            return self._by_level(level, deed.text, rule.vouched)
        changes = deed.by_path or deed.edits
        return self._by_level(LOCAL if changes else profiles.READ, deed.text, vouched=False)

    def _naming(self, call: Invocation) -> list[OwnRule]:
        return [rule for rule in self._policy.own if rule.matcher and rule.matcher.matches(call)]

    def _edit(self, path: str, folder: str, subject: str) -> Verdict:
        inside = all(place.startswith(f"{self._root}/") for place in aliases(folder, path))
        return (
            self._guarded(self._file_guard(folder, [path]), subject)
            or self._own(self._on_files("Edit", folder, [path]), subject)
            or self._by_level(LOCAL, subject, vouched=inside)
        )

    def _file_guard(self, folder: str, paths: list[str]) -> str:
        for path in paths:
            whole = not path.endswith("/.")
            for place in aliases(folder, path):
                listed = any(place == f"{self._root}/{name}" for name in self._policy.lists)
                if listed or touches(place, profiles.PROFILE_FILES, whole):
                    return profiles.CHANGE_PROFILE
                if touches(place, (*profiles.HOOK_FILES, ".git/hooks"), whole_folder=False):
                    return profiles.SKIP_HOOKS
        return ""

    def _on_files(self, tool: str, folder: str, paths: list[str]) -> list[OwnRule]:
        rules = [rule for rule in self._policy.own if rule.tool == tool]
        places = {place for path in paths for place in aliases(folder, path)} if rules else ()
        return [r for r in rules if r.glob and any(r.glob.matches(self._root, p) for p in places)]

    def _guarded(self, guard: str, subject: str) -> Verdict | None:
        if guard and self._policy.level < FULL:
            return Verdict(DENY, subject, f"{guard} is denied below full-access")
        return None

    def _own(self, rules: list[OwnRule], subject: str) -> Verdict | None:
        found = [Verdict(r.decision, subject, f"the {r.decision} rule {r.text!r}") for r in rules]
        return strictest(found) if found else None

    def _by_level(self, level: int, subject: str, vouched: bool = True) -> Verdict:
        if level > self._policy.level:
            return Verdict(DENY, subject, f"it needs {PROFILES[level]}")
        if vouched or self._policy.level == FULL:
            return Verdict(ALLOW, subject, f"part of {PROFILES[level if vouched else FULL]}")
        return Verdict(UNLISTED, subject, "the client decides, which by default means asking")

    def _setting(self, key: str) -> str | None:
        return self._git_settings.get(key)

    @cached_property
    def _git_settings(self) -> dict[str, str | None]:
        from agentgit.git.repo import Repo

        try:
            repo = Repo(self._root)
        except AgentGitError:
            return {}
        return {key: repo.setting(key) for key in repo.config}


def _stays_on_this_machine(call: Invocation) -> bool:
    """A request to a server under test is not an external change."""
    if call.argv[0] not in ("curl", "wget"):
        return False
    addresses = [
        w for n, w in enumerate(call.words) if n and (n not in call.doubtful or "://" in w)
    ]
    hosts = [word.split("://")[-1].split("/")[0] for word in addresses or call.words[1:]]
    return bool(hosts) and all(h in _LOOPBACK or h.rpartition(":")[0] in _LOOPBACK for h in hosts)
