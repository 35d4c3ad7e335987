"""How CPU time grows with a chain of links, a regenerated data file and a commit's files.

Each command runs once at each size. A question starts with the index built and nothing cached.
"""

import random
import resource
import shutil
from collections.abc import Callable
from pathlib import Path

from agentgit.model.encoding import encode, from_fields, journal_path
from agentgit.model.record import Json
from agentgit.model.times import stamp
from bench.lab import AGENT, Job, Lab

Seconds = dict[str, float]  # of CPU, by command

_DISTINCT_LINES = 4  # with many more, the larger change would be too large to be credited
_FIRST_TIME = 1_700_000_000


def run(lab: Lab) -> None:
    _compare(lab, _chain, "links", (3, 30) if lab.short else (1_000, 10_000), target=12)
    _compare(lab, _data_file, "lines", (30, 300) if lab.short else (2_000, 20_000), target=12)
    _compare(lab, _wide_commit, "files", (1, 5) if lab.short else (10, 1_000), target=20)


def _compare(
    lab: Lab, measure: Callable[[Lab, int], Seconds], unit: str, sizes: tuple[int, int], target: int
) -> None:
    small, large = (measure(lab, size) for size in sizes)
    print(f"\n{unit:28} {sizes[0]:12,} {sizes[1]:12,}  target {target}x")
    for name, seconds in small.items():
        ratio = large[name] / seconds
        print(f"  {name:26} {seconds:10.2f} s {large[name]:10.2f} s {ratio:7.1f}x", flush=True)


def _chain(lab: Lab, links: int) -> Seconds:
    """Decisions, of which each supersedes the one before."""
    work = _project(lab, f"chain-{links}")
    shared: Json = {"v": 1, "kind": "decision", "agent": "bench", "session": "s1", "run": "r1"}
    shared |= {"branch": "main", "head": lab.git(work, "rev-parse", "HEAD")}
    script = [b"commit refs/agent/journals\ncommitter B <bench@example.com> 1 +0000\ndata 0\n"]
    link: Json = {}
    for number in range(links + 1):
        own = {"summary": f"Retry {number} times", "time": stamp(_FIRST_TIME + number)}
        record = from_fields(shared | own | link)
        path, data = journal_path(record).encode(), encode(record.fields)
        script.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path, len(data), data))
        link = {"links": {"supersedes": [record.id]}}
    lab.git(work, "fast-import", "--quiet", stdin=b"".join(script))
    lab.git(work, "agent", "search", "nothing")  # builds the table of words
    return _ask(lab, work, "render decisions", f"show {record.id}", "search retry")


def _data_file(lab: Lab, lines: int) -> Seconds:
    """A file of few distinct lines, which an agent generates anew."""
    work = _project(lab, f"data-{lines}")
    chance = random.Random(1)
    for env in ({}, AGENT):
        rows = (f"value,{chance.randrange(_DISTINCT_LINES)}\n" for _ in range(lines))
        (work / "data.csv").write_text("".join(rows))
        seconds = _commit(lab, work, env)
    seconds += _cpu_seconds(lab, Job(["git", "agent", "log", "-n1"], work))  # stores its record
    git_blame = _cpu_seconds(lab, Job(["git", "blame", "data.csv"], work))
    return {"commit": seconds, "git blame": git_blame} | _ask(lab, work, "blame data.csv")


def _wide_commit(lab: Lab, files: int) -> Seconds:
    """An agent's commit that adds a function, and the same long line, to each of many files."""
    work = _project(lab, f"wide-{files}")
    for name, env in (("first", {}), ("second", AGENT)):
        for number in range(files):
            with (work / f"module_{number}.py").open("a") as file:
                file.write(f"def {name}_{number}(amount):\n    return {name}(amount, {number})\n")
                file.write(f"# The {name} rule is that of the standard on fees, in its part two.\n")
        if env:
            lab.git(work, "agent", "journal", "finding", "Fees", "--at", "module_0.py:4-5", **env)
        _commit(lab, work, env)
    return _ask(lab, work, "show HEAD", "digest HEAD~..HEAD", "blame --stat .")


def _project(lab: Lab, name: str) -> Path:
    work = lab.scratch / f"growth-{name}"
    lab.git(lab.scratch, "init", "-q", "-b", "main", work)
    lab.git(work, "config", "maintenance.auto", "false")
    lab.git(work, "commit", "-q", "--allow-empty", "-m", "Start")
    lab.git(work, "agent", "init")
    return work


def _commit(lab: Lab, work: Path, env: dict[str, str]) -> float:
    lab.git(work, "add", ".")
    return _cpu_seconds(lab, Job(["git", "commit", "-qm", "Generate the files"], work, env))


def _ask(lab: Lab, work: Path, *commands: str) -> Seconds:
    lab.git(work, "agent", "log", "-n1")
    seconds = {}
    for command in commands:
        lab.settle(work)
        shutil.rmtree(work / ".git/agentgit/cache", ignore_errors=True)
        words = command.split()
        seconds[words[0]] = _cpu_seconds(lab, Job(["git", "agent", *words], work))
    return seconds


def _cpu_seconds(lab: Lab, job: Job) -> float:
    """Of the process, and of all those that it waited for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    lab.time(job)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
