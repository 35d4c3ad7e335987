"""The report of entireio/cli after `import entire`, beside release 0.1's of the same records."""

import shutil
import sys
from pathlib import Path

from bench.lab import Job, Lab, print_target

_FIRST_RELEASE = "4bdb72a52d0b18eac3a85fa4f91d9c020ed890da"


def run(lab: Lab) -> None:
    work = lab.clone_with_every_ref("https://github.com/entireio/cli")
    if not work:
        return
    lab.git(work, "reset", "-q", "--hard")
    lab.git(work, "agent", "import", "entire")
    copy = shutil.copytree(work, lab.scratch / "report-copy")  # the two keep different indexes
    released = lab.scratch / "released"
    lab.git(lab.scratch, "clone", "-qn", "--shared", Path(__file__).parents[2], released)
    lab.git(released, "checkout", "-q", _FIRST_RELEASE)

    theirs = [sys.executable, "-m", "agentgit", "report", "-o", str(lab.scratch / "old-report")]
    old_ms, _ = lab.time(Job(theirs, copy, {"PYTHONPATH": str(released)}))
    ours = Job(["git", "agent", "report", "-o", str(lab.scratch / "new-report")], work)
    first_ms, peak_mb = lab.time(ours)
    again_ms, _ = lab.time(ours)
    print(f"release 0.1: {old_ms / 1000:.1f} s")
    print(f"first: {first_ms / 1000:.1f} s, {peak_mb:.0f} MB; again: {again_ms / 1000:.1f} s")
    print_target("a fifth of release 0.1", first_ms, old_ms / 5)
