"""An agent's commit does not wait for its record, and nobody can tell."""

import shutil
import sys
import time

import pytest
from shim_support import downgrade
from support import AGENT, OTHER_AGENT, token

APP = "def answer():\n    return 1\n"
RETRY = "def retry(call, attempts=5):\n    return next(call() for _ in range(attempts))\n"
MORE = "print(retry(answer, attempts=7))\n"

# Asks a question, and is killed as the named function is called or as it returns.
KILLED = """
import os, sys
from agentgit.authorship import record_notes
from agentgit.service.caller import Caller

name, moment = sys.argv[1:]
original = getattr(record_notes, name)

def die(*arguments):
    if moment == "after":
        original(*arguments)
    os.kill(os.getpid(), 9)

setattr(record_notes, name, die)
Caller().open_workspace()
"""


@pytest.fixture
def dev(world):
    return world.start({"app.py": APP})


def notes(clone):
    return sorted(clone.path.glob(".git/agentgit/commits/*.note"))


def is_stored(clone):
    """Asks git alone, since any question to agentgit would store it."""
    return bool(clone.git("for-each-ref", "refs/agent/journals"))


def changes(clone):
    return clone.rows("log", "--all", "--kind", "change")[::-1]


def credited(clone, path="app.py"):
    return [line.get("session") or None for line in clone.json("blame", path)["lines"]]


def content(record):
    """What does not differ from one run to the next."""
    varying = ("id", "time", "run", "prev", "commit", "path", "short_id")
    return {name: value for name, value in record.items() if name not in varying}


def collect_garbage(clone):
    clone.git("reflog", "expire", "--expire=now", "--all")
    clone.git("gc", "-q", "--prune=now")


def exists(clone, commit):
    return not clone.run("git", "cat-file", "-e", commit, check=False).returncode


def test_the_commit_leaves_a_note_and_a_question_stores_it(dev):
    commit = dev.commit({"app.py": APP + RETRY}, env=AGENT)
    assert len(notes(dev)) == 1 and not is_stored(dev)
    (change,) = changes(dev)
    assert (change["commit"], change["agent"], change["session"]) == (commit, "bot", "s1")
    assert credited(dev) == [None, None, "s1", "s1"]
    assert not list(dev.path.glob(".git/agentgit/commit*/*"))


@pytest.mark.parametrize("is_collected", [False, True])
def test_the_record_is_the_one_that_a_waiting_commit_gets(dev, world, is_collected):
    dev.git("switch", "-qc", "topic")
    dev.git("mv", "app.py", "main.py")
    dev.write("main.py", APP + "print(answer(), 'with no newline')")
    dev.write("naïve dos.py", RETRY.replace("\n", "\r\n") + "\r\ndiff --git a/b c/d\r\n@@ x\n")
    dev.write("made.py", "generated_value = compute(1, 2, 3)\n")
    dev.write(".gitattributes", "made.py linguist-generated\n")
    dev.write(
        ".agentgit.yaml", "redact: {patterns: [attempts=5]}\nhooks: {builtin: {secrets: warn}}\n"
    )
    dev.write("picture.bin", b"\0\1\2")
    shutil.copytree(dev.path, world.root / "waiting")
    waiting = world.at("waiting")
    waiting.commit({}, "--no-verify", env=AGENT)
    assert is_stored(waiting)

    commit = dev.commit(env=AGENT)
    dev.git("switch", "-q", "main")
    if is_collected:
        dev.git("branch", "-qD", "topic")
        collect_garbage(dev)
    assert exists(dev, commit) != is_collected
    waiting.git("switch", "-q", "main")
    assert [content(record) for record in changes(dev)] == [content(*changes(waiting))]


def test_an_amend_and_gc_lose_no_credit(dev):
    first = dev.commit({"app.py": APP + RETRY}, env=AGENT)
    second = dev.commit({"app.py": APP + RETRY + MORE}, "--amend", env=OTHER_AGENT)
    dev.commit({"app.py": APP + RETRY + MORE + "print('a person wrote this')\n"}, "--amend")
    collect_garbage(dev)
    assert not exists(dev, first) and not exists(dev, second) and not is_stored(dev)
    assert credited(dev) == [None, None, "s1", "s1", "s2", None]
    assert [change["commit"] for change in changes(dev)] == [first, second]


def test_a_removed_worktree_loses_no_credit(dev, world):
    dev.git("worktree", "add", "-q", "../side")
    side = world.at("side")
    plan = side.journal("Add retries")
    side.commit({"app.py": APP + RETRY}, env=AGENT)
    side.commit({"app.py": APP + RETRY + MORE}, env=AGENT)
    dev.git("worktree", "remove", "../side")
    assert len(notes(dev)) == 2
    first, second = changes(dev)
    assert (first["prev"], second["prev"], second["branch"]) == (plan, first["id"], "side")
    assert first["run"] == second["run"]
    dev.git("merge", "-q", "side")
    assert credited(dev) == [None, None, "s1", "s1", "s1"]
    assert not (dev.path / ".git/worktrees/side").exists()


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("step", ["replace_durably", "append", "remove"])
def test_after_a_kill_the_record_is_stored_once(dev, step, moment):
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    assert dev.run(sys.executable, "-c", KILLED, step, moment, check=False).returncode == -9
    later = dev.json("show", dev.journal("It works"))
    (change,) = changes(dev)
    assert (later["prev"], later["run"]) == (change["id"], change["run"])
    assert credited(dev) == [None, None, "s1", "s1"]
    assert not notes(dev)


def test_a_push_right_after_the_commit_carries_the_record(dev, world):
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    dev.git("push", "-q")
    assert credited(world.clone("other")) == [None, None, "s1", "s1"]


def test_a_push_of_the_records_own_refs_says_what_it_lacks(dev):
    dev.journal("Add retries")
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    done = dev.run("git", "push", "-q", "origin", "refs/agent/journals")
    assert b"run `git agent push`" in done.stderr
    assert len(changes(dev)) == 1


def test_a_stop_stores_it(dev, agent):
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    agent(dev).stop()
    assert is_stored(dev) and not notes(dev)


@pytest.mark.parametrize(
    "command", [("debrief", "--draft"), ("export", "agent-trace"), ("uninit",)]
)
def test_other_commands_store_it_first(dev, command):
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    dev.agent(*command, env=AGENT)
    assert is_stored(dev) and not notes(dev)


def test_the_background_job_stores_it_unasked(dev):
    dev.git("config", "maintenance.auto", "true")
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    deadline = time.monotonic() + 120
    while notes(dev) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert is_stored(dev)
    assert credited(dev) == [None, None, "s1", "s1"]


@pytest.mark.parametrize(
    "released", [["post-commit"], ["commit-msg"], ["commit-msg", "post-commit"]]
)
def test_released_shims_credit_a_commit_once(dev, released):
    for path, text in downgrade(dev).items():
        if path.name not in released:
            path.write_text(text)
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    dev.commit({"app.py": APP + RETRY + MORE}, env=AGENT)
    assert len(changes(dev)) == 2
    assert credited(dev) == [None, None, "s1", "s1", "s1"]


def test_a_refused_commit_gives_no_credit_for_the_next(dev):
    dev.write(".agentgit.yaml", "hooks: {commit-msg: {subject-length: 10}}\n")
    dev.write("app.py", APP + RETRY)
    message = "A subject that is too long"
    assert dev.run("git", "commit", "-qam", message, env=AGENT, check=False).returncode
    dev.commit()
    assert changes(dev) == []


def test_a_branch_moved_behind_the_reflog_gives_no_credit_for_others_lines(dev):
    start = dev.git("rev-parse", "HEAD")
    dev.commit({"app.py": APP + RETRY})
    dev.git("reflog", "delete", "HEAD@{0}")
    assert dev.git("log", "-g", "-1", "--format=%H") == start
    dev.commit({"app.py": APP + RETRY + MORE}, "--amend", env=AGENT)
    assert credited(dev) == [None, None, None, None, "s1"]


def test_a_secret_in_the_branchs_name_is_masked(dev):
    dev.git("switch", "-qc", token())
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    assert token() not in str(changes(dev))


@pytest.mark.parametrize("kept_bytes", [0, 100])
def test_a_damaged_note_warns_once_and_holds_up_no_other(dev, kept_bytes):
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    dev.commit({"app.py": APP + RETRY + MORE}, env=AGENT)
    damaged, _ = notes(dev)
    damaged.write_bytes(damaged.read_bytes()[:kept_bytes])
    assert b"was damaged" in dev.run("git", "agent", "log").stderr
    assert dev.run("git", "agent", "log").stderr == b""
    assert credited(dev) == [None, None, None, None, "s1"]


def test_a_read_only_question_says_that_a_note_waits(dev):
    dev.commit({"app.py": APP + RETRY}, env=AGENT)
    done = dev.run("git", "agent", "log", env={"AGENTGIT_READ_ONLY": "1"})
    assert b"not credited yet" in done.stderr
    assert len(notes(dev)) == 1 and not is_stored(dev)
