"""Until a large store is indexed, its newest records answer, and say so."""

import fcntl
import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from agentgit.cli.main import main
from agentgit.index import building, newest
from agentgit.model.debrief import Debrief
from agentgit.model.ids import record_id
from agentgit.recall import start_background_jobs as background
from agentgit.store.append import append
from agentgit.store.refs import DEBRIEFS
from agentgit.store.snapshot import Snapshot
from agentgit.system import background as jobs
from agentgit.workspace.workspace import Workspace

PARTIAL = "only the records since 2026-03-03 are indexed so far"


@pytest.fixture
def large(desk, monkeypatch):
    """A store of four days with no index, and the ids of each day's dead end."""
    monkeypatch.setattr(background, "_LARGE", 4)
    monkeypatch.setattr(newest, "_ENOUGH", 2)
    desk.git("config", "maintenance.auto", "true")
    days = ("2025-12-31", "2026-02-28", "2026-03-03", "2026-03-04")
    words = ("zebra", "gateway", "gateway", "gateway")
    ids = desk.plant(
        *(
            {"kind": "dead_end", "summary": f"The {word} of {day}", "time": f"{day}T09:00:00Z"}
            for day, word in zip(days, words, strict=True)
        )
    )
    monkeypatch.setattr(Snapshot, "size", lambda _: 2)  # only a publisher counts them
    return desk, ids


@pytest.fixture
def stalled(large, monkeypatch):
    """As if a builder were at work, which ends as soon as anyone waits for it."""
    with open(status_file(large[0]), "wb") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        clock = SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: held.close())
        monkeypatch.setattr(jobs, "time", clock)
        yield large


def status_file(desk):
    return desk.clone.write(".git/agentgit/jobs/index", "")


def finish(desk):
    building.wait_for(Workspace(str(desk.clone.path)))


def test_the_newest_records_answer_and_say_so(stalled):
    desk, ids = stalled
    assert desk.ids("log", "-n", "2") == [ids[3], ids[2]] and PARTIAL in desk.stderr
    assert "2026-03-04" in desk("show", ids[3][:10]) and PARTIAL in desk.stderr
    assert len(desk("search", "gateway").splitlines()) == 2 and PARTIAL in desk.stderr
    assert PARTIAL in desk("brief")
    assert not (desk.clone.path / ".git/agentgit/index.sqlite").exists()
    assert not (desk.clone.path / ".git/agentgit/cache").exists()


def test_they_leave_out_what_is_forgotten_and_take_in_debriefs(stalled):
    desk, ids = stalled
    forgets = {"kind": "tombstone", "summary": "Forgot", "time": "2020-01-01T00:00:00Z"}
    desk.plant(forgets | {"links": {"forgets": [ids[3]]}})
    debrief = Debrief(
        "p", "bot", "cli", "s1", "2025-01-01T00:00:00Z", "2026-03-05T00:00:00Z", b"Hi"
    )
    workspace = Workspace(str(desk.clone.path))
    with workspace.store_lock:
        append(workspace, DEBRIEFS, {debrief.path: debrief.encode()}, "Add")
    assert desk.ids("log", "-n", "2") == [record_id(debrief.encode()), ids[2]]
    assert PARTIAL in desk.stderr


@pytest.mark.parametrize(
    "question",
    ["log -n 4", "log", "show OLD", "search zebra", "search --json the", "brief --json"],
)
def test_what_they_cannot_answer_waits_for_the_whole(stalled, question):
    desk, ids = stalled
    assert ids[0][:10] in desk(*question.replace("OLD", ids[0]).split())
    assert "indexed so far" not in desk.stderr


def test_the_first_question_starts_a_build_that_ends_with_the_words(large):
    desk, ids = large
    assert desk.ids("log", "-n", "1") == [ids[3]]
    finish(desk)
    with closing(sqlite3.connect(desk.clone.path / ".git/agentgit/index.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM words('gateway OR zebra')").fetchall() == [(4,)]
    assert len(desk("search", "gateway").splitlines()) == 3 and PARTIAL not in desk.stderr


def test_a_large_fetch_starts_one_unless_maintenance_is_off(pair, monkeypatch):
    monkeypatch.setattr(background, "_LARGE", 2)
    writer, reader = pair
    (reader.clone.path / ".git/agentgit/index.sqlite").unlink()  # `init` made one, to learn
    for allowed in ("false", "true"):
        writer.plant({"summary": f"One {allowed}"}, {"summary": f"Two {allowed}"})
        writer("push")
        reader.git("config", "maintenance.auto", allowed)
        reader("fetch")
        finish(reader)
        assert (reader.clone.path / ".git/agentgit/index.sqlite").exists() == (allowed == "true")


def test_init_starts_one(world, repo, monkeypatch):
    monkeypatch.setattr(background, "_LARGE", 1)
    repo.journal("Many")
    repo.agent("push")
    new = world.clone("new", "-c", "maintenance.auto=true", init=False)
    assert main(["-C", str(new.path), "init"]) == 0
    building.wait_for(Workspace(str(new.path)))
    assert (new.path / ".git/agentgit/index.sqlite").exists()


def test_after_a_builder_died_the_next_question_builds_the_whole(large):
    desk, _ = large
    status_file(desk)
    assert len(desk("search", "gateway").splitlines()) == 3 and PARTIAL not in desk.stderr
    assert (desk.clone.path / ".git/agentgit/index.sqlite").exists()
