"""log and show, the first query after a fetch or a clone, the rebuild, and bytes on disk."""

import json
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from bench.lab import PYTHON, Job, Lab

_INDEX = ".git/agentgit/index.sqlite"
_LOG = ["git", "agent", "log", "-n", "20"]
_WRITE_100 = """
from agentgit.workspace.workspace import Workspace
from agentgit.store.entries import store_entries
store_entries(Workspace(), [{"kind": "finding", "summary": f"News {n}"} for n in range(100)])
"""


def run(lab: Lab) -> None:
    for size in lab.sizes:
        print(f"{size:,} records")
        work = lab.store(size)
        _queries(lab, work)
        _after_fetch(lab, work)
        _rebuild(lab, work, size)
        _first_question(lab, work)


def _queries(lab: Lab, work: Path) -> None:
    jobs = {"  python -c pass": Job(PYTHON, work)}
    jobs["  log -n 20"] = Job(_LOG, work)
    for label, kind in (("show, no anchor", "plan"), ("show, with freshness", "decision")):
        record = json.loads(lab.git(work, "agent", "log", "-n1", "--kind", kind, "--json"))["id"]
        jobs[f"  {label}"] = Job(["git", "agent", "show", record[:10]], work)
    lab.compare(jobs)


def _after_fetch(lab: Lab, work: Path) -> None:
    def publish_and_fetch() -> None:
        subprocess.run([sys.executable, "-c", _WRITE_100], cwd=writer, env=lab.env, check=True)
        lab.git(writer, "agent", "push")
        lab.git(work, "fetch", "-q")

    writer = work.parent / "writer"
    if not writer.exists():
        lab.git(work.parent, "clone", "-q", "--shared", "origin", "writer")
        lab.git(writer, "config", "maintenance.auto", "false")  # it asks nothing, so needs no index
        lab.git(writer, "agent", "init", "--no-guard")
    jobs = {"  log, warm": Job(_LOG, work)}
    jobs["  log, first after fetching 100"] = Job(_LOG, work, prepare=publish_and_fetch)
    lab.compare(jobs, rounds=7)


def _rebuild(lab: Lab, work: Path, size: int) -> None:
    index = work / _INDEX
    in_foreground = ["git", "-c", "maintenance.auto=false", "agent", "log", "-n1"]
    ms, peak = lab.time(Job(in_foreground, work, prepare=index.unlink))
    print(f"  rebuild: {ms / 1000:.1f} s, {size * 1000 / ms:,.0f} records a second, {peak:.0f} MB")
    origin = work.parent / "origin"
    packed = int(lab.git(origin, "rev-list", "--objects", "--disk-usage", "refs/agent/journals"))
    with closing(sqlite3.connect(index)) as db:
        (raw,) = db.execute("SELECT sum(length(data)) FROM entries").fetchone()
    sizes = {"packed": packed, "as raw JSON": raw, "index": index.stat().st_size}
    print("  on disk: " + ", ".join(f"{name} {n / 1e6:,.1f} MB" for name, n in sizes.items()))


def _first_question(lab: Lab, work: Path) -> None:
    """With no index, as in a new clone. Of a large store, the newest records answer meanwhile."""
    recent = json.loads(lab.git(work, "agent", "log", "-n1", "--json"))["summary"]
    search = ["git", "agent", "search", "--mode", "lexical", f"-e={recent}"]
    lab.settle(work)  # a job at work would make a new index file, and the question wait for it
    # A question starts no build soon after the last one, in case that one died.
    (work / ".git/agentgit/jobs/index").unlink(missing_ok=True)
    started = time.perf_counter()
    first, _ = lab.time(Job(_LOG, work, prepare=(work / _INDEX).unlink))
    second, _ = lab.time(Job(search, work))
    lab.time(Job([*search, "--json"], work))  # waits for the whole index and its words
    whole = time.perf_counter() - started
    print(f"  no index: log {first:.0f} ms, a search for recent work {second:.0f} ms")
    print(f"  the whole index and its words: {whole:.1f} s")
    lab.settle(work)
