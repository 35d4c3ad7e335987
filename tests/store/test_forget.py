import pytest
from store_support import (
    DEBRIEFS,
    JOURNALS,
    entry,
    every_object,
    fetch,
    opened,
    push,
    reachable,
    stored,
    write,
)

from agentgit.store import union
from agentgit.store.append import append
from agentgit.store.snapshot import Snapshot

SLIP = "the launch code is swordfish"
WORD = b"swordfish"


def private_bytes(clone):
    files = (clone.path / ".git").glob("**/agentgit/**/*")
    return b"".join(path.read_bytes() for path in files if path.is_file())


def test_a_forgotten_record_is_hidden_in_every_clone(world, repo):
    kept, (gone,) = write(repo, "Kept"), write(repo, SLIP)
    push(repo)
    other = world.clone("other")
    assert repo.json("forget", gone[:8], "--dry-run")["ids"] == [gone]
    assert gone in repo.ids()
    assert repo.json("forget", gone[:8], "--reason", "A slip")["tombstone"]
    assert repo.json("forget", gone)["tombstone"] is None
    push(repo)
    other.git("fetch")
    assert repo.ids() == other.ids() == kept


def test_a_record_forgotten_before_a_push_never_leaves(world, repo):
    (gone,) = write(repo, SLIP)
    repo.agent("forget", gone)
    assert gone not in push(repo)
    assert push(repo) == set()
    assert b"held or forgotten" in repo.run("git", "push", "--mirror", check=False).stderr
    assert WORD not in every_object(world.origin)


@pytest.mark.parametrize("packed", [False, True])
def test_a_purge_leaves_no_bytes_and_takes_nothing_else(world, repo, packed):
    repo.git("config", "core.logAllRefUpdates", "always")
    kept = write(repo, "Before")
    push(repo)
    before = world.origin.git("rev-parse", JOURNALS)
    gone = repo.journal(SLIP, "--at", "app.py:1-2")
    push(repo)
    kept |= write(repo, "After")
    push(repo)
    unsent = write(repo, "Not yet sent")
    repo.git("fetch")
    repo.agent("blame", "app.py")
    draft = repo.git("hash-object", "-w", "--stdin", stdin="a draft that nothing names")
    if packed:
        repo.git("repack", "-adk", "--write-midx")
    assert WORD in private_bytes(repo)
    result = repo.json("forget", gone, "--purge")
    assert result["purged"] and result["remote"] == "origin"
    assert any("other clones" in place for place in result["unreached"])
    assert WORD not in every_object(repo) + private_bytes(repo) + reachable(world.origin)
    assert stored(world.origin) == kept
    assert repo.ids() == kept | unsent
    assert repo.git("cat-file", "-t", draft) == "blob"
    world.origin.git("merge-base", "--is-ancestor", before, JOURNALS)
    repo.git("fsck", "--strict")
    repo.git("gc", "-q")
    assert repo.json("forget", gone[:10], "--purge")["tombstone"] is None


def test_a_clone_that_still_holds_it_does_not_bring_it_back(world, repo):
    (gone,) = write(repo, SLIP)
    debrief = repo.json("debrief", "-", stdin=SLIP)["id"]
    stale = world.clone("stale")
    stale.git("fetch")
    stale.agent("log")
    repo.agent("forget", gone, debrief, "--purge")
    own = write(stale, "Written meanwhile") | {stale.json("debrief", "-", stdin="Other")["id"]}
    stale.commit({"a": "a"})
    stale.git("push")
    assert own <= stored(world.origin)
    assert WORD not in reachable(world.origin) + reachable(stale)
    assert stale.ids() == own
    assert WORD not in private_bytes(stale)


def test_a_stale_mirror_push_is_stopped(world, repo):
    (gone,) = write(repo, SLIP)
    push(repo)
    stale = world.clone("stale")
    repo.agent("forget", gone, "--purge")
    assert b"git agent sync" in stale.run("git", "push", "--mirror", check=False).stderr
    assert WORD not in reachable(world.origin)


def test_a_remote_restored_from_before_the_purge_does_not_revive_it_here(world, repo):
    (gone,) = write(repo, SLIP)
    push(repo)
    other, old = world.clone("other"), world.origin.git("rev-parse", JOURNALS)
    repo.agent("forget", gone, "--purge")
    world.origin.git("update-ref", JOURNALS, old)
    news = write(other, "News")
    push(other)
    fetch(repo)
    assert stored(repo) == news
    repo.agent("forget", gone, "--purge")
    assert WORD not in reachable(world.origin) + every_object(repo)


def test_neither_an_import_nor_the_same_debrief_stores_it_again(repo):
    gone, path, data = entry(SLIP)
    write(repo, SLIP)
    debrief = repo.json("debrief", "-", stdin=SLIP)["id"]
    repo.agent("forget", gone, debrief, "--purge")
    assert append(opened(repo), "journals", {path: data}, "Import") == [path]
    again = ("git", "agent", "debrief", "-", "--session", "another")
    assert b"purged" in repo.run(*again, stdin=SLIP, check=False).stderr
    assert WORD not in every_object(repo)


@pytest.mark.parametrize("obstacle", ["offline", "no forced pushes", "publish is false"])
def test_a_purge_that_cannot_finish_says_so_and_can_be_run_again(world, repo, obstacle):
    kept, (gone,) = write(repo, "Kept"), write(repo, SLIP)
    push(repo)
    if obstacle == "offline":
        world.origin.path.rename(world.root / "away")
    elif obstacle == "no forced pushes":
        world.origin.script("hooks/update", 'git merge-base --is-ancestor "$2" "$3"')
    else:
        repo.git("config", "agent.publish", "false")
    assert "partial" in repo.refused("forget", gone, "--purge")
    assert WORD not in every_object(repo)
    if obstacle == "offline":
        (world.root / "away").rename(world.origin.path)
    (world.origin.path / "hooks/update").unlink(missing_ok=True)
    repo.git("config", "agent.publish", "true")
    repo.git("fetch")
    assert stored(repo) == kept
    repo.agent("forget", gone, "--purge")
    assert WORD not in every_object(repo) + reachable(world.origin)
    assert stored(world.origin) == kept


def test_a_purge_reaches_into_a_sealed_tree(world, repo, monkeypatch):
    monkeypatch.setattr(union, "SEAL_AT", 2)
    (gone,) = write(repo, SLIP)
    push(repo)
    kept = write(repo, *"abcdef")
    push(repo)
    repo.agent("forget", gone, "--purge")
    tip = Snapshot(opened(world.origin).repo, world.origin.git("rev-parse", JOURNALS))
    assert (len(tip.trees), tip.epoch, tip.sealed_outside_history()) == (4, 1, [])
    assert WORD not in reachable(world.origin)
    assert world.clone("fresh").ids() == kept


def test_a_purge_spares_the_same_bytes_on_the_users_branch(repo):
    made = repo.json("debrief", "-", stdin=SLIP)
    repo.commit({"copy.md": repo.run("git", "show", f"{DEBRIEFS}:{made['path']}").stdout})
    assert "copy.md" in repo.refused("forget", made["id"], "--purge")
    assert SLIP in repo.git("show", "HEAD:copy.md")


def test_a_purge_clears_records_kept_as_branches(world, repo):
    repo.git("config", "agent.branches", "true")
    repo.agent("init", "--no-guard")
    (gone,) = write(repo, SLIP)
    push(repo)
    repo.git("fetch")
    repo.agent("forget", gone, "--purge")
    assert WORD not in every_object(repo) + reachable(world.origin)


def test_what_cannot_be_forgotten(repo):
    (record,) = write(repo, "Sound")
    assert "no record" in repo.refused("forget", record, "0123456789")
    assert "too short" in repo.refused("forget", record[:2])
    assert "read-only" in repo.refused("forget", record, env={"AGENTGIT_READ_ONLY": "1"})
    assert repo.ids() == {record}
    assert "tombstone" in repo.refused("forget", repo.json("forget", record)["tombstone"])
