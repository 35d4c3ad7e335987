"""Blame of the most edited source files, and of a very long one, beside `git blame`."""

import json
import shutil
import time
from collections import Counter
from pathlib import Path

from bench.lab import AGENT, Job, Lab, print_target

_SOURCES = (".py", ".c", ".go", ".rs", ".js", ".ts")
_CACHE = ".git/agentgit/cache"
_JOB_STATUS = ".git/agentgit/jobs/prewarm"
_LONG_FILE_LINES = 500_000


def most_edited(lab: Lab, work: Path, count: int) -> list[str]:
    present = set(lab.git(work, "ls-files").split("\n"))
    edits = Counter(lab.git(work, "log", "--format=", "--name-only").split("\n"))
    ranked = (path for path, _ in edits.most_common() if path in present)
    return [path for path in ranked if path.endswith(_SOURCES)][:count]


def run(lab: Lab) -> None:
    for work in lab.stores():
        prepared = _as_init_leaves_it(lab, work)
        for path in most_edited(lab, work, 1 if lab.short else 3):
            listed = len(json.loads(lab.git(work, "agent", "blame", "--json", path))["records"])
            print(f"{path}: {listed:,} records")
            _compare(lab, work, path, prepared, rounds=5 if listed < 10_000 else 1)
        shutil.rmtree(prepared)
    _long_file(lab, 500 if lab.short else _LONG_FILE_LINES)


def _as_init_leaves_it(lab: Lab, work: Path) -> Path:
    """A copy of what the background job prepares in a clone where nobody has asked anything."""
    cache = work / _CACHE
    shutil.rmtree(cache, ignore_errors=True)
    (work / _JOB_STATUS).unlink(missing_ok=True)
    cache.mkdir()
    started = time.perf_counter()
    lab.git(work, "agent", "init", "--no-guard")
    lab.settle(work)
    seconds = time.perf_counter() - started
    files = len(list(cache.glob("summary-*")))
    size = sum(entry.stat().st_size for entry in cache.iterdir())
    print(f"init prepared {files} files in {seconds:.0f} s, {size / 1e6:.0f} MB")
    return shutil.copytree(cache, lab.scratch / "prepared")


def _compare(lab: Lab, work: Path, path: str, prepared: Path, rounds: int) -> None:
    def restore() -> None:
        lab.git(work, "switch", "-q", "--discard-changes", "main")

    def forget() -> None:
        for entry in (work / _CACHE).iterdir():
            if not entry.name.startswith("config"):
                entry.unlink()

    def as_after_init() -> None:
        forget()
        shutil.copytree(prepared, work / _CACHE, dirs_exist_ok=True)

    def edit() -> None:
        lines = (work / path).read_bytes().split(b"\n")
        lines.insert(len(lines) // 2, b"    remaining = count_what_remains()")
        (work / path).write_bytes(b"\n".join(lines))

    def commit() -> None:
        lab.git(work, "switch", "-q", "--detach")
        lab.git(work, "commit", "-qam", "Count what remains")

    ours = ["git", "agent", "blame", path]
    jobs = {
        "  git blame": Job(["git", "blame", path], work, prepare=restore),
        "  first time, with nothing prepared": Job(ours, work, prepare=forget),
        "  first time, after init": Job(ours, work, prepare=as_after_init),
        "  again": Job(ours, work),
        "  after an edit": Job(ours, work, prepare=edit),
        "  after its commit": Job(ours, work, prepare=commit),
    }
    try:
        git, unprepared, _, _, edited, _ = (f.ms for f in lab.compare(jobs, rounds).values())
    finally:
        restore()
    print_target("with nothing prepared", unprepared, 3 * git + 300)
    print_target("after an edit", edited, 1.5 * git + 100)


def _long_file(lab: Lab, count: int) -> None:
    """A generated table, in which an agent has then changed and explained a few rows."""
    work = lab.scratch / "long-file"
    lab.git(lab.scratch, "init", "-q", "-b", "main", work)
    lab.git(work, "config", "maintenance.auto", "false")

    def commit(changed: range, **env: str) -> None:
        with (work / "rates.py").open("w") as file:
            file.writelines(f"RATE_{n} = {n * (7 if n in changed else 3)}\n" for n in range(count))
        lab.git(work, "add", ".")
        lab.git(work, "commit", "-qm", "Set the rates", **env)

    def forget() -> None:
        shutil.rmtree(work / _CACHE, ignore_errors=True)

    commit(range(0))
    lab.git(work, "agent", "init")
    commit(range(100, 110), **AGENT)
    lab.git(work, "agent", "journal", "finding", "Rates rose", "--at", "rates.py:101-110", **AGENT)
    print(f"A file of {count:,} lines")
    jobs = {
        "  git blame": Job(["git", "blame", "rates.py"], work),
        "  first time": Job(["git", "agent", "blame", "rates.py"], work, prepare=forget),
    }
    git, ours = lab.compare(jobs, rounds=1).values()
    print_target("time", ours.ms, git.ms + 5000)
    print_target("memory", ours.peak_mb, 300, "MB")
