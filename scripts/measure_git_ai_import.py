"""Times `git agent import git-ai` against `git log -p` over the commits that the notes are on.

    python scripts/measure_git_ai_import.py PATH/TO/git-ai [--notes 1000]

It works in a scratch clone that has every ref of the repository, and leaves the original alone.
CPU time includes the git processes that the import starts. Memory is that of the largest process.
"""

import argparse
import os
import subprocess
import tempfile
import time
from typing import NamedTuple

_SOMEONE = ("-c", "user.name=Measure", "-c", "user.email=measure@example.com")


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: int

    def __str__(self) -> str:
        return f"{self.cpu:.1f} s of CPU, {self.wall:.1f} s by the clock, {self.megabytes} MB"


def git(*args: str, stdin: str = "") -> str:
    done = subprocess.run(["git", *args], input=stdin, text=True, capture_output=True, check=True)
    return done.stdout


def cost_of(*args: str, stdin: str = "", quiet: bool = False) -> Cost:
    started = time.monotonic()
    output = subprocess.DEVNULL if quiet else None
    process = subprocess.Popen(["git", *args], stdin=subprocess.PIPE, stdout=output, text=True)
    assert process.stdin
    with process.stdin:
        process.stdin.write(stdin)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        print(f"git {args[0]} exited with {os.waitstatus_to_exitcode(status)}")
    return Cost(usage.ru_utime + usage.ru_stime, time.monotonic() - started, usage.ru_maxrss >> 10)


def keep_notes(most: int | None) -> list[str]:
    """Cuts the notes down to the first by commit id, which is a fair sample. Returns those ids."""
    rows = [row.split("\t") for row in git("ls-tree", "-r", "refs/notes/ai").splitlines()]
    notes = dict(sorted((path.replace("/", ""), entry) for entry, path in rows)[:most])
    tree = git("mktree", stdin="".join(f"{entry}\t{name}\n" for name, entry in notes.items()))
    git("update-ref", "refs/notes/ai", git(*_SOMEONE, "commit-tree", tree.strip()).strip())
    return list(notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=os.path.abspath)
    parser.add_argument("--notes", type=int, help="import only this many")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        git("clone", "--shared", "--mirror", args.repository, scratch)
        os.chdir(scratch)
        git("config", "agent.learn", "false")
        annotated = keep_notes(args.notes)
        kinds = git("cat-file", "--batch-check=%(objecttype)", stdin="\n".join(annotated))
        pairs = zip(annotated, kinds.splitlines(), strict=True)
        commits = [name for name, kind in pairs if kind == "commit"]
        log = cost_of("log", "-p", "--no-walk", "--stdin", stdin="\n".join(commits), quiet=True)
        imported = cost_of("agent", "import", "git-ai")
    print(f"{len(annotated)} notes, {len(commits)} of them on commits that are here")
    print(f"git log -p: {log}\nimport:     {imported}")
    print(f"ratio: {imported.cpu / log.cpu:.1f} in CPU, {imported.wall / log.wall:.1f} by clock")


if __name__ == "__main__":
    main()
