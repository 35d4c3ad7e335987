"""What the benchmarks share: a clean environment, filled stores, and interleaved timing."""

import fcntl
import os
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

AGENT = {"AGENTGIT_AGENT": "bench", "AGENTGIT_SESSION": "s1"}
PYTHON = [sys.executable, "-c", "pass"]


def find_project(project: str, kept: Path, every_ref: bool = False) -> Path | None:
    """The project's folder, or None if it is not here and cannot be cloned."""
    if os.path.isdir(project):
        return Path(os.path.abspath(project))
    clone = kept / "projects" / project.rstrip("/").rpartition("/")[2].removesuffix(".git")
    scope = ["--mirror"] if every_ref else ["--bare", "--single-branch", "--no-tags"]
    command = ["git", "clone", *scope, "--", project, str(clone)]
    env = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    return clone if clone.is_dir() or not subprocess.run(command, env=env).returncode else None


def print_target(name: str, figure: float, most: float, unit: str = "ms") -> None:
    verdict = "met" if figure <= most else "MISSED"
    print(f"  Target, {name}: {figure:,.0f} {unit}, of at most {most:,.0f}: {verdict}", flush=True)


@dataclass
class Job:
    """A whole process to time. `prepare` runs before each round, off the clock."""

    argv: Sequence[str]
    cwd: Path
    env: dict[str, str] = field(default_factory=dict)
    stdin: bytes = b""
    prepare: Callable[[], object] | None = None


@dataclass
class Figure:
    ms: float  # the median
    peak_mb: float  # of the largest process in the job


@dataclass
class Lab:
    scratch: Path
    kept: Path
    source: Path | None  # a real project; without one, history is generated
    sizes: list[int]
    short: bool

    @property
    def env(self) -> dict[str, str]:
        who = {"NAME": "Bench", "EMAIL": "bench@example.com"}
        roles = ("AUTHOR", "COMMITTER")
        return {
            "PATH": os.environ["PATH"],
            "HOME": str(self.scratch),
            "LC_ALL": "C.UTF-8",
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        } | {f"GIT_{role}_{part}": value for role in roles for part, value in who.items()}

    def git(self, cwd: Path, *args: object, stdin: bytes = b"", **env: str) -> str:
        argv = ["git", *map(str, args)]
        done = subprocess.run(argv, cwd=cwd, env=self.env | env, input=stdin, capture_output=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(argv)} failed: {done.stderr.decode()}")
        return done.stdout.decode(errors="replace").strip()

    def store(self, size: int, recent: bool = False) -> Path:
        """A checkout, set up and indexed, whose `origin` shares its `size` records.

        They were written all through its history, on what each commit changed; if `recent`, on
        today's files, evenly.
        """
        from bench.stores import build

        return build(self, size, recent)

    def stores(self) -> Iterator[Path]:
        """A store of each size, and then a recent one of the largest. Each is announced."""
        for size, recent in [*((size, False) for size in self.sizes), (max(self.sizes), True)]:
            print(f"{size:,} records, {'recent' if recent else 'of all ages'}", flush=True)
            yield self.store(size, recent)

    def clone_with_every_ref(self, url: str) -> Path | None:
        """A scratch clone of a real project, with no files checked out. A short run has none."""
        source = None if self.short else find_project(url, self.kept, every_ref=True)
        if not source:
            print(f"Not timed, since it needs a clone of {url}")
            return None
        work = self.scratch / source.name
        self.git(self.scratch, "clone", "-q", "--shared", "--mirror", source, work / ".git")
        self.git(work, "config", "core.bare", "false")
        self.git(work, "config", "--remove-section", "remote.origin")
        self.git(work, "config", "agent.learn", "false")
        self.git(work, "config", "maintenance.auto", "false")
        return work

    def settle(self, work: Path) -> None:
        """Wait for the jobs that run in the background."""
        for status_file in work.glob(".git/agentgit/jobs/*"):
            with status_file.open() as opened:
                fcntl.flock(opened, fcntl.LOCK_SH)

    def compare(self, jobs: dict[str, Job], rounds: int = 21) -> dict[str, Figure]:
        """Run the jobs in turn, round after round, and print each beside the first."""
        samples: dict[str, list[tuple[float, float]]] = {name: [] for name in jobs}
        for _ in range(1 + (1 if self.short else rounds)):
            for name, job in jobs.items():
                samples[name].append(self.time(job))
        figures = {
            name: Figure(statistics.median(ms for ms, _ in runs[1:]), max(mb for _, mb in runs[1:]))
            for name, runs in samples.items()
        }
        baseline = next(iter(figures.values())).ms
        for name, figure in figures.items():
            ratio = figure.ms / baseline
            # A child's peak starts from this process's, so only a higher one says anything.
            is_known = figure.peak_mb > _peak_mb(resource.getrusage(resource.RUSAGE_SELF))
            memory = f"{figure.peak_mb:6.0f} MB" if is_known else ""
            print(f"{name:52} {figure.ms:9.1f} ms {ratio:6.2f}x {memory}", flush=True)
        return figures

    def time(self, job: Job) -> tuple[float, float]:
        """Milliseconds and peak megabytes of one run."""
        if job.prepare:
            job.prepare()
        given, said = self.scratch / "stdin", self.scratch / "stderr"
        given.write_bytes(job.stdin)
        with given.open("rb") as stdin, said.open("wb") as stderr:
            streams = {"stdin": stdin, "stdout": subprocess.DEVNULL, "stderr": stderr}
            started = time.perf_counter()
            child = subprocess.Popen(job.argv, cwd=job.cwd, env=self.env | job.env, **streams)
            _, status, usage = os.wait4(child.pid, 0)
            elapsed = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise SystemExit(f"{' '.join(job.argv)} failed: {said.read_text()}")
        return elapsed * 1000, _peak_mb(usage)


def _peak_mb(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
