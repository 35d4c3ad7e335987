"""Many writers, many clones, and every kind of repository."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from store_support import JOURNALS, every_object, fetch, opened, push, stored, write
from support import World

from agentgit.git import packing
from agentgit.store import union
from agentgit.store.snapshot import Snapshot


def test_writers_and_publishers_at_once_lose_nothing(world, repo):
    clones = [repo, world.clone("b"), world.clone("c")]

    def work(n):
        records = write(clones[n % 3], f"Finding {n}")
        push(clones[n % 3])
        return records

    with ThreadPoolExecutor(9) as pool:
        records = set().union(*pool.map(work, range(18)))
    tip = world.origin.git("rev-parse", JOURNALS)
    for clone in clones:
        assert not push(clone)
        assert stored(clone) == records
    assert len(records) == 18 and world.origin.git("rev-parse", JOURNALS) == tip


def test_a_lock_left_by_a_killed_git_is_cleared(repo):
    records = write(repo, "First")
    for ref in (JOURNALS, "refs/agent-sync/origin/journals"):
        os.utime(repo.write(f".git/{ref}.lock", ""), (0, 0))
    records |= write(repo, "Second")
    assert push(repo) == records


def test_colliding_debriefs_are_both_kept(world, repo):
    other = world.clone("other")
    same = ("debrief", "-", "--session", "s1", "--started", "2026-03-01T09:00:00Z")
    first = repo.json(*same, stdin="One")
    assert b".conflicts/" in other.run("git", "agent", *same, stdin="Two").stderr
    fetch(repo)
    paths = {row["summary"]: row["path"] for row in repo.rows("log", "--kind", "debrief")}
    assert paths["One"] == first["path"] and paths["Two"].startswith(".conflicts/")


@pytest.fixture
def sealed(repo, monkeypatch):
    monkeypatch.setattr(union, "SEAL_AT", 3)
    records = write(repo, *"abcdefg")
    push(repo)
    return records


def test_sealing_bounds_the_tip_and_keeps_every_record_once(world, repo, sealed):
    other = world.clone("other", init=False)
    records = sealed | write(other, "a", "h", "i", "j")
    assert len(push(other)) == 3
    tip = Snapshot(opened(world.origin).repo, world.origin.git("rev-parse", JOURNALS))
    assert (len(tip.trees), len(list(tip.files()))) == (4, 10)
    assert len(world.origin.git("ls-tree", "-r", JOURNALS).splitlines()) == 2
    assert fetch(repo) == 3
    assert repo.ids() == records


@pytest.mark.parametrize("seen_before", [False, True])
def test_a_shallow_fetch_cuts_off_no_sealed_record_for_long(world, repo, sealed, seen_before):
    other = world.clone("other", "--depth=1", init=seen_before)
    records = sealed | write(repo, *"hij")
    push(repo)
    other.git("fetch", "--depth=1", "origin", "+refs/agent/*:refs/agent-remotes/origin/*")
    other.ids()
    other.git("gc", "-q", "--prune=now")
    assert not seen_before or sealed <= stored(other)
    fetch(other)
    assert other.ids() == records
    assert push(other) == set()


def test_a_partial_clone_gets_whole_records(world, repo):
    world.origin.git("config", "uploadpack.allowFilter", "true")
    other, records = world.clone("other", "--filter=blob:none"), write(repo, *"abc")
    push(repo)
    other.git("fetch")
    other.ids()
    world.origin.path.rename(world.root / "away")
    assert stored(other) == records


@pytest.mark.parametrize("flag", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_formats_of_repository(world, flag):
    if world.at(".").run("git", "init", "-q", flag, "probe", check=False).returncode:
        # A git that cannot make such a repository must still serve the one that it can.
        flag = "--object-format=sha1"
    (world.root / "other").mkdir()
    other = World(world.root / "other", flag)
    writer = other.start({"a": "a"}, "--no-guard")
    kept, (gone,) = write(writer, "Kept"), write(writer, "swordfish")
    push(writer)
    reader = other.clone("reader", *([flag] if "ref-format" in flag else []))
    writer.git("gc", "-q")
    writer.agent("forget", "--purge", gone)
    kept |= write(reader, "Answer")
    push(reader)
    writer.git("fetch")
    assert writer.ids() == reader.ids() == kept
    assert b"swordfish" not in every_object(writer)
    other.origin.git("fsck", "--strict")


def test_loose_objects_are_packed_unasked_unless_maintenance_is_off(repo, monkeypatch):
    monkeypatch.setattr(packing, "_DUE_AT", 0)
    (repo.path / ".git/objects/17").mkdir(exist_ok=True)
    repo.git("config", "maintenance.auto", "false")
    records = write(repo, "First")
    assert not (repo.path / ".git/agentgit/jobs/pack").exists()
    repo.git("config", "maintenance.auto", "true")
    records |= write(repo, "Second")
    assert (repo.path / ".git/agentgit/jobs/pack").exists()
    for _ in range(600):
        if repo.git("count-objects").startswith("0 "):
            break
        time.sleep(0.1)
    assert repo.git("count-objects").startswith("0 ")
    assert stored(repo) == records
