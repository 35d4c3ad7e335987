"""The hook before an edit, and `check --dead-ends`, among 10,000 dead ends of real code."""

import json
import sysconfig
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from agentgit.lessons.fingerprints import Hunk, take_fingerprints
from agentgit.lessons.full_fingerprints import keep_full_set
from agentgit.model.encoding import encode, from_fields, journal_path
from agentgit.model.ids import RepoPath
from agentgit.store.append import append
from agentgit.store.refs import JOURNALS
from agentgit.workspace.workspace import Workspace
from bench.edit_hook import HOOK
from bench.lab import PYTHON, Job, Lab

_LIBRARY = Path(sysconfig.get_path("stdlib"))
_EDITED = "argparse.py"  # no dead end is taken from it
_LINES_PER_DEAD_END = 12


def run(lab: Lab) -> None:
    work = lab.scratch / "repeats"
    lab.git(lab.scratch, "init", "-q", work)
    file = work / _EDITED
    lines = (_LIBRARY / _EDITED).read_text().splitlines(keepends=True)
    file.write_text("".join(lines))
    lab.git(work, "add", "-A")
    lab.git(work, "commit", "-qm", "Start")
    lab.git(work, "agent", "init", "--no-guard")
    attempts = _record_dead_ends(work, 100 if lab.short else 10_000)
    print(f"{len(attempts):,} dead ends, cut from Python's standard library")
    first = lab.time(Job(["git", "agent", "check", "--dead-ends"], work))
    print(f"indexing them, once: {first[0]:.0f} ms, {first[1]:.0f} MB")

    def hook(tool: str, **arguments: str) -> Job:
        payload = {"hook_event_name": "PreToolUse", "session_id": "bench", "cwd": str(work)}
        payload |= {"tool_name": tool, "tool_input": arguments, "tool_use_id": tool, "model": "m"}
        return Job(HOOK, work, stdin=json.dumps(payload).encode())

    def adding(text: str) -> Job:
        old = "".join(lines[len(lines) // 2 :][:5])
        return hook("Edit", file_path=str(file), old_string=old, new_string=old + text)

    def start_another_session() -> None:  # since each is warned only once
        payload = json.loads(repeating.stdin)
        repeating.stdin = json.dumps(payload | {"session_id": payload["session_id"] + "0"}).encode()

    copy = attempts[len(attempts) // 2]
    repeating = replace(adding(copy), prepare=start_another_session)
    new_file = hook("Write", file_path=str(work / "new.py"), content="".join(lines[-300:]))
    (work / "again.py").write_text(copy)
    if not lab.git(work, "agent", "check", "--dead-ends", "--json"):
        raise SystemExit("a copy of a dead end was not noticed, so the times would mean nothing")
    lab.compare(
        {
            "python -c pass": Job(PYTHON, work),
            "before an edit of 20 lines, no repeat": adding("".join(lines[-120:-100])),
            "before a new file of 300 lines, no repeat": new_file,
            "before an edit that repeats one": repeating,
            "check --dead-ends, with a repeat": Job(["git", "agent", "check", "--dead-ends"], work),
        }
    )
    if (work / ".git/agentgit/hook-failure.json").exists():
        raise SystemExit("the hooks failed, so the times mean nothing")


def _record_dead_ends(work: Path, count: int) -> list[str]:
    """Returns the code of each."""
    workspace = Workspace(str(work))
    files = {}
    attempts = []
    for hunk in islice(_hunks(), count):
        taken = take_fingerprints([hunk])
        keep_full_set(workspace, taken.sample, taken.full)
        fields = {"v": 1, "kind": "dead_end", "time": "2026-01-01T00:00:00Z", "session": "bench"}
        fields |= {"summary": f"Attempt {len(files)}", "failure_mode": "It was too slow."}
        record = from_fields(fields | {"fingerprints": [each.as_json() for each in taken.sample]})
        files[journal_path(record)] = encode(record.fields)
        attempts.append(b"\n".join(hunk.lines).decode(errors="replace") + "\n")
    with workspace.store_lock:
        append(workspace, JOURNALS, files, "Add dead ends")
    return attempts


def _hunks() -> Iterator[Hunk]:
    for file in sorted(_LIBRARY.rglob("*.py")):
        if _EDITED in file.name or {"site-packages", "encodings"}.intersection(file.parts):
            continue
        lines = [line for line in file.read_bytes().splitlines() if line.strip()]
        for start in range(0, len(lines), _LINES_PER_DEAD_END):
            hunk = Hunk(RepoPath(file.name), lines[start : start + _LINES_PER_DEAD_END])
            if any(each.shapes for each in take_fingerprints([hunk]).full):
                yield hunk
