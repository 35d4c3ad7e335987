"""`git push` with 10 new records and `git fetch` with none, beside the same without agentgit."""

import sys
from functools import partial
from pathlib import Path

from bench.lab import AGENT, Job, Lab, print_target

_WRITE_TEN = """
from agentgit.workspace.workspace import Workspace
from agentgit.store.entries import store_entries
workspace = Workspace()
for n in range(10):
    store_entries(workspace, [{"kind": "finding", "summary": f"Finding {n}"}])
"""
_PUSH = ["git", "push", "-q", "--force", "origin", "HEAD:refs/heads/transport"]
_FETCH = ["git", "fetch", "-q"]


def run(lab: Lab) -> None:
    for size in lab.sizes:
        work = lab.store(size)
        plain = lab.scratch / f"plain-{size}"
        bare = plain.with_suffix(".git")
        lab.git(lab.scratch, "clone", "-q", "--bare", (work.parent / "origin").as_uri(), bare)
        lab.git(lab.scratch, "clone", "-q", bare.as_uri(), plain)
        start = lab.git(work, "rev-parse", "HEAD")
        pushes = {
            "git push, without agentgit": Job(_PUSH, plain, prepare=partial(_commit, lab, plain)),
            f"git push, 10 new of {size:,}": Job(_PUSH, work, prepare=partial(_record, lab, work)),
        }
        fetches = {
            "git fetch, without agentgit": Job(_FETCH, plain),
            f"git fetch, none new of {size:,}": Job(_FETCH, work),
        }
        for jobs in (pushes, fetches):
            without, with_records = (figure.ms for figure in lab.compare(jobs, 15).values())
            print_target("2 times plus 150 ms", with_records, 2 * without + 150)
        if "Would publish 0 " not in lab.git(work, "agent", "push", "--dry-run"):
            raise SystemExit("the pushes did not carry their records")
        lab.git(work, "reset", "-q", "--soft", start)


def _commit(lab: Lab, clone: Path) -> None:
    lab.git(clone, "commit", "-qm", "Change", "--allow-empty")


def _record(lab: Lab, clone: Path) -> None:
    _commit(lab, clone)
    lab.time(Job([sys.executable, "-c", _WRITE_TEN], clone, AGENT))
