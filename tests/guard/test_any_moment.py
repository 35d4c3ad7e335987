"""Random worktrees, and a run that dies, or finds the disk full, at each of its steps in turn."""

import errno
import itertools
import os
import random
import shutil
import signal
import sys

import pytest

from agentgit.guard.findings import blocks
from agentgit.guard.pre_commit import PreCommitRun
from agentgit.guard.recovery import recover, stashed_files

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

NEEDS_SPACE = ("open", "os.mkdir", "os.symlink")
STEPS = (*NEEDS_SPACE, "os.link", "os.rename", "os.remove", "os.rmdir", "os.posix_spawn")
NAMES = ["f", "a b", "-x", "é", "new\nline"]
KINDS = ["edited", "binary", "mode", "deleted", "link", "folder", "no-parent", "file-parent"]
KINDS += ["linked-parent", "whole", "untracked", "intended"]


def scramble(project, chance, kinds):
    for n, kind in enumerate(kinds):
        name = f"d{n}/{chance.choice(NAMES)}.txt"
        path = project.write(name, project.text(str(chance.random())))
        if kind != "untracked":
            project.git("add", *["-N"] * (kind == "intended"), "--", name)
        if kind in ("edited", "binary"):
            path.write_bytes(b"BAD\r\n" + chance.randbytes(99 * (kind == "binary")))
            path.chmod(chance.choice([0o600, 0o640, 0o755, 0o444]))
        elif kind == "mode":
            path.chmod(0o750)
        elif kind.endswith("parent"):
            shutil.rmtree(path.parent)
            if kind == "file-parent":
                path.parent.write_text("BAD")
            elif kind == "linked-parent":
                path.parent.symlink_to(project.write(f"elsewhere/{path.name}", "other").parent)
        elif kind in ("deleted", "link", "folder"):
            path.unlink()
            if kind == "link":
                path.symlink_to("nowhere")
            elif kind == "folder":
                project.write(f"{name}/inner", "BAD")


def in_child(work, step, fault, far_apart=False):
    """Do `work` in a process that meets `fault` at a step. Returns whether it got that far."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, 1, -signal.SIGKILL)
        return status != 0
    taken = 0

    def watch(event, args):
        nonlocal taken
        if far_apart and event in ("os.rename", "os.link"):
            ends = [".git" in os.fsdecode(path).split("/") for path in args[:2]]
            if ends[0] != ends[1]:
                raise OSError(errno.EXDEV, "Invalid cross-device link")
        if event == "open" and not args[2] & (os.O_WRONLY | os.O_RDWR):
            return
        if event in (STEPS if fault == "kill" else NEEDS_SPACE):
            taken += 1
            if taken > step and fault == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if taken > step:
                raise OSError(errno.ENOSPC, "No space left on device")

    try:
        sys.addaudithook(watch)
        work()
        os._exit(int(taken > step))
    finally:
        os._exit(2)


@pytest.mark.parametrize("seed", range(4))
def test_killed_at_each_step_and_again_while_recovering(project, seed):
    chance, far_apart = random.Random(seed), seed == 3
    kinds = random.Random(0).sample(KINDS, len(KINDS))[seed::4]  # between them, every kind
    scramble(project, chance, ["edited", *kinds])
    project.use_probe("check", isolate="all" if {"untracked", "intended"} & {*kinds} else "matched")
    before, index, workspace = project.snapshot(), project.git("ls-files", "-s"), project.workspace
    assert project.judge() == []
    disturbed = 0
    for step in itertools.count():
        if not in_child(PreCommitRun(workspace).run, step, "kill", far_apart):
            break
        disturbed += project.snapshot() != before
        in_child(lambda: recover(workspace), chance.randrange(12), "kill", far_apart)
        recover(workspace)
        assert project.snapshot() == before, step
        assert stashed_files(workspace) == []
    assert disturbed > 5
    assert (project.snapshot(), project.git("ls-files", "-s")) == (before, index)


def test_a_disk_that_fills_at_each_step_needs_no_recovery(project):
    scramble(project, random.Random(9), ["edited", "link", "no-parent", "file-parent"])
    project.use_probe("check")
    before, workspace = project.snapshot(), project.workspace
    assert not blocks(project.judge())
    for step in itertools.count():
        if not in_child(PreCommitRun(workspace).run, step, "full"):
            break
        assert project.snapshot() == before, step
    assert step > 10


def test_killed_at_each_step_of_a_fix(project):
    ugly, neat = project.text("ugly"), project.text("neat")
    project.stage("a.txt", project.text("staged"), draft := project.text("staged", "draft"))
    project.use_probe("fix", "check")
    workspace = project.workspace
    for step in itertools.count():
        project.stage("b.txt", ugly)
        died = in_child(PreCommitRun(workspace).run, step, "kill")
        recover(workspace)
        assert project.read("a.txt") == draft
        assert project.read("b.txt") in (ugly, neat)
        if not died:
            break
    assert project.git("show", ":b.txt") == neat.strip()
