"""No git command erases an unpublished record, and none is broken by a ref of ours."""

import errno
import os
import shutil

import pytest
from store_support import DEBRIEFS, JOURNALS, every_object, opened, push, stored, tamper, write

from agentgit.doctor.examine import examine
from agentgit.errors import AgentGitError
from agentgit.git import packing
from agentgit.index.index import Index
from agentgit.store import backup
from agentgit.store.manifest import MANIFEST
from agentgit.store.safeguard import safeguard

ERASERS = {
    "forced fetch": ("fetch", "origin", "+refs/agent/*:refs/agent/*"),
    "wide prune": ("fetch", "--prune", "--update-head-ok", "origin", "+refs/*:refs/*"),
    "deletion": ("update-ref", "-d", JOURNALS),
}


def backup_folder(clone):
    return clone.path / ".git/agentgit/unpublished"


def backed_up(clone):
    return b"".join(file.read_bytes() for file in backup_folder(clone).iterdir())


def lose(clone, name):
    oid = clone.git("rev-parse", name)
    (clone.path / ".git/objects" / oid[:2] / oid[2:]).unlink()


def erase(clone, how="wide prune"):
    clone.git(*ERASERS[how])
    clone.git("gc", "-q", "--prune=now")


@pytest.mark.parametrize("how", ERASERS)
def test_erased_records_come_back_and_are_published(repo, how):
    records = write(repo, "Published")
    push(repo)
    Index(opened(repo))  # the refs will be just as the index last saw them
    waiting = write(repo, "Waiting")
    erase(repo, how)
    workspace = opened(repo)
    Index(workspace)
    assert workspace.warnings == [f"restored 1 unpublished record(s) that had gone from {JOURNALS}"]
    assert stored(repo) == records | waiting
    assert push(repo) == waiting
    assert b"Waiting" not in backed_up(repo)


def test_a_debrief_comes_back_beside_one_that_took_its_path(world, repo):
    env = {"AGENTGIT_AGENT": "bot", "AGENTGIT_SESSION": "s1"}
    other = world.clone("other")
    ids = {each.json("debrief", "-", stdin=each.path.name, env=env)["id"] for each in (repo, other)}
    push(other)
    repo.git("fetch", "origin", f"+{DEBRIEFS}:{DEBRIEFS}")
    assert ids <= stored(repo)


@pytest.mark.parametrize("first_act", [lambda c: write(c, "New"), lambda c: Index(opened(c))])
def test_records_that_an_earlier_release_left_get_a_backup(repo, first_act):
    records = write(repo, "Published")
    push(repo)
    records |= write(repo, "Left by an earlier release")
    shutil.rmtree(backup_folder(repo))
    first_act(repo)
    assert b"Published" not in backed_up(repo)
    erase(repo)
    assert records <= stored(repo)


def test_a_line_cut_short_spoils_no_later_record(repo):
    records = write(repo, "Before")
    with (backup_folder(repo) / "journals").open("ab") as file:
        file.write(b'\n["2026/03/01/none/0a1b.json", "{\\"kind')
    records |= write(repo, "After")
    erase(repo, "deletion")
    assert stored(repo) == records


def test_a_write_with_no_room_for_its_backup_is_not_acknowledged(repo, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    records = write(repo, "Before")
    with monkeypatch.context() as patch, pytest.raises(AgentGitError, match="not stored"):
        patch.setattr(backup, "append_durably", full_disk)
        write(repo, "No room")
    assert stored(repo) == records


def test_a_purge_erases_the_backup_and_nothing_brings_it_back(repo):
    repo.git("remote", "remove", "origin")
    repo.git("config", "--unset", "agent.remote")
    kept = write(repo, "Kept")
    (secret,) = write(repo, "swordfish")
    repo.agent("forget", "--purge", secret)
    assert b"swordfish" not in backed_up(repo)
    erase(repo, "deletion")
    assert stored(repo) == kept
    assert b"swordfish" not in every_object(repo)


@pytest.mark.parametrize("lost", ["", "^", "^{tree}", ":2026", "empty file"])
@pytest.mark.parametrize("by_doctor", [True, False])
def test_lost_objects_are_replaced_by_the_doctor_or_the_next_write(world, repo, lost, by_doctor):
    records = write(repo, "Published")
    push(repo)
    records |= write(repo, "Waiting") | write(repo, "Being written")
    if lost == "empty file":
        repo.write(f".git/{JOURNALS}", "")
    else:
        lose(repo, JOURNALS + lost)
    assert next(f.check for f in examine(opened(repo)) if f.is_remaining_error) == "objects"
    if by_doctor:
        assert all(finding.fixed for finding in examine(opened(repo), fix=True))
        repo.git("fsck", "--no-dangling")
    records |= write(repo, "Next")
    push(repo)
    repo.git("pull", "-q")
    assert stored(repo) == stored(world.origin) == records
    assert [f for f in examine(opened(repo)) if f.is_remaining_error] == []


def test_a_lost_tip_with_no_backup_costs_only_its_own_record_and_says_so(repo):
    records = write(repo, "Waiting")
    write(repo, "Being written")
    shutil.rmtree(backup_folder(repo))
    lose(repo, JOURNALS)
    workspace = opened(repo)
    safeguard(workspace)
    assert any("could not be saved" in warning for warning in workspace.warnings)
    assert stored(repo) == records


def test_a_view_of_the_remote_on_a_missing_commit_is_dropped(repo):
    write(repo, "Sound")
    repo.write(".git/refs/agent-remotes/origin/journals", "1a" * 20 + "\n")
    Index(opened(repo))
    repo.git("pull", "-q")


def test_a_mirror_push_deletes_no_records_that_are_not_here(world, repo):
    other = world.clone("other")
    records = write(other, "From a teammate")
    push(other)
    done = repo.run("git", "push", "--mirror", check=False)
    assert done.returncode and b"would delete agent records" in done.stderr
    assert stored(world.origin) == records


def test_a_remote_ref_that_is_no_commit_can_be_deleted(world, repo):
    blob = world.origin.git("hash-object", "-w", "--stdin", stdin="junk")
    world.origin.git("update-ref", JOURNALS, blob)
    repo.git("fetch", "-q")
    repo.git("push", "-q", "origin", f":{JOURNALS}")
    assert world.origin.git("for-each-ref", "refs/agent") == ""


def test_what_publishing_leaves_behind_never_comes_loose_in_gc(repo):
    for n in range(5):
        write(repo, f"Finding {n}")
    tamper(repo, {"mine": b"dropped"}, "refs/heads/dropped", orphan=True)
    users_commit = repo.git("rev-parse", "dropped")
    packing.pack_loose_objects(opened(repo).repo, MANIFEST)
    appended = repo.git("rev-parse", JOURNALS)
    push(repo)
    repo.git("gc", "-q")
    assert int(repo.git("count-objects").split()[0]) <= 1  # the first manifest

    def is_here(oid):
        return not repo.run("git", "cat-file", "-e", oid, check=False).returncode

    repo.git("branch", "-qD", "dropped")
    repo.git("gc", "-q", "--prune=now")
    assert (is_here(users_commit), is_here(appended)) == (False, True)
    for file in (repo.path / ".git/objects/pack").glob("agentgit-*"):
        os.utime(file, (1, 1))
    packing.pack_loose_objects(opened(repo).repo, MANIFEST)
    repo.git("gc", "-q")
    assert not is_here(appended)
    repo.git("fsck", "--strict")
