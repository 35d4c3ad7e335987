"""Writing journal entries, and reading them back with log and show."""

import json
import subprocess

import pytest
from desk_support import write_journal
from support import AGENT, LONG, OTHER_AGENT, token

from agentgit.model.kinds import KINDS, example
from agentgit.workspace.workspace import Workspace


@pytest.fixture
def alone(world):
    """A repository with no remote and no set-up, which is quicker to make than `repo`."""
    world.at(".").git("init", "-q", "--template=", "alone")
    world.at("alone").commit({"app.py": "GREETING = 'Hello, and welcome'\nNAME = 'World'\n"})
    return world.at("alone")


@pytest.mark.parametrize("kind", KINDS)
def test_the_command_line_that_a_refusal_shows_is_accepted(alone, kind):
    assert example(kind) in alone.refused("journal", kind, " ")
    alone.run("sh", "-c", example(kind))
    assert [record["kind"] for record in alone.rows("log")] == [kind]


def test_flags_in_any_order_and_spelling(repo):
    flags = ("--tag", "b, a", "--approach", "x", "--failure-mode", "y", "--detail", LONG)
    record = repo.json("journal", "Dead-End", *flags, "Two\n lines", env=AGENT)["id"]
    shown = repo.json("show", record[:6].upper())
    assert (shown["kind"], shown["summary"], shown["tags"]) == ("dead_end", "Two lines", ["a", "b"])
    assert (shown["agent"], shown["session"], shown["branch"]) == ("bot", "s1", "main")
    assert shown["head"] == repo.git("rev-parse", "HEAD")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("args", [(), ("-",), ("--stdin",)])
def test_json_on_stdin(alone, encoding, args):
    entry = {"Kind": "outcome", "summary": "Café", "passed": "No", "at": "app.py:1-2", "tag": "x"}
    text = json.dumps(entry, indent=1, ensure_ascii=False).replace("\n", "\r\n")
    shown = alone.json("show", alone.json("journal", *args, stdin=text.encode(encoding))["id"])
    assert (shown["summary"], shown["passed"], shown["state"]) == ("Café", False, "fresh")


@pytest.mark.parametrize(
    ("args", "stdin", "cause"),
    [
        (("musing", "x"), "", "not a kind"),
        (("finding", "x" * 501), "", "over 500"),
        (("finding", "x", "--severity", "low"), "", "no field 'severity'"),
        (("risk", "x", "--severity", "dire"), "", "low, medium"),
        (("decision", "x", "--chosen", "y"), "", "--rationale, --reversible, --detail of 50+"),
        (("outcome", "x", "--passed", "--commit", "nope"), "", "not a commit"),
        (("finding", "x", "--at", "app.py:0"), "", "count from 1"),
        (("finding", "x", "--at", "app.py:2-1"), "", "not a range"),
        (("finding", "x", "--at", ".git/config"), "", "outside"),
        (("finding", "x", "--supersedes", "abc"), "", "no record"),
        (("finding", "caf\udce9"), "", "not UTF-8"),
        (("-",), "[1]", "not one JSON object"),
        (("-",), '{"kind": "finding", "summary": 7}', "takes text"),
        (("-",), '{"kind": "finding", "summary": "x", "at": 7}', "wrong type"),
        pytest.param(("-",), "[" * 100_000, "nested", id="deep"),
        pytest.param(("-",), " " * (2 << 20), "over 1 MiB", id="large"),
    ],
)
def test_bad_input_stores_nothing(alone, args, stdin, cause):
    assert cause in alone.refused("journal", *args, stdin=stdin)
    assert not alone.git("for-each-ref", "refs/agent")


def test_a_forgotten_summary_does_not_wait_on_an_idle_stdin(alone):
    command = ["git", "agent", "journal", "finding"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=alone.path, env=alone.env, **pipes) as run:
        assert b"summary is empty" in run.stderr.read()


def test_dry_run_writes_nothing(repo):
    before = repo.git("count-objects")
    shown = repo.json("journal", "plan", "Soon", "--at", "app.py:1", "--dry-run")
    assert shown["record"]["summary"] == "Soon"
    assert repo.git("count-objects") == before


def test_a_secret_is_masked_with_a_warning(repo):
    done = repo.run("git", "agent", "journal", "finding", f"Used {token()}", "--tag", token())
    assert b"masked" in done.stderr
    assert token() not in done.stdout.decode() + repo.git(
        "cat-file", "--batch-all-objects", "--batch"
    )


def test_log_filters(repo):
    repo.write("lib/util.py", "VALUE = 1\n")
    one = repo.journal("One", "--tag", "Perf,db", "--at", "lib/util.py")
    two = repo.journal("Two", "--tag", "perf", kind="plan", env=OTHER_AGENT)
    assert [record["id"] for record in repo.rows("log")] == [two, one]
    for flags, wanted in [
        (("-n", "1"), {two}),
        (("--kind", "plan,risk"), {two}),
        (("--agent", "BOT"), {one}),
        (("--session", "s2"), {two}),
        (("--tag", "perf"), {one, two}),
        (("--tag", "perf", "--tag", "db, "), {one}),
        (("--", "lib"), {one}),
        (("lib/util.py",), {one}),
        (("--", "li"), set()),
        (("--since", "1 hour ago", "--until", "today"), {one, two}),
        (("--until", "2020/01/31"), set()),
    ]:
        assert repo.ids(*flags) == wanted, flags
    assert "not a clear date" in repo.refused("log", "--since", "01/02/2026")
    assert "names no commits" in repo.refused("log", "nope..HEAD")


def test_sessions_are_linked_and_kept_apart_by_worktree(repo, world):
    client = {"CLAUDE_CODE_SESSION_ID": "0B1E5C1A-7D2F-4E55-9A31-5E0F8C7D6B21"}
    ids = [repo.journal("First", env=client)]
    ids.append(repo.journal("Done", "--passed", "--final", kind="outcome", env=client))
    assert world.origin.ids() == set(ids)  # closing publishes
    assert not repo.json("status", env=client)["session"]["open"]
    ids.append(repo.journal("More", env=client))
    repo.git("worktree", "add", "-q", "../side")
    ids.append(world.at("side").journal("Elsewhere", env=client))
    first, done, more, side = (repo.json("show", record) for record in ids)
    assert (first["agent"], first["runtime"]) == ("claude", "claude-code")
    assert (done["prev"], done["run"]) == (first["id"], first["run"])
    assert more["follows"] == first["run"] != more["run"]
    assert "prev" not in side
    assert repo.json("session", "close", env=client)["closed"]
    assert not repo.json("session", "close", env=client)["closed"]


def test_order_comes_from_links_not_clocks(repo, monkeypatch):
    written = []
    for time in ("2026-03-02T00:00:00.000000Z", "2026-03-01T00:00:00.000000Z"):
        monkeypatch.setattr("agentgit.store.entries.now", lambda time=time: time)
        written.append(
            write_journal(Workspace(str(repo.path)), {"kind": "plan", "summary": "x"}).id
        )
    assert [record["id"] for record in repo.rows("log")] == written[::-1]
