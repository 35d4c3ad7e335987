"""A first `learn` of a whole history, beside `git log -p`, and a `learn` with nothing new.

The target is for 30,000 commits or more: less time than `git log -p`, and under 300 MB.
"""

import shutil

from bench.lab import Job, Lab


def run(lab: Lab) -> None:
    clone = lab.scratch / "learning"
    shutil.rmtree(clone, ignore_errors=True)  # that of the project before
    source = lab.source or lab.store(lab.sizes[0])
    lab.git(lab.scratch, "clone", "-q", "--shared", "--single-branch", source, clone)
    commits = int(lab.git(clone, "rev-list", "--count", "HEAD"))

    def unlearn() -> None:
        shutil.rmtree(clone / ".git/agentgit", ignore_errors=True)

    learn = ["git", "agent", "learn"]
    jobs = {
        f"git log -p, {commits:,} commits": Job(["git", "log", "-p"], clone),
        "learn, the first time": Job(learn, clone, prepare=unlearn),
        "learn, with nothing new": Job(learn, clone),
    }
    lab.compare(jobs, rounds=1)
    print(lab.git(clone, *learn[1:]))
