"""Every front end gives one verdict, with warm caches and with none, in any history."""

import json
import random
import shutil
from typing import NamedTuple

import pytest
from desk_support import Desk
from support import AGENT

from agentgit.api import Repository
from agentgit.mcp.calls import Connection

STEPS = 26
STEPS_BETWEEN_COMPARISONS = 13


class Verdict(NamedTuple):
    state: str
    reason: str | None
    superseded_by: list[str]
    retired_by: list[str]

    @classmethod
    def of(cls, row):
        ended = [[key[:10] for key in row.get(how, [])] for how in ("superseded_by", "retired_by")]
        return cls(row.get("state"), row.get("reason"), *ended)

    @property
    def ended(self):
        return bool(self.superseded_by or self.retired_by)


def function(number):
    return (
        f"def step_{number}(order):\n"
        f"    total_{number} = price_of_item_{number}(order, discount={number})\n"
        f"    audit_trail_{number}.append(total_{number})\n"
        f"    return gateway_{number}.charge(total_{number})\n\n"
    )


class History:
    """A project in which a few things happen at random. Each function has one decision."""

    def __init__(self, clone, seed):
        self.desk = Desk(clone)
        self.clone = clone
        self.random = random.Random(seed)
        self.api = Repository(clone.path)  # both of these live through the whole history
        self.mcp = Connection(str(clone.path))
        self.functions = {}  # the number of the function that each record is about
        self.held = set()
        self.count = 0
        self.branch = "main"

    def step(self):
        self.count += 1
        actions = [self.decide] * 4 + [self.edit, self.delete, self.move, self.rename, self.hold]
        actions += [self.quote, self.retire, self.supersede, self.depend, *[self.switch] * 2]
        action = self.random.choice(actions) if self.functions else self.decide
        action()
        if self.random.random() < 0.7:
            self.commit()

    def files(self):
        return sorted(path.name for path in self.clone.path.glob("*.py"))

    def commit(self):
        self.clone.commit(None, "--allow-empty", "--no-verify", message=f"Step {self.count}")

    def some_record(self):
        return self.random.choice(list(self.functions))

    def replace_some_function(self, change):
        """Returns the file and the text, or None if that function is not in this checkout."""
        text = function(self.functions[self.some_record()])
        for name in self.files():
            if text in self.clone.read(name):
                self.clone.write(name, self.clone.read(name).replace(text, change(text)))
                return name, text
        return None

    def decide(self, *links):
        name = self.random.choice(self.files())
        before = self.clone.read(name)
        self.clone.write(name, before + function(self.count))
        first = before.count("\n") + 1
        place = f"{name}:{first}-{first + 3}"
        session = AGENT | {"AGENTGIT_SESSION": f"s{self.count}"}
        record = self.desk.note(
            "decision", f"Pricing {self.count}", "--at", place, *links, env=session
        )
        self.functions[record] = self.count
        return record

    def supersede(self):
        self.decide("--supersedes", self.some_record())

    def depend(self):
        self.decide("--depends-on", self.some_record())

    def retire(self):
        self.desk("retire", self.some_record())

    def hold(self):
        record = self.decide()
        self.desk("hold", record)
        self.held.add(record)

    def edit(self):
        self.replace_some_function(lambda text: text.replace("discount=", "surcharge="))

    def delete(self):
        self.replace_some_function(lambda text: "")

    def quote(self):
        self.replace_some_function(lambda text: f'NOTES = """\n\n\n\n{text}"""\n')

    def move(self):
        if moved := self.replace_some_function(lambda text: ""):
            self.clone.write(f"moved_{self.count}.py", moved[1])

    def rename(self):
        self.clone.git("add", "-A")
        self.clone.git("mv", self.random.choice(self.files()), f"renamed_{self.count}.py")

    def switch(self):
        """Starts a branch, or leaves it: squashed, merged or abandoned."""
        self.commit()
        if self.branch == "main":
            self.branch = f"side-{self.count}"
            self.clone.git("switch", "-qc", self.branch)
            return
        side, self.branch = self.branch, "main"
        self.clone.git("switch", "-q", "main")
        how = self.random.choice(["--squash", "--no-ff", None])
        if how:
            self.clone.git("merge", "-q", how, side)
            self.commit()
            self.clone.git("branch", "-qD", side)

    def tool(self, name, **arguments):
        reply, failed = self.mcp.call(name, arguments | {"budget": 8000}, "test", {})
        assert not failed, reply
        return [json.loads(row) for row in reply.split("\n")]

    def whole_id(self, row):
        return next((key for key in self.functions if key.startswith(row.get("id", "?"))), None)

    def answers(self):
        """Each front end, with the rows in which it gives verdicts."""
        desk = self.desk
        yield "search", desk.rows("search", "pricing", "-n", "50", "--mode", "lexical")
        yield "MCP search", self.tool("search", query="pricing", limit=50)
        for record in self.random.sample(list(self.functions), min(3, len(self.functions))):
            yield "show", desk.rows("show", record)
            yield "MCP show", self.tool("show", id=record)
        for name in self.files():
            blamed = desk.json("blame", name)["records"]
            yield f"blame {name}", blamed
            yield f"MCP blame {name}", self.tool("blame", path=name)
            assert self.api.blame(name).states == {row["id"]: row["state"] for row in blamed}
            on_lines = [row for row in blamed if row["lines"] and row["state"] == "fresh"]
            assert {row["id"] for row in on_lines} <= set(desk.ids("log", "--", name))
            for row in on_lines[:1]:
                yield "why", desk.json("why", f"{name}:{row['lines'][0]}")["records"]

    def verdicts(self):
        agreed = {}
        for front_end, rows in self.answers():
            for row in rows:
                if record := self.whole_id(row):
                    said = Verdict.of(row)
                    assert agreed.setdefault(record, said) == said, (front_end, row)
        briefed = self.desk.json("brief", "--budget", "20000")["records"]
        standing = {key: said.state for key, said in agreed.items() if not said.ended}
        assert {row["id"]: row["state"] for row in briefed} == standing
        return agreed

    def is_live(self, record):
        text = function(self.functions[record])
        sources = [self.clone.read(name) for name in self.files()]
        return any(text in source and f'"""\n\n\n\n{text}' not in source for source in sources)

    def compare(self):
        warm = self.verdicts()
        assert warm.keys() == self.functions.keys()
        shutil.rmtree(self.clone.path / ".git/agentgit/cache")
        assert self.verdicts() == warm
        for record, verdict in warm.items():
            own_code_is_fresh = verdict.state == "fresh" or "depends on" in verdict.reason
            assert own_code_is_fresh == self.is_live(record), (self.functions[record], verdict)


@pytest.mark.parametrize("seed", range(4))
def test_all_front_ends_agree_on_a_random_history(world, seed):
    start = {"pay.py": "import gateway\n\n", "cart.py": "import prices\n\n"}
    history = History(world.start(start, "--no-guard"), seed)
    for step in range(1, STEPS + 1):
        history.step()
        if step % STEPS_BETWEEN_COMPARISONS == 0:
            history.compare()
        elif step % 2:  # so that the caches hold answers which the next steps outdate
            history.desk("search", "pricing", "-n", "50", "--mode", "lexical")
    history.api.push()
    published = world.origin.ids()
    assert published
    assert published.isdisjoint(history.held)
