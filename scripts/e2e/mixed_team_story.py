"""A client in a project that was set up by others: for another client, or with agentgit at all."""

import json

from e2e.model import Turn
from e2e.story import BRIEF_MARK, Checks, Story

LINE = "TOTAL = sum_of_all_the_orders(today)\n"
BLOCKED_BY_A_FAILING_HOOK = ("opencode", "copilot")


class MixedTeamStory(Story):
    def checks(self) -> Checks:
        if self.driver.name not in BLOCKED_BY_A_FAILING_HOOK:
            return
        self.git(".", "init", "-q", "-b", "main", "work")
        self._connect("claude")
        if self.driver.name == "copilot":
            yield from self._running_claudes_hooks("only Claude Code's hooks", "alone.py")
        self._connect(self.driver.name)
        if self.driver.name == "copilot":
            yield from self._running_claudes_hooks("both clients' hooks", "both.py")
        yield from self._without_agentgit()

    def _connect(self, client: str) -> None:
        self.git("work", "agent", "connect", client)
        self.git("work", "agent", "permissions", "apply", "local-changes", "--client", client)
        self._commit()

    def _commit(self) -> None:
        self.git("work", "add", "-A")
        self.git("work", "commit", "-qm", "Go on", "--allow-empty")

    def _running_claudes_hooks(self, hooks: str, name: str) -> Checks:
        create = self.driver.create("create", self.work / name, f"# {name}, in full\n{LINE}")
        sent = self.play(name, [create, Turn("stop"), Turn("end")])
        self._commit()
        lines = json.loads(self.git("work", "agent", "blame", "--json", name))["lines"]
        log = self.git("work", "agent", "log", "--all", "--json").splitlines()
        agents = {each["agent"] for each in [*lines, *map(json.loads, log)]}
        yield f"with {hooks}, the credit is its own", agents == {self.driver.name}
        yield f"with {hooks}, it is briefed once", sent["create"].text.count(BRIEF_MARK) == 1

    def _without_agentgit(self) -> Checks:
        (self.scratch / "bin/git-agent").unlink()
        script = [self.driver.create("create", self.work / "made.py", LINE)]
        script += [self.driver.shell("copy", "cp made.py copied.py"), Turn("end")]
        sent = self.play("without", script)
        worked = sent["end"].seen.get("copied.py") == LINE and BRIEF_MARK not in sent["end"].text
        yield "a teammate without agentgit is not blocked", worked
