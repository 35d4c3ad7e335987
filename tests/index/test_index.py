"""The index is derived: whatever happens to it, the answers are the same."""

import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agentgit.errors import AgentGitError
from agentgit.index import load, queries, rows
from agentgit.index.index import Index
from agentgit.index.schema import PAGE_BYTES
from agentgit.index.word_search import best_matches
from agentgit.store.entries import store_entries
from agentgit.workspace.workspace import Workspace

READ_ONLY = {"AGENTGIT_READ_ONLY": "1"}


def other_version(path):
    with sqlite3.connect(path) as db:
        db.execute("PRAGMA user_version = 999")


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "rubbish": lambda path: path.write_bytes(b"rubbish" * 999),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "torn": lambda path: path.write_bytes(
        path.read_bytes()[:8192].ljust(path.stat().st_size, b"x")
    ),
    "another version": other_version,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_mended_in_silence(repo, damage):
    records = {repo.journal("One", "--at", "app.py:1-2")}
    assert repo.ids() == records
    DAMAGE[damage](repo.path / ".git/agentgit/index.sqlite")
    assert repo.ids(env=READ_ONLY) == records
    assert repo.run("git", "agent", "log").stderr == b""
    assert repo.ids() == records


def test_damage_that_shows_only_in_a_query_is_mended_too(repo):
    repo.journal("One")
    before, path = repo.rows("sessions"), repo.path / ".git/agentgit/index.sqlite"
    with closing(sqlite3.connect(path)) as db, path.open("r+b") as file:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'by_time'").fetchone()
        file.seek((page - 1) * PAGE_BYTES)
        file.write(b"x" * PAGE_BYTES)
    assert repo.rows("sessions") == before != []


def test_a_failed_query_leaves_the_index_as_it_is(repo):
    repo.journal("One")
    index = Index(Workspace(str(repo.path)))
    before = index.extent()
    with pytest.raises(AgentGitError, match="the index cannot answer: no such column"):
        index.query("SELECT nonsense FROM entries")
    assert Index(Workspace(str(repo.path))).extent() == before


def test_an_index_that_cannot_be_written_is_kept_and_a_copy_answers(repo, monkeypatch):
    def fill_the_disk(workspace, db, *rest):
        _, _, file_name = db.execute("PRAGMA database_list").fetchone()
        if file_name:
            raise sqlite3.OperationalError("database or disk is full")
        original(workspace, db, *rest)

    first = repo.journal("One")
    repo.agent("log")
    second = repo.journal("Two")
    path = repo.path / ".git/agentgit/index.sqlite"
    before = path.read_bytes()
    original = load.load
    monkeypatch.setattr(load, "load", fill_the_disk)
    found = queries.select(Index(Workspace(str(repo.path))), queries.Filter())
    assert [record.id for record in found] == [second, first]
    assert path.read_bytes() == before


def test_a_search_goes_on_after_another_process_replaced_the_index(repo):
    record = repo.journal("A zebra")
    index = Index(Workspace(str(repo.path)))
    other = Index(Workspace(str(repo.path)))
    other.rebuild()
    assert list(best_matches(index, "zebra", queries.Filter(), 5)) == [record]
    assert index.extent() == other.extent()


def test_any_number_of_filters_gives_an_answer(repo):
    def repeated(flag, *wanted):
        values = [*(f"other{n}" for n in range(1100)), *wanted]
        return [f"{flag}={value}" for value in values]

    both = repo.journal("Both", "--tag", "pay", "--tag", "speed", "--at", "app.py:1")
    one = repo.journal("One", "--tag", "pay")
    assert repo.ids(*repeated("--tag", "pay")) == set()
    assert repo.ids(*["--tag=pay", "--tag=PAY", "--tag=Speed"] * 400) == {both}
    assert repo.ids(*repeated("--author")) == set()
    assert repo.ids(*repeated("--author", "TEST auth")) == {both, one}
    assert repo.ids(*repeated("--agent", "bot"), *repeated("--session", "s1")) == {both, one}
    assert repo.ids(*["--kind=finding"] * 1100) == {both, one}
    paths = [*(f"other{n}.py" for n in range(1100)), "app.py"]
    found = queries.select(Index(Workspace(str(repo.path))), queries.Filter(paths=paths))
    assert [record.id for record in found] == [both]


def test_a_plain_listing_loads_nothing_that_judges_code(repo):
    repo.journal("One")
    repo.agent("log")
    imports = repo.run("git", "agent", "log", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.decode()
    assert "agentgit.index.queries" in imports
    assert "agentgit.tracking" not in imports and "agentgit.status" not in imports


def test_a_long_listing_comes_in_pages(repo, monkeypatch):
    workspace = Workspace(str(repo.path))
    stored = store_entries(workspace, [{"kind": "plan", "summary": f"Step {n}"} for n in range(5)])
    monkeypatch.setattr(queries, "_PAGE", 2)
    pages = list(queries.select_in_pages(Index(workspace), queries.Filter(), None))
    assert list(map(len, pages)) == [2, 2, 1]
    assert [record.id for page in pages for record in page] == [r.id for r in reversed(stored)]


def test_only_new_records_are_read(repo, monkeypatch):
    repo.journal("One")
    repo.agent("log")
    repo.agent("push")
    new, read = repo.journal("Two"), []
    original = rows.read_record
    monkeypatch.setattr(rows, "read_record", lambda *a: read.append(a[1]) or original(*a))
    Index(Workspace(str(repo.path)))
    assert [path.rpartition("/")[2] for path in read] == [f"{new}.json"]


def test_a_ref_moved_back_takes_its_records_along(repo):
    kept = repo.journal("One")
    repo.journal("Two")
    repo.agent("log")
    repo.git("update-ref", "refs/agent/journals", "refs/agent/journals~")
    shutil.rmtree(repo.path / ".git/agentgit/unpublished")  # or the backup brings it back
    assert repo.ids() == {kept}


def test_many_readers_start_at_once(repo):
    records = {repo.journal("One")}
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: repo.ids(), range(8))) == [records] * 8


def test_read_only_sees_fetched_records_and_changes_no_file(repo, world):
    reader = world.clone("reader")
    own = reader.journal("Mine")
    theirs = repo.journal("Theirs", "--at", "app.py:1-2")
    repo.agent("push")
    reader.git("fetch")

    def files():
        return {path: path.read_bytes() for path in reader.path.rglob("*") if path.is_file()}

    before = files()
    assert reader.ids(env=READ_ONLY) == {own, theirs}
    assert reader.json("blame", "app.py", env=READ_ONLY)["lines"][0]["records"] == [theirs]
    assert reader.json("status", env=READ_ONLY)["unpublished"] == 1
    for write in (("journal", "plan", "x"), ("push",), ("fetch",), ("init",), ("retire", own)):
        assert "read-only" in reader.refused(*write, env=READ_ONLY)
    assert files() == before


def test_a_clone_that_never_asked_says_so(repo, world):
    assert b"never fetched" in world.clone("new", init=False).run("git", "agent", "log").stderr
    assert repo.run("git", "agent", "log").stderr == b""


@pytest.mark.parametrize("workers", ["work", "fail"])
def test_a_long_load_in_other_processes_gives_the_same_rows(repo, monkeypatch, workers):
    workspace = Workspace(str(repo.path))
    store_entries(workspace, [{"kind": "plan", "summary": f"Step {n}"} for n in range(17)])
    entries = Index(workspace).query("SELECT * FROM entries")
    monkeypatch.setattr(load, "_BATCH", 3)
    if workers == "work":
        monkeypatch.setattr(rows, "read_record", None)  # so that this process cannot
    else:
        monkeypatch.setattr(sys, "executable", "false")
    heard = []
    index = Index(workspace, lambda done, *_: heard.append(done))
    index.rebuild()
    assert (len(entries), heard) == (17, [3, 6, 9, 12, 15, 17])
    assert index.query("SELECT * FROM entries") == entries
