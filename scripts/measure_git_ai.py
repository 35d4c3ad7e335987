"""Compare `git agent blame` with git-ai's own notes, in a clone that has imported them.

The notes' answer for a line is found as git-ai finds it: `git blame` gives the commit and the line
there, and that commit's note gives the session. The notes are parsed here, not by the importer.
"""

import argparse
import json
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from functools import cache

_ORIGIN = re.compile(r"(?m)^([0-9a-f]{40}) (\d+) \d+.*\n(?:[^\t].*\n)*?filename (.*)\n\t(.*)")


def git(*args: str) -> str:
    return subprocess.run(["git", *args], capture_output=True).stdout.decode(errors="replace")


@cache
def noted_sessions(commit: str) -> dict[tuple[str, int], set[str]] | None:
    """By path and line. None if the commit has no note."""
    if not (note := git("notes", "--ref=ai", "show", commit)):
        return None
    attested, _, rest = f"\n{note}".partition("\n---\n")
    metadata = json.loads(rest)
    described = metadata.get("prompts", {}) | metadata.get("sessions", {})
    sessions: dict[tuple[str, int], set[str]] = {}
    path = ""
    for row in filter(str.strip, attested.split("\n")):
        if row[0] != " ":
            path = row.strip('"')
        elif not row.lstrip().startswith(("h_", "human ")):
            key, ranges = row.split(None, 1)
            key = key.partition("::")[0]
            session = described.get(key, {}).get("agent_id", {}).get("id") or key
            for first, last in re.findall(r"(\d+)(?:-(\d+))?", ranges):
                for line in range(int(first), int(last or first) + 1):
                    sessions.setdefault((path, line), set()).add(session)
    return sessions


def verdicts(path: str) -> Iterator[str]:
    """One for each line that is not blank."""
    ours = json.loads(git("agent", "blame", "--json", "HEAD", "--", path))["lines"]
    origins = _ORIGIN.findall(git("blame", "--line-porcelain", "HEAD", "--", path))
    for line, (commit, number, old_path, text) in zip(ours, origins, strict=True):
        if not text.strip():
            continue
        note = noted_sessions(commit)
        session = line["session"]
        if noted := (note or {}).get((old_path, int(number))):
            answer = "another" if session else "none"
            if session in noted:
                answer = "the same"
            yield f"the note names a session; agentgit names {answer}"
        else:
            silence = "there is no note" if note is None else "the note names none"
            yield f"{silence}; agentgit names {'one' if session else 'none'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", help="a regular expression for the paths to draw from")
    parser.add_argument("--files", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    tracked = git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")[:-1]
    paths = [path for path in tracked if re.fullmatch(args.pattern, path)]
    sample = random.Random(args.seed).sample(paths, min(args.files, len(paths)))
    counts: Counter[str] = Counter()
    for path in sample:
        counts.update(verdicts(path))
    for verdict, count in sorted(counts.items()):
        print(f"{count:7,}  {verdict}")


if __name__ == "__main__":
    main()
