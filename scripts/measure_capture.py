"""List the abandoned attempts in Claude Code transcripts, each with what is needed to label it.

    python scripts/measure_capture.py CLONE FOLDER

CLONE is the repository that the sessions worked in. If FOLDER does not exist, it is filled from
CLONE's branch `entire/checkpoints/v1`, as a clone of entireio/cli has it. Nothing is imported.
An attempt is a true dead end if its code was given up because of the failure, and was not merely
mistyped, moved or tidied.
"""

import argparse
import difflib
import random
import subprocess
from pathlib import Path

from agentgit.formats import transcripts
from agentgit.formats.claude_transcript import Edit, Transcript, lines_of_file
from agentgit.formats.transcript_attempts import attempts_in
from agentgit.model.ids import RepoPath
from agentgit.workspace.workspace import Workspace

BRANCH = "origin/entire/checkpoints/v1"
SAMPLE = 50
DIFF_LINES = 60


def copy_transcripts(clone: str, folder: Path) -> None:
    git = ("git", "-C", clone)
    names = subprocess.check_output([*git, "ls-tree", "-r", "--name-only", BRANCH], text=True)
    folder.mkdir()
    for name in names.splitlines():
        if name.endswith("/full.jsonl"):
            shown = subprocess.run([*git, "show", f"{BRANCH}:{name}"], capture_output=True)
            if not shown.returncode:  # a partial copy of the repository lacks the largest
                (folder / name.replace("/", "_")).write_bytes(shown.stdout)


def describe(file: str, time: str) -> str:
    """The failure, and the edit that took the code out."""
    transcript = Transcript(lines_of_file(file))
    for attempt in attempts_in(transcript, RepoPath):
        step = transcript.steps[attempt.last_step]
        if step.time != time:
            continue
        lines = [f"$ {attempt.failure.command[:200]}", attempt.failure.line[:200]]
        if isinstance(step, Edit):
            old, new = (text.decode().splitlines() for text in (step.old, step.new))
            lines += [step.file, *list(difflib.unified_diff(old, new, n=0))[2:DIFF_LINES]]
        else:
            lines.append(f"$ {step.command[:200]}")
        return "\n".join(lines)
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    if not options.folder.exists():
        copy_transcripts(options.clone, options.folder)
    found = {}
    for item in transcripts.read(Workspace(options.clone), [str(options.folder)]).items:
        file, _, time = item.name.partition(" attempt at ")
        if time:
            try:
                item.convert()
            except transcripts.NothingToImportError:
                continue
            found[time] = file  # a resumed session repeats the lines of the one before it
    print(f"{len(found)} attempts")
    for time in random.Random(0).sample(sorted(found), min(SAMPLE, len(found))):
        print(f"\n===== {found[time]} at {time}\n{describe(found[time], time)}")


if __name__ == "__main__":
    main()
