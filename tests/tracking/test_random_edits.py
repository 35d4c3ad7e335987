"""Random edits and rewrites, with blame compared to a model that knows each line's origin."""

import random
from dataclasses import dataclass, replace

import pytest
from desk_support import write_journal

from agentgit.authorship.change_records import record_commit
from agentgit.blame.annotate import blame
from agentgit.index.index import Index
from agentgit.status.view import RevisionView
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

STEPS = 14


@dataclass(frozen=True)
class Line:
    text: str
    session: str | None


@dataclass
class Function:
    lines: list
    record: str | None = None
    edited: bool = False
    indent: str = ""


class Project:
    """Files of functions. Some of their lines are the same in every function."""

    def __init__(self, repo, seed):
        self.repo, self.rng, self.serial = repo, random.Random(seed), 0
        self.files = {name: [self.function(None) for _ in range(3)] for name in ("a.js", "b.js")}
        self.ending, self.story = "\n", []
        self.commit()

    def statement(self):
        self.serial += 1
        verb = self.rng.choice(["fetch", "merge", "score", "trim"])
        return (
            f"  const value{self.serial} = {verb}(input{self.serial}, {self.rng.randrange(999)});"
        )

    def function(self, session):
        self.serial += 1
        head = f"function handle{self.serial}(request, response) {{"
        body = [self.statement() for _ in range(self.rng.randint(3, 5))]
        return Function([Line(text, session) for text in (head, *body, "  return null;", "}")])

    def rows(self, name):
        """Each line of a file with its function; None for a blank one."""
        return [row for f in self.files[name] for row in (*((f, line) for line in f.lines), None)]

    def save(self):
        for name in self.files:
            texts = (row[0].indent + row[1].text if row else "" for row in self.rows(name))
            self.repo.write(name, "".join(text + self.ending for text in texts))

    def commit(self):
        self.save()
        self.repo.commit({}, "--allow-empty")

    def workspace(self, session):
        workspace = Workspace(str(self.repo.path))
        workspace.writer = Writer("Test <test@example.com>", "bot", session=session)
        return workspace

    def pick(self):
        name = self.rng.choice([name for name, functions in self.files.items() if functions])
        return name, self.rng.choice(self.files[name])

    def insert(self, function, name=None):
        name = name or self.rng.choice(sorted(self.files))
        self.files[name].insert(self.rng.randint(0, len(self.files[name])), function)
        return name

    def agent_adds(self):
        session = f"s{self.rng.randrange(3)}"
        function = self.function(session)
        name = self.insert(function)
        self.save()
        own = [n for n, row in enumerate(self.rows(name), 1) if row and row[0] is function]
        entry = {"kind": "finding", "summary": "Why", "at": f"{name}:{own[0]}-{own[-1]}"}
        function.record = write_journal(self.workspace(session), entry).id
        self.commit()
        record_commit(self.workspace(session))

    def person_adds(self):
        self.insert(self.function(None))
        self.commit()

    def person_edits(self):
        function = self.pick()[1]
        n = self.rng.randint(1, len(function.lines) - 3)
        function.lines[n] = Line(function.lines[n].text.replace(");", " + 1);"), None)
        function.edited = True
        self.commit()

    def deletes(self):
        name, function = self.pick()
        if sum(map(len, self.files.values())) > 3:
            self.files[name].remove(function)
        self.commit()

    def moves(self):
        name, function = self.pick()
        self.files[name].remove(function)
        self.insert(function, name if function.edited else None)
        self.commit()

    def reindents(self):
        self.pick()[1].indent += "  "
        self.commit()

    def respaces(self):
        function = self.pick()[1]
        function.lines = [replace(n, text=n.text.replace(", ", ",")) for n in function.lines]
        self.commit()

    def renames(self):
        name, self.serial = self.pick()[0], self.serial + 1
        self.files[f"file{self.serial}.js"] = self.files.pop(name)
        (self.repo.path / name).unlink()
        self.commit()

    def changes_endings(self):
        self.ending = "\r\n" if self.ending == "\n" else "\n"
        self.commit()

    def squashes(self):
        depth = min(self.rng.randint(2, 3), int(self.repo.git("rev-list", "--count", "HEAD")) - 2)
        if depth > 1:
            self.repo.git("reset", "-q", "--soft", f"HEAD~{depth}")
            self.commit()

    def amends(self):
        self.repo.git("commit", "-q", "--amend", "--allow-empty", "-m", f"Reworded {self.serial}")

    def step(self):
        moves = [self.agent_adds] * 4 + [self.person_edits] * 2 + [self.person_adds, self.deletes]
        moves += [self.moves, self.reindents, self.respaces, self.renames, self.changes_endings]
        move = self.rng.choice([*moves, self.squashes, self.squashes, self.amends])
        self.story.append(move.__name__)
        move()


def check(project):
    workspace = project.workspace("reader")
    view = RevisionView(Index(workspace))
    for name in project.files:
        result = blame(view, name)
        states = {reason.record.id: reason.freshness.state for reason in result.reasons}
        for row, line in zip(project.rows(name), result.lines, strict=True):
            if row is None:
                continue
            function, truth = row
            where = f"{name}:{line.number} after {project.story}"
            assert line.session == truth.session, where
            assert line.records == ([function.record] if function.record else []), where
            if function.record:
                assert states[function.record] == ("stale" if function.edited else "fresh"), where


@pytest.mark.parametrize("seed", range(10))
def test_blame_agrees_with_the_model(world, monkeypatch, seed):
    repo = world.start({"README": "Shop\n"}, init=False)
    monkeypatch.chdir(repo.path)
    project = Project(repo, seed)
    for step in range(1, STEPS + 1):
        project.step()
        if step > STEPS - 3 or step % 4 == seed % 4:  # each answer builds on the one before
            check(project)
