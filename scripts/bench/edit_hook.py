"""The hooks that a coding client runs around each edit and shell command, as whole processes."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from bench.lab import PYTHON, Job, Lab

# As `connect` writes it, shell and all.
HOOK = ["sh", "-c", "git-agent client-hook claude 2>/dev/null || cat >/dev/null"]
_OLD_CODE = "remaining = count_what_remains()\n"
_NEW_CODE = "remaining = count_what_remains(queue)\nif not remaining:\n    close_batch(queue)\n"


def run(lab: Lab) -> None:
    jobs = {"python -c pass": Job(PYTHON, lab.scratch)}
    files = []
    try:
        for size in lab.sizes:
            work = lab.store(size)
            modified = ("log", "-1", "--diff-filter=M", "--format=", "--name-only")
            file = work / lab.git(work, *modified).split("\n")[0]
            files.append((work, file, file.read_bytes()))
            for name, job in _jobs(lab, work, file, size == lab.sizes[-1]).items():
                jobs[f"{name}, {size:,} records"] = job
        lab.compare(jobs)
        for work, _, _ in files:
            # A hook that fails says nothing and is quick, so see that these did their work.
            state = work / ".git/agentgit"
            if (state / "hook-failure.json").exists() or not any(state.glob("edits/*")):
                raise SystemExit(f"the hooks failed; see `git -C {work} agent status`")
    finally:
        for work, file, content in files:
            file.write_bytes(content)
            for folder in ("edits", "clients"):
                shutil.rmtree(work / ".git/agentgit" / folder, ignore_errors=True)


def _jobs(lab: Lab, work: Path, file: Path, with_others: bool) -> dict[str, Job]:
    def hook(event: str, tool: str, arguments: dict, session: str = "bench") -> Job:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(work)}
        payload |= {"tool_name": tool, "tool_input": arguments, "tool_use_id": tool, "model": "m"}
        return Job(HOOK, work, stdin=json.dumps(payload).encode())

    def change() -> None:
        file.write_bytes(original + _NEW_CODE.encode())

    def forget_reading_session() -> None:
        for folder in (work / ".git/agentgit/clients").glob("*/checked"):
            if not (folder.parent / "edited").exists():
                shutil.rmtree(folder.parent)

    def change_back() -> None:
        file.write_bytes(original + _OLD_CODE.encode())

    original = file.read_bytes()
    change_back()
    edit = {"file_path": str(file), "old_string": _OLD_CODE, "new_string": _NEW_CODE}
    lab.time(hook("PreToolUse", "Edit", edit))  # a session is shown a file's records only once
    jobs = {
        "before an edit": replace(hook("PreToolUse", "Edit", edit), prepare=change_back),
        "after an edit": replace(hook("PostToolUse", "Edit", edit), prepare=change),
    }
    if with_others:
        first = hook("PostToolUse", "Read", {"file_path": str(file)}, "new")
        jobs["before a shell command"] = hook("PreToolUse", "Bash", {"command": "make test"})
        jobs["after a shell command"] = hook("PostToolUse", "Bash", {"command": "make test"})
        jobs["first sight of a file"] = replace(first, prepare=forget_reading_session)
    return jobs
