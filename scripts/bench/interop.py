"""Export and import beside git's own bundle of the same records; then a digest and a report."""

import shutil

from bench.lab import Job, Lab


def run(lab: Lab) -> None:
    size = min(lab.sizes)
    work, empty = lab.store(size), lab.scratch / "empty"
    lines, bundle = str(lab.scratch / "records.jsonl"), str(lab.scratch / "records.bundle")

    def start_over() -> None:
        shutil.rmtree(empty, ignore_errors=True)
        lab.git(lab.scratch, "init", "-q", empty)

    def clear_cache() -> None:
        shutil.rmtree(work / ".git" / "agentgit" / "cache", ignore_errors=True)

    pack = ["git", "bundle", "create", "-q", bundle, "--glob=refs/agent/*"]
    unpack = ["git", "fetch", "-q", bundle, "refs/agent/*:refs/agent/*"]
    importing = ["git", "agent", "import", lines]
    jobs = {
        f"git bundle create, {size:,} records": Job(pack, work),
        "export": Job(["git", "agent", "export", "-o", lines], work),
        "git fetch from the bundle": Job(unpack, empty, prepare=start_over),
        "import": Job(importing, empty, prepare=start_over),
        "import, with nothing new": Job(importing, work),
    }
    lab.compare(jobs, rounds=3)
    commits = "HEAD~5..HEAD"
    path = lab.git(work, "log", "-1", "--diff-filter=M", "--format=", "--name-only").split("\n")[0]
    report = ["git", "agent", "report", "-o", str(lab.scratch / "report"), "--max-records", "1000"]
    jobs = {
        "git log -p, 5 commits": Job(["git", "log", "-p", commits], work),
        "digest, 5 commits": Job(["git", "agent", "digest", commits], work, prepare=clear_cache),
        "report of one file": Job([*report, path], work, prepare=clear_cache),
    }
    lab.compare(jobs, rounds=3)
