import os
import signal
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from agentgit.guard.recovery import recover, recover_if_idle, stashed_files
from agentgit.system import locks


@pytest.fixture
def drafted(project):
    """`a.txt` is partly staged, and its draft would fail the check."""
    project.use_probe("check")
    project.install()
    project.stage("a.txt", project.text("staged"), project.text("staged", "BAD draft"))
    return project


def kill_in_mid_check(project, how=signal.SIGKILL):
    commit = project.held_commit()
    os.killpg(commit.pid, how)
    said = commit.communicate(timeout=60)[0].decode()
    (project.home / "hold").unlink()
    return said


def test_the_staged_version_is_judged_and_committed(drafted):
    before, inode = drafted.snapshot(), (drafted.path / "a.txt").stat().st_ino
    assert drafted.attempt() == (True, "")
    assert drafted.git("show", "HEAD:a.txt") == drafted.text("staged").strip()
    assert (drafted.snapshot(), (drafted.path / "a.txt").stat().st_ino) == (before, inode)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_puts_everything_back_at_once(drafted, how):
    before = drafted.snapshot()
    assert f"stopped by {how.name}" in kill_in_mid_check(drafted, how)
    assert drafted.snapshot() == before


def test_recover_lists_and_then_restores(drafted):
    before = drafted.snapshot()
    kill_in_mid_check(drafted)
    row = drafted.json("recover", "--dry-run")
    assert (row["state"], row["path"]) == ("aside", "a.txt")
    assert "BAD draft" in Path(row["copy"]).read_text()
    assert "can still be put back" in drafted.refused("recover", "--drop", row["id"])
    assert "read-only" in drafted.refused("recover", env={"AGENTGIT_READ_ONLY": "1"})
    assert drafted.json("recover")["state"] == "restored"
    assert drafted.snapshot() == before


def test_recovery_merges_with_newer_work(drafted):
    kill_in_mid_check(drafted)
    drafted.write("a.txt", drafted.text("newer"))
    recover(drafted.workspace)
    assert drafted.read("a.txt") == drafted.text("newer", "BAD draft")
    assert stashed_files(drafted.workspace) == []


def test_recovery_keeps_both_when_they_conflict(drafted):
    kill_in_mid_check(drafted)
    drafted.write("a.txt", drafted.text("staged", "newer"))
    done = drafted.run("git", "agent", "recover", check=False)
    (row,) = stashed_files(drafted.workspace)
    assert done.returncode == 1 and row.copy in done.stdout.decode()
    assert Path(row.copy).read_text() == drafted.text("staged", "BAD draft")
    assert drafted.read("a.txt") == drafted.text("staged", "newer")
    drafted.agent("recover", "--drop", row.id)
    assert stashed_files(drafted.workspace) == []


def test_commit_all_after_a_kill_does_not_leave_the_draft_out(drafted):
    kill_in_mid_check(drafted)
    went, said = drafted.attempt("-a")
    assert not went and "commit again" in said
    assert "BAD draft" in drafted.read("a.txt")


def test_a_commit_that_skips_the_checks_still_recovers(drafted):
    kill_in_mid_check(drafted)
    assert drafted.attempt("--no-verify")[0]
    assert "BAD draft" in drafted.read("a.txt")


def test_a_second_run_in_the_worktree_waits_its_turn(drafted, monkeypatch):
    before, first, seen_while_waiting = drafted.snapshot(), drafted.held_commit(), []

    def wait(_):
        seen_while_waiting.append(drafted.read("a.txt"))
        drafted.release(first)

    assert recover_if_idle(drafted.workspace) == []
    monkeypatch.setattr(locks, "time", SimpleNamespace(monotonic=time.monotonic, sleep=wait))
    assert drafted.judge() == []
    assert seen_while_waiting == [drafted.text("staged")]  # a live run's stash is not "recovered"
    assert (first.returncode, drafted.snapshot()) == (0, before)
    assert "BAD" not in drafted.git("show", "HEAD:a.txt")


def test_a_save_while_the_fixer_runs_is_kept_and_not_committed(project):
    project.use_probe("fix")
    project.install()
    project.stage("a.txt", project.text("ugly"))
    commit = project.held_commit()
    project.write("a.txt", project.text("ugly", "newer"))
    assert "changed while the fixers ran" in project.release(commit)
    assert project.read("a.txt") == project.text("neat", "newer")
    assert commit.returncode and "newer" not in project.git("show", ":a.txt")


def test_a_save_between_two_fixers_is_not_staged(project):
    saving = {"files": "a.txt", "fix": "sh -c 'echo newer >>b.txt' sh {files}"}
    project.configure(saving, {"name": "later", "files": "b.txt", "fix": project.probe("fix")})
    project.stage("a.txt", "fine\n")
    project.stage("b.txt", "ugly\n")
    assert project.verdicts() == [("ERROR", "later")]
    assert (project.git("show", ":b.txt"), project.read("b.txt")) == ("ugly", "ugly\nnewer\n")


def test_a_fixer_that_reaches_a_partly_staged_file_does_not_touch_the_draft(project):
    reaching = project.probe("fix").replace("{files}", "a.txt {files}")
    project.use_probe("check", fix=reaching)
    project.stage("a.txt", "ugly\n", "draft\n")
    project.stage("b.txt", "ugly\n")
    assert project.verdicts() == [("FIXED", "probe"), ("ERROR", "probe")]
    assert (project.read("a.txt"), stashed_files(project.workspace)) == ("draft\n", [])


def test_a_fixer_that_wrecks_a_file_and_fails_loses_nothing(project):
    project.configure({"fix": "sh -c 'echo junk >$1; exit 3' sh {files}"})
    project.install()
    project.write("a.txt", "only here\n")
    went, said = project.attempt("-a")
    assert not went and "exit 3" in said
    assert project.read("a.txt") == "only here\n"
    assert stashed_files(project.workspace) == []


@pytest.mark.parametrize("flags", [("-a",), ("--", "b.txt"), ("--amend", "-a")])
def test_a_fix_reaches_the_commit_and_the_real_index(project, flags):
    project.use_probe("fix", "check")
    project.install()
    project.write("b.txt", project.text("ugly"))
    assert project.attempt(*flags) == (True, "[FIXED] probe: b.txt, staged again\n")
    assert project.git("show", "HEAD:b.txt") == project.text("neat").strip()
    project.git("diff-index", "--quiet", "HEAD")


def test_filters_apply_to_what_the_check_sees_and_not_to_the_draft(project):
    project.write(".gitattributes", "*.txt filter=case eol=crlf\n")
    project.git("config", "filter.case.clean", "tr x X")
    project.git("config", "filter.case.smudge", "tr X x")
    project.use_probe("fix", "check")
    project.stage("a.txt", "x\r\n", "x\nX BAD\r\n")
    project.stage("b.txt", "x ugly\r\n")
    assert project.verdicts() == [("FIXED", "probe")]
    assert project.read("../seen").endswith("x\r\nx neat\r\n")
    assert project.read("a.txt") == "x\nX BAD\r\n"
    assert project.run("git", "show", ":b.txt").stdout == b"X neat\n"


def test_a_staged_file_outside_a_sparse_checkout(project):
    project.use_probe("check")
    project.stage("far/c.txt", "BAD\n")
    project.git("sparse-checkout", "set", "--sparse-index", "near")
    before = project.snapshot()
    assert not (project.path / "far").exists()
    assert project.verdicts() == [("ERROR", "probe")]
    assert (project.read("../seen"), project.snapshot()) == ("BAD\n", before)


def test_a_draft_hidden_by_assume_unchanged_is_not_staged(project):
    project.use_probe("fix", "check")
    project.stage("a.txt", "fine\n", "ugly draft\n")
    project.git("update-index", "--assume-unchanged", "a.txt")
    assert project.judge() == []
    assert (project.git("show", ":a.txt"), project.read("a.txt")) == ("fine", "ugly draft\n")


@pytest.mark.parametrize(("isolate", "verdicts"), [("matched", [("ERROR", "sh")]), ("all", [])])
def test_isolate_all_hides_every_unstaged_change(project, isolate, verdicts):
    project.configure({"check": "sh -c '! grep BAD *.txt'", "isolate": isolate})
    project.stage("a.txt", "fine\n")
    project.write("b.txt", "BAD\n")
    project.write("untracked.txt", "BAD\n")
    before = project.snapshot()
    assert (project.verdicts(), project.snapshot()) == (verdicts, before)


def test_a_commit_in_mid_rebase(project):
    project.use_probe("check")
    project.commit({"b.txt": "two\n"})
    project.install()
    project.git("-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "-qi", "HEAD^")
    project.stage("a.txt", "BAD\n", "draft\n")
    assert not project.attempt("--amend")[0]
    project.stage("a.txt", "fine\n", "BAD draft\n")
    assert project.attempt("--amend")[0]
    assert project.read("a.txt") == "BAD draft\n"
