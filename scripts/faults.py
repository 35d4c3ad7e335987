"""Kill writers, pushes and fetches at random moments, and deny them disk; then count the records.

Other tools' hook installers run among them, and are killed too: see `installer_faults.py`.
So do the git commands that replace or delete refs: forced fetches, mirror pushes and `gc`.
Every record that was acknowledged must end up in every clone, and `git fsck` must be clean. A kill
takes the command and all that it started, but spares the remote's side, as a crash here would.
Disk is denied by a limit on file size. With --fill, the folder's file system is really filled as
well: give it a small one of its own.
"""

import argparse
import compileall
import json
import math
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import installer_faults
from bench.lab import Lab

import agentgit

_BATCH_WRITER = """
import json, sys
from agentgit.errors import AgentGitError
from agentgit.workspace.workspace import Workspace
from agentgit.store.entries import store_entries
contents = [{"kind": "finding", "summary": f"Finding {n}"} for n in range(int(sys.argv[1]))]
try:
    records = store_entries(Workspace(), contents)
except (AgentGitError, OSError) as error:
    sys.exit(str(error))
for record in records:
    print(json.dumps({"id": record.id}))
"""
_LIMITED = ("sh", "-c", 'ulimit -f "$0" && exec "$@"')
_EXCHANGES = ("agent push", "agent fetch", "agent sync", "push -q", "fetch -q", "agent log -n1")
_DESTRUCTIVE = (
    "fetch -q origin +refs/agent/*:refs/agent/*",
    "fetch -q --prune origin +refs/agent*:refs/agent*",  # the views of the remote too
    "gc -q --prune=now",
    "push -q --mirror",
)
# A killed `gc` leaves these, and git asks its user to delete them. None is on a ref of ours.
_GITS_OWN_LOCKS = ("*.lock", "packed-refs.new", "refs/heads/*.lock", "objects/info/*.lock")
_MAX_FILLED = 1 << 30
_HANG_S = 600


class Run:
    """One trial: a remote, its clones, and what has happened to them so far."""

    def __init__(self, folder: Path, clones: int, batch: int, fill: bool = False) -> None:
        self.lab = Lab(folder, folder, None, [], True)
        self.batch = batch
        self.fill = fill
        self.origin = folder / "origin"
        self.clones = [folder / f"clone{n}" for n in range(clones)]
        self.acknowledged: set[str] = set()
        self.events: list[str] = []
        self.problems: list[str] = []
        self._usual_s: dict[str, float] = {}
        git = self.lab.git
        git(folder, "init", "-q", "--bare", self.origin)
        for clone in self.clones:
            git(folder, "clone", "-q", self.origin.as_uri(), clone)
            git(clone, "switch", "-qc", clone.name)
            git(clone, "commit", "-qm", "Start", "--allow-empty")
            git(clone, "push", "-qu", "origin", clone.name)
            git(clone, "agent", "init", "--no-guard")

    def work(self, clone: Path, records: int, seed: int) -> None:
        """Write and sync in one clone, until it has had `records` acknowledged."""
        rng = random.Random(f"{seed} {clone.name}")
        written = 0
        while written < records and not self.problems:
            name = rng.choice(("batch", "batch", "journal", "debrief"))
            argv = {
                "batch": [sys.executable, "-c", _BATCH_WRITER, str(self.batch)],
                "journal": ["git", "agent", "journal", "finding", "A finding", "--json"],
                "debrief": ["git", "agent", "debrief", "-", "--json"],
            }[name]
            printed = self._attempt(name, argv, clone, rng)
            ids = {json.loads(row)["id"] for row in printed.split("\n")[:-1]}
            self.acknowledged.update(ids)
            written += len(ids)
            destructive = rng.choice(_DESTRUCTIVE)
            self._attempt(destructive, ["git", *destructive.split()], clone, rng)
            for pattern in _GITS_OWN_LOCKS:
                for lock in (clone / ".git").glob(pattern):
                    lock.unlink()
            exchange = rng.choice(_EXCHANGES)
            self._attempt(exchange, ["git", *exchange.split()], clone, rng)
            self._attempt(*installer_faults.installer(rng), clone, rng)

    def _attempt(self, name: str, argv: list[str], clone: Path, rng: random.Random) -> str:
        """What the command printed before it ended, in whatever way."""
        fault = rng.choices(("none", "kill", "no disk"), (5, 4, 1))[0]
        moment = rng.random()  # of a kill, as a share of the command's usual time
        blocks = rng.choice((0, 1, 8))
        really_fill = rng.random() < 0.5 and self.fill
        filler = None
        if fault == "no disk" and really_fill:
            filler = self._fill_disk()
        elif fault == "no disk":
            argv = [*_LIMITED, str(blocks), *argv]
        env = self.lab.env | {"AGENTGIT_AGENT": "bot", "AGENTGIT_SESSION": rng.randbytes(4).hex()}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        started = time.monotonic()
        child = subprocess.Popen(argv, cwd=clone, env=env, text=True, **pipes)
        patience = moment * self._usual_s.get(name, 0.2) if fault == "kill" else _HANG_S
        try:
            out, err = child.communicate("Debrief " + env["AGENTGIT_SESSION"], patience)
        except subprocess.TimeoutExpired:
            _kill_all(child.pid)
            out, err = child.communicate()
            if fault != "kill":
                self.problems.append(f"{name} hung in {clone.name}")
        if filler:
            filler.unlink()
        if fault == "none":
            self._usual_s[name] = time.monotonic() - started
        if "Traceback" in err:
            self.problems.append(f"{name} crashed in {clone.name}: {err}")
        outcome = "failed" if child.returncode else "succeeded"
        self.events.append(f"{'full disk' if filler else fault}: {outcome}")
        return out

    def _fill_disk(self) -> Path:
        handle, name = tempfile.mkstemp(dir=self.lab.scratch)
        with suppress(OSError):
            for _ in range(_MAX_FILLED >> 20):
                os.write(handle, bytes(1 << 20))
        os.close(handle)
        return Path(name)

    def verify(self) -> None:
        """Sync without faults, and note any clone that lacks an acknowledged record."""
        git = self.lab.git
        for clone in self.clones:
            self.problems += installer_faults.hook_problems(self.lab, clone)
            git(clone, "agent", "push")
        for clone in (*self.clones, self.origin):
            if clone != self.origin:
                git(clone, "agent", "fetch")
            rows = git(clone, "agent", "log", "--all", "--json").splitlines()
            if lost := self.acknowledged - {json.loads(row)["id"] for row in rows}:
                self.problems.append(f"{clone.name} lacks {len(lost)} acknowledged records")
            # A `gc` that is killed after pruning leaves git's commit graph out of date.
            git(clone, "-c", "core.commitGraph=false", "fsck", "--strict", "--no-dangling")


def _kill_all(root: int) -> None:
    """Kill a child and its descendants, but for the remote's side of a push."""
    with suppress(ProcessLookupError):
        os.kill(root, signal.SIGSTOP)  # so that it starts nothing more while we look
    listing = subprocess.run(["ps", "-Aww", "-o", "pid=,ppid=,args="], capture_output=True).stdout
    rows = [row.split(None, 2) for row in listing.splitlines()]
    family = [root]
    for parent in family:
        children = (row for row in rows if int(row[1]) == parent)
        family += [int(row[0]) for row in children if b"receive-pack" not in row[-1]]
    for pid in family:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def run(folder: Path, clones: int, records: int, batch: int, seed: int, fill: bool = False) -> Run:
    # Under a simulated full disk, Python would save bytecode files that are cut short.
    compileall.compile_dir(agentgit.__path__[0], quiet=2)
    trial = Run(folder, clones, batch, fill)
    records_each = math.ceil(records / clones)
    with ThreadPoolExecutor(clones) as pool:
        list(pool.map(lambda clone: trial.work(clone, records_each, seed), trial.clones))
    trial.verify()
    return trial


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clones", type=int, default=8)
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--batch", type=int, default=100, help="records in each bulk write")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fill", type=Path, metavar="DIR", help="work there, and fill it at times")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=args.fill, ignore_cleanup_errors=True) as folder:
        trial = run(Path(folder), args.clones, args.records, args.batch, args.seed, bool(args.fill))
    for event, times in sorted(Counter(trial.events).items()):
        print(f"{times:6}  {event}")
    sound = f"all {len(trial.acknowledged):,} acknowledged records are in all {args.clones} clones"
    print("\n".join(trial.problems) or f"{sound}, and git fsck is clean")
    return int(bool(trial.problems))


if __name__ == "__main__":
    sys.exit(main())
