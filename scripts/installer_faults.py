"""Other tools' hook installers, for `faults.py`: they and agentgit's own are killed among its work.

Whatever they leave, agentgit's install must keep each script that another tool finished writing,
and a push must run that script once and publish the records.
"""

import random
import shutil
from pathlib import Path

from bench.lab import Lab

# Each tool's hook adds its name to `.git/ran`. It is put in place by a rename, and so is whole.
_PRELUDE = """
cd .git/hooks || exit
write() { printf '#!/bin/sh\\n%s\\n' "$1" >../draft && chmod +x ../draft; }
"""
_INSTALLERS = {
    "appender": """
        grep -qs 'echo appender' pre-push pre-push.* ../hooks.before-agentgit/pre-push && exit
        [ ! -f pre-push ] || echo 'echo appender >>.git/ran' >>pre-push
    """,
    "chainer": """
        grep -qs 'echo chainer' pre-push ../hooks.before-agentgit/pre-push && exit
        write 'echo chainer >>.git/ran; [ ! -x "$0.chained" ] || "$0.chained" "$@" || exit'
        [ ! -f pre-push ] || mv pre-push pre-push.chained
        mv ../draft pre-push
    """,
    "overwriter": """
        write 'echo overwriter >>.git/ran'
        mv ../draft post-merge
    """,
}


def installer(rng: random.Random) -> tuple[str, list[str]]:
    """Return the name and the command of one installer."""
    commands = {name: ["sh", "-c", _PRELUDE + script] for name, script in _INSTALLERS.items()}
    commands["hooks install"] = ["git", "agent", "hooks", "install", "--no-guard"]
    commands["hooks reclaim"] = ["git", "hook", "run", "--ignore-missing", "post-index-change"]
    if shutil.which("git-lfs"):
        commands["git-lfs"] = ["git", "lfs", "install", "--local"]
    name = rng.choice(sorted(commands))
    return name, commands[name]


def hook_problems(lab: Lab, clone: Path) -> list[str]:
    """Install once more without a fault, push, and return what did not work."""
    scripts = b"".join(path.read_bytes() for path in clone.glob(".git/hooks*/p*") if path.is_file())
    tools = [tool for tool in _INSTALLERS if f"echo {tool} ".encode() in scripts]
    lab.git(clone, "agent", "hooks", "install", "--no-guard")
    lab.git(clone, "agent", "journal", "finding", "Goes with the last push")
    lab.git(clone, "commit", "-qm", "Last", "--allow-empty")
    log = clone / ".git/ran"
    log.write_text("")
    lab.git(clone, "push", "-q")
    lab.git(clone, "hook", "run", "post-merge", "--", "0")
    problems = []
    if sorted(ran := log.read_text().split()) != tools:
        problems.append(f"{clone.name} has hooks of {tools}, but ran {ran}")
    if '"unpublished": 0' not in lab.git(clone, "agent", "status", "--json"):
        problems.append(f"{clone.name} did not publish its records with a push")
    return problems
