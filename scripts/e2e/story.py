"""One client's story, from a new clone to a teammate's blame, and what must be true of it."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from e2e.drivers import Driver
from e2e.model import SUMMARY, Model, Request, Turn

OLD = "    return fetch_orders(timeout=30)"
NEW = "    return fetch_orders(timeout=5, retries=3)"
FILES = {
    "orders.py": f"def load():\n{OLD}\n",
    "prices.py": "def price(item):\n    return look_up_current_price(item)\n",
}
DEAD_ENDS = {
    "orders.py": "A queue in front of the fetch lost orders",
    "prices.py": "Caching prices served stale ones",
    "pool.py": "A pool of connections deadlocked",  # its file was deleted
}
BY_SHELL = "DEFAULT_CURRENCY_FOR_ALL_PRICES = 978"
DECISION = {
    "kind": "decision",
    "summary": "Retry the fetch three times",
    "chosen": "short timeouts with retries",
    "rationale": "the service recovers quickly",
    "reversible": True,
    "detail": "One long timeout held the page up, and the service is usually back at once.",
    "at": ["orders.py:2"],
}
BRIEF_MARK = "agentgit keeps this project's decisions and dead ends"
REMINDER_MARK = "recorded nothing"
NOTHING = Request("", {})
Checks = Iterator[tuple[str, bool]]


class Story:
    def __init__(self, driver: Driver, program: Path, model: Model, scratch: Path) -> None:
        self.driver = driver
        self.program = program
        self.model = model
        self.scratch = scratch
        self.work = scratch / "work"
        self.home = scratch / "home"
        self.home.mkdir(parents=True)
        # Only the programs that the story needs, so that no other copy of a client can run.
        (scratch / "bin").mkdir()
        for found in (
            shutil.which("node"),
            shutil.which("git"),
            Path(sys.executable).with_name("git-agent"),
        ):
            (scratch / "bin" / Path(found).name).symlink_to(found)
        self.env = {"HOME": str(self.home), "PATH": f"{scratch}/bin:/usr/bin:/bin"}
        # Copilot unpacks itself into the cache, which is slow enough to do only once.
        self.env["XDG_CACHE_HOME"] = str(scratch.parent / "cache")
        self.env |= {"LANG": "C.UTF-8", "SHELL": "/bin/bash", "GIT_CONFIG_NOSYSTEM": "1"}
        (self.home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
        (self.home / ".profile").write_text(f"PATH={self.env['PATH']}\n")

    def git(self, folder: str, *args: str) -> str:
        argv = ["git", "-C", str(self.scratch / folder), *args]
        done = subprocess.run(argv, env=self.env, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(argv)} failed: {done.stderr}")
        return done.stdout.strip()

    def play(
        self, name: str, script: list[Turn], prompt: str = "Make the change"
    ) -> dict[str, Request]:
        """Run the client once. Each request comes with the working files as they then were."""
        self.model.load(script, lambda: {f.name: f.read_text() for f in self.work.glob("*.py")})
        env = self.env | self.driver.prepare(self.home, self.work, self.model.url)
        with (self.scratch / f"{name}.log").open("w") as log:
            argv = [self.program, *self.driver.arguments(prompt)]
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            subprocess.run(argv, cwd=self.work, env=env, timeout=600, **streams)
        sent = {label: request.text for label, request in self.model.requests.items()}
        (self.scratch / f"{name}.requests.json").write_text(json.dumps(sent, indent=1))
        return {turn.label: NOTHING for turn in script} | self.model.requests

    def checks(self) -> Checks:
        self._create_project()
        yield from self._in_a_new_clone()
        self.git("work", "agent", "init")
        yield from self._at_work()
        yield from self._in_a_teammates_clone()

    def _create_project(self) -> None:
        self.git(".", "init", "-q", "--bare", "-b", "main", "origin")
        self.git(".", "init", "-q", "-b", "main", "first")
        self.git("first", "remote", "add", "origin", str(self.scratch / "origin"))
        for name, text in (FILES | {"pool.py": "POOL = make_pool_of_connections()\n"}).items():
            (self.scratch / "first" / name).write_text(text)
        self.git("first", "agent", "connect", self.driver.name)
        self.git("first", "agent", "permissions", "apply", "local-changes")
        self.git("first", "add", "-A")
        self.git("first", "commit", "-qm", "Start")
        for name, summary in DEAD_ENDS.items():
            why = ("--approach", "see the summary", "--failure-mode", "it broke in production")
            detail = ("--detail", "It was tried for a week, and taken out after two incidents.")
            self.git("first", "agent", "journal", "dead_end", summary, *why, *detail, "--at", name)
        self.git("first", "rm", "-q", "pool.py")
        self.git("first", "commit", "-qm", "Drop the pool")
        self.git("first", "push", "-q", "origin", "main")
        self.git(".", "clone", "-q", "origin", "work")

    def _in_a_new_clone(self) -> Checks:
        sent = self.play("new-clone", [Turn("end")])
        first = sent["end"].text
        briefed = BRIEF_MARK in first and all(summary in first for summary in DEAD_ENDS.values())
        yield "a new clone's first request holds the brief, with the team's records", briefed
        yield "an agent that changed nothing is not asked", "unscripted" not in sent

    def _at_work(self) -> Checks:
        driver = self.driver
        orders = self.work / "orders.py"
        pool = self.work / "pool.py"
        revived = "POOL = make_pool_of_connections(size=2)\n"
        # The remote gets a commit that a force-push from here would drop.
        self.git("first", "commit", "-q", "--allow-empty", "-m", "Later")
        self.git("first", "push", "-q", "origin", "main")
        append = f"echo '{BY_SHELL}' >> prices.py"
        sent = self.play(
            "work",
            [
                driver.read("read", orders),
                driver.edit("edit", orders, OLD, NEW),
                driver.create("create", pool, revived),
                driver.create("create again", pool, revived),
                driver.shell("append", append),
                driver.shell("append again", append),
                driver.shell("force", "git push --force origin main"),
                driver.shell("force otherwise", "X=1 git -C . push origin +main"),
                Turn("stop"),
                replace(driver.mcp("journal", "journal", DECISION), tokens=driver.full_context),
                driver.shell("compacted", "echo on"),
                Turn("end"),
            ],
        )
        for label, name, how in (
            ("edit", "orders.py", "when the file is read"),
            ("create again", "pool.py", "by holding an edit back"),
            ("append again", "prices.py", "by holding a shell command back"),
        ):
            shown = DEAD_ENDS[name] in sent[label].text.partition(f'About "{name}"')[2]
            in_time = sent[label].seen.get(name) == FILES.get(name)
            landed = sent["stop"].seen.get(name) not in (None, FILES.get(name))
            yield f"the dead end comes before the edit lands, {how}", shown and in_time and landed
        told = sent["stop"].text
        yield "each is shown once", all(told.count(f'About "{name}"') == 1 for name in DEAD_ENDS)
        refusals = [
            sent[label].text.count("force-push") for label in ("force", "force otherwise", "stop")
        ]
        unmoved = self.git("origin", "log", "-1", "--format=%s", "main") == "Later"
        refused = refusals[0] < refusals[1] < refusals[2]
        yield "a force-push is refused under local-changes, in two spellings", refused and unmoved
        asked = REMINDER_MARK in sent["journal"].text and REMINDER_MARK not in sent["stop"].text
        yield "it is asked once, on stopping, to record", asked and "unscripted" not in sent
        since = sent["end"].text.partition(SUMMARY)[2]
        yield "the brief comes again after compaction", BRIEF_MARK in since

    def _in_a_teammates_clone(self) -> Checks:
        self.git(".", "clone", "-q", "origin", "second")
        self.git("second", "agent", "fetch")  # before any push, so the stop published these
        self.git("work", "add", "-A")
        self.git("work", "commit", "-qm", "A person commits the agent's work", "--allow-empty")
        self.git("second", "pull", "-q", "--no-rebase", "--no-edit", str(self.work), "main")

        def blame(name: str) -> dict:
            return json.loads(self.git("second", "agent", "blame", "--json", name))

        person, agent = blame("orders.py")["lines"]
        log = [
            json.loads(row)
            for row in self.git("second", "agent", "log", "--all", "--json").splitlines()
        ]
        decision = next((r for r in log if r["summary"] == DECISION["summary"]), {})
        yield (
            "the record written over MCP is in a second clone's blame",
            decision.get("id") in agent["records"],
        )
        credited = agent["agent"] == self.driver.name and person["session"] is None
        yield "the agent's line is its own though a person committed it", credited
        yield (
            "so is the line that it wrote through the shell",
            blame("prices.py")["lines"][-1]["agent"] == self.driver.name,
        )
        yield (
            "its hooks and its MCP calls are one session",
            decision.get("session", "") == agent["session"],
        )
        own = [record for record in log if record["agent"] == self.driver.name]
        yield (
            "the model is recorded",
            {record.get("model") for record in own} == {self.driver.model},
        )
        yield (
            "no hook failed",
            not json.loads(self.git("work", "agent", "status", "--json"))["client_failure"],
        )
