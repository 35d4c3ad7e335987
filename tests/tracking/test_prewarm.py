"""The busiest files are traced in the background, within bounds, and only where that is welcome."""

import os
import shutil
import time

import pytest
from desk_support import write_journal

from agentgit.cli.main import main
from agentgit.guard.post_pull import fetch_after_pull
from agentgit.status import prewarm_job
from agentgit.store.entries import store_entries
from agentgit.tracking import file_summary, prewarm
from agentgit.tracking.file_trace import CACHE_ENTRIES, cache_name
from agentgit.tracking.place_records import Placer
from agentgit.workspace.workspace import Workspace

STATUS_FILE = f".git/agentgit/jobs/{prewarm.JOB}"
COUNTS = {"busiest.py": 22, "busy.py": 21, "quiet.py": 3, "vendor/kit.py": 23, "dropped.py": 24}


def text(name):
    return "".join(f"setting_{n} = look_up('{name}', number={n})\n" for n in range(30))


@pytest.fixture
def team(world, monkeypatch):
    """The clone that published the records."""
    monkeypatch.setattr(prewarm, "_LARGE_STORE", sum(COUNTS.values()))
    dev = world.start({name: text(name) for name in COUNTS}, "--no-guard")
    workspace = Workspace(str(dev.path))
    for name, count in COUNTS.items():
        first = write_journal(workspace, {"kind": "finding", "summary": "Why", "at": f"{name}:2-5"})
        rest = {"kind": "finding", "anchors": first.fields["anchors"]}
        store_entries(workspace, [rest | {"summary": f"Why {n}"} for n in range(count - 1)])
    dev.git("rm", "-q", "dropped.py")
    dev.commit({".ignored-revisions": f"{dev.git('rev-parse', 'HEAD')}\n"})
    dev.git("push", "-q")
    return dev


def join(world, *flags, name="new"):
    clone = world.clone(name, "-c", "maintenance.auto=true", *flags, init=False)
    assert main(["-C", str(clone.path), "init", "--no-guard"]) == 0
    return finished(clone)


def finished(clone):
    while prewarm.is_tracing(Workspace(str(clone.path))):
        time.sleep(0.02)
    return clone


def traced(clone):
    cache = Workspace(str(clone.path)).cache
    return {n for n in COUNTS for entry in CACHE_ENTRIES if cache.size(cache_name(entry, n))}


def blame_without_placing(clone, monkeypatch, capfd):
    capfd.readouterr()
    with monkeypatch.context() as patch:
        patch.delattr(Placer, "place")
        patch.delattr(file_summary, "_work_out")
        assert main(["-C", str(clone.path), "blame", "--json", "busiest.py"]) == 0
    return capfd.readouterr().out.strip()


def test_after_init_the_first_blame_has_nothing_left_to_work_out(world, team, monkeypatch, capfd):
    clone = join(world, "-c", "blame.ignoreRevsFile=.ignored-revisions", "-c", "core.autocrlf=true")
    assert "in the background" in capfd.readouterr().out
    assert traced(clone) == {"busiest.py", "busy.py"}
    answer = blame_without_placing(clone, monkeypatch, capfd)
    shutil.rmtree(clone.path / ".git/agentgit/cache")
    assert answer == clone.agent("blame", "--json", "busiest.py")
    assert answer.count('"fresh"') == COUNTS["busiest.py"]


def test_a_pull_starts_it_again_but_only_after_a_pause(world, team, monkeypatch, capfd):
    clone = join(world)
    team.commit({"busiest.py": text("busiest.py").replace("number=2)", "number=-2)")})
    team.git("push", "-q")
    clone.git("pull", "-q")
    workspace = Workspace(str(clone.path))
    fetch_after_pull(workspace)
    assert not prewarm.is_tracing(workspace)
    os.utime(clone.path / STATUS_FILE, (0, 0))
    fetch_after_pull(workspace)
    answer = blame_without_placing(finished(clone), monkeypatch, capfd)
    assert answer.count('"stale"') == COUNTS["busiest.py"]


def test_a_session_that_opens_starts_it(team, agent):
    team.git("config", "maintenance.auto", "true")
    agent(team).send("start")
    assert traced(finished(team)) == {"busiest.py", "busy.py"}


def test_it_is_not_started_where_it_is_unwelcome_or_needless(world, team, monkeypatch):
    world.origin.git("config", "uploadpack.allowFilter", "true")
    clones = [
        join(world, "-c", "maintenance.auto=false", name="forbidden"),
        join(world, "--filter=blob:none", name="partial"),
    ]
    monkeypatch.setattr(prewarm, "_LARGE_STORE", prewarm._LARGE_STORE + 1)
    for clone in [*clones, join(world, name="small")]:
        assert not (clone.path / STATUS_FILE).exists()


def test_it_stops_at_each_limit(team, monkeypatch):
    def traced_within(limit, value):
        with monkeypatch.context() as patch:
            patch.setattr(prewarm_job, limit, value)
            prewarm_job.trace_busiest_files(Workspace(str(team.path)), lambda: True)
        return traced(team)

    assert not traced_within("_MAX_SECONDS", -1)
    assert traced_within("_MAX_FILES", 1) == {"busiest.py"}
    assert traced_within("_MAX_BYTES", 100) == {"busiest.py"}
    assert traced_within("_MIN_RECORDS", 3) == {"busiest.py", "busy.py", "quiet.py"}


def test_a_purge_meanwhile_stops_it_and_leaves_no_quotation(team, monkeypatch):
    workspace, work_out = Workspace(str(team.path)), file_summary._work_out
    status_file = team.write(STATUS_FILE, "")

    def interrupted(*arguments):
        summary = work_out(*arguments)
        workspace.drop_derived()
        return summary

    monkeypatch.setattr(file_summary, "_work_out", interrupted)
    prewarm_job.trace_busiest_files(workspace, status_file.exists)
    assert not status_file.exists()
    assert not traced(team)
