import os
import sqlite3
import zlib

import pytest
from store_support import JOURNALS, entry, every_object, fetch, opened, push, stored, tamper, write

from agentgit.clients.connect import connect
from agentgit.doctor.examine import examine
from agentgit.index.index import Index


def problems(clone, fix=False):
    return [(f.check, f.severity, f.fixed) for f in examine(opened(clone), fix)]


def loose_record(clone):
    oid = clone.git("rev-parse", f"{JOURNALS}:{entry('Sound')[1]}")
    path = clone.path / ".git/objects" / oid[:2] / oid[2:]
    path.chmod(0o644)
    return path


def edit_index(clone, sql):
    with sqlite3.connect(clone.path / ".git/agentgit/index.sqlite") as db:
        db.execute(sql)


def old_lock(clone):
    os.utime(clone.write(".git/refs/agent-remotes/origin/journals.lock", ""), (0, 0))


def swap_content(clone):
    path = loose_record(clone)
    path.write_bytes(zlib.compress(zlib.decompress(path.read_bytes()).replace(b"Sound", b"Wound")))


def ref_to_a_blob(clone):
    clone.git("update-ref", "refs/agent/debriefs", clone.git("rev-parse", "HEAD:app.py"))


DAMAGE = {
    "renamed remote": ("remote", lambda c: c.git("remote", "rename", "origin", "upstream")),
    "no refspec": ("remote", lambda c: c.git("config", "--unset", "remote.origin.fetch", "agent")),
    "missing blob": ("objects", lambda c: loose_record(c).unlink()),
    "empty blob": ("objects", lambda c: loose_record(c).write_bytes(b"")),
    "altered blob": ("objects", swap_content),
    "dead lock": ("refs", old_lock),
    "ref to a blob": ("refs", ref_to_a_blob),
    "rubbish index": ("index", lambda c: c.write(".git/agentgit/index.sqlite", "x" * 999)),
    "altered index": ("index", lambda c: edit_index(c, "UPDATE entries SET data = x'7b7d'")),
    "short index": ("index", lambda c: edit_index(c, "DELETE FROM entries")),
    "missing hook": ("hooks", lambda c: (c.path / ".git/hooks/pre-push").unlink()),
}


def test_each_damage_is_found_then_mended(repo):
    records = write(repo, "Sound")
    push(repo)
    assert repo.agent("doctor").endswith("all sound")
    for name, (check, damage) in reversed(DAMAGE.items()):
        Index(opened(repo))
        damage(repo)
        assert (check, "error", False) in problems(repo), name
        assert problems(repo, fix=True) == [(check, "error", True)], name
        assert problems(repo) == [], name
    assert repo.ids() == records
    assert repo.git("config", "agent.remote") == "upstream"


def test_the_command_changes_nothing_until_asked(repo):
    hook = repo.path / ".git/hooks/pre-push"
    hook.unlink()
    for flags in ((), ("--fix", "--dry-run")):
        done = repo.run("git", "agent", "doctor", *flags, check=False)
        assert (done.returncode, b"pre-push" in done.stdout, hook.exists()) == (1, True, False)
    assert "read-only" in repo.refused("doctor", "--fix", env={"AGENTGIT_READ_ONLY": "1"})
    assert repo.json("doctor", "--fix")["fixed"] and hook.exists()
    assert not (hook.parent / "pre-commit").exists()


def test_a_blob_that_nobody_has_is_named_as_lost(repo):
    (record,) = write(repo, "Sound")
    loose_record(repo).unlink()
    (repo.path / ".git/agentgit/unpublished/journals").unlink()
    workspace = opened(repo)
    examine(workspace, fix=True)
    assert any(record in told and "could not be saved" in told for told in workspace.warnings)
    assert problems(repo) == []


def test_foreign_rubbish_is_a_warning_that_names_the_file(world, repo):
    write(repo, "Sound")
    push(repo)
    tamper(world.origin, {"notes/odd.json": b"[]"})
    repo.git("fetch")
    found = repo.json("doctor")
    assert found["severity"] == "warning" and "notes/odd.json" in found["problem"]


def test_another_clones_purge_is_finished_here(world, repo):
    kept, (gone,) = write(repo, "Kept"), write(repo, "swordfish")
    push(repo)
    other = world.clone("other")
    repo.agent("forget", gone, "--purge")
    fetch(other)
    assert problems(other, fix=True) == [("purges", "error", True)]
    assert b"swordfish" not in every_object(other)
    assert stored(other) == kept


def test_a_tombstone_cannot_purge_a_blob_that_is_not_its_record(repo):
    draft = repo.git("hash-object", "-w", "--stdin", stdin="a dropped draft")
    write(repo, "Purge", kind="tombstone", links={"forgets": ["0" * 64]}, purge={"blobs": [draft]})
    assert problems(repo, fix=True) == []
    assert repo.git("cat-file", "-p", draft) == "a dropped draft"


@pytest.mark.parametrize(
    "config",
    [
        *("redcat: {}", "redact: {allow: '('}", "a: [b", "hooks: {pre-commit: [{name: x}]}"),
        *("clients: {remnd: false}", "clients: {warn: 3}", "clients: {budget: 5}"),
    ],
)
def test_a_bad_config_is_told_once_and_the_other_checks_run(repo, config):
    repo.write(".agentgit.yaml", config)
    repo.write(".git/agentgit/index.sqlite", "x" * 999)
    assert problems(repo) == [("settings", "error", False), ("index", "error", False)]


def test_work_that_a_killed_hook_set_aside_comes_back(world):
    config = "hooks: {pre-commit: [{name: die, files: ['*.txt'], check: ./die.sh}]}"
    repo = world.start({".agentgit.yaml": config, "a.txt": "one\n"})
    repo.script("die.sh", "kill -9 $PPID")
    repo.write("a.txt", "two\n")
    repo.git("add", "a.txt")
    repo.write("a.txt", "two\nthree\n")
    repo.run("git", "commit", "-m", "Doomed", check=False)
    assert problems(repo, fix=True) == [("set-aside", "error", True)]
    assert repo.read("a.txt") == "two\nthree\n"


def test_a_partly_connected_client_is_connected_again(repo):
    repo.agent("connect", "claude")
    (repo.path / ".mcp.json").unlink()
    assert problems(repo, fix=True) == [("clients", "error", True)]


def test_what_makes_the_clients_hooks_fail_in_silence_is_told(repo):
    connect(opened(repo), ["claude"])
    repo.write("deny.txt", "helm\n")
    repo.agent("permissions", "apply", "read-only", "--deny-file", "deny.txt")
    assert problems(repo) == []
    repo.write("deny.txt", "helm\ndocker\n")
    repo.write(".git/agentgit/hook-failure.json", '{"error": "claude: the disk is full"}')
    assert problems(repo) == [("clients", "warning", False), ("permissions", "warning", False)]
    repo.write(".agentgit/permissions.json", "<<<<<<< HEAD\n")
    assert problems(repo, fix=True)[-1] == ("permissions", "error", False)


def test_a_bad_switch_for_capturing_is_reported(desk):
    desk.write(".agentgit.yaml", "lessons: {capture: sometimes}\n")
    assert ("settings", "error", False) in problems(desk.clone)
