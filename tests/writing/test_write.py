"""What the write path notes of a commit, and what it does as a session ends."""

import pytest
from support import AGENT

from agentgit.anchors.line_ranges import as_ranges
from agentgit.authorship.edit_log import LoggedEdit, add_waiting
from agentgit.authorship.written_lines import anchors_of_commit
from agentgit.git.generated_files import hand_written_files
from agentgit.git.repo import Head
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer


@pytest.mark.parametrize(
    "closing",
    [("session", "close"), ("debrief",), ("journal", "outcome", "Done", "--passed", "--final")],
)
def test_closing_publishes_the_edits_that_still_wait(repo, world, closing):
    old = repo.read("app.py").encode()
    new = repo.write("app.py", old + b"FAREWELL = 'Goodbye, and come again'\n").read_bytes()
    head = Head(repo.git("rev-parse", "HEAD"), "main")
    writer = Writer("A <a@example.com>", "bot", session="s1")
    add_waiting(Workspace("dev"), "owner", LoggedEdit("app.py", old, new, head, writer))
    repo.agent(*closing, stdin="Handoff", env=AGENT)
    assert len(world.origin.ids("--all", "--kind", "change")) == 1
    assert not repo.json("status", env=AGENT)["session"]["open"]


def test_a_first_commit_and_a_name_with_a_newline_are_anchored(world):
    repo = world.start({"new\nline.py": "ANSWER = 42\n", "empty": ""}, init=False)
    anchors = anchors_of_commit(Workspace("dev"), None, repo.git("rev-parse", "HEAD"))
    assert [anchor["path"] for anchor in anchors] == ["new\nline.py"]


def test_generated_and_vendored_files_are_nobodys(world):
    world.start({".gitattributes": "ours.lock -linguist-generated\n"}, init=False)
    theirs = "go.sum a/go.sum uv.lock pnpm-lock.yaml a.min.js a_pb2.pyi a/vendor/b.go .yarn/c"
    ours = ["cargo.sum", "clock.json", "vendor", "my_vendor/a.py", "ours.lock"]
    assert hand_written_files(Workspace("dev").repo, theirs.split() + ours) == ours


def test_runs():
    assert as_ranges([1, 2, 4, 9]) == [range(1, 3), range(4, 5), range(9, 10)]
    assert as_ranges([1, 2, 4, 9], step=2) == [range(1, 5), range(9, 10)]


def test_a_purge_names_another_remote_that_holds_the_record(repo, world):
    world.at(".").git("init", "-q", "--bare", "second")
    repo.git("remote", "add", "agent", "../second")
    record = repo.journal("Regretted")
    repo.agent("push", "agent")
    assert "--remote agent" in repo.agent("forget", "--purge", "--dry-run", record)
