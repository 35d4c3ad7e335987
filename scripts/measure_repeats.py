"""Measure how well repeats are noticed, on the reverts in a real project's history.

A case is a commit that git's own wording says was reverted, and whose largest added block of code
the revert took out. Each is tried again on top of its revert: whole, and as that block alone in a
new file, with other indentation. Ordinary commits are checked too, and each warning on one is
printed, so that a reader can tell a real re-land from a false alarm. The source is only read.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCE_FILES = ["*.c", "*.go", "*.java", "*.js", "*.py", "*.rs", "*.ts"]
FEWEST_LINES = 5
_CODE_LINE = re.compile(r"\s*(?![#/*\s])(\W*\w+\b){3}")
_SETTINGS = "[user]\nname = Measure\nemail = measure@example.com\n[maintenance]\nauto = false\n"


@dataclass(frozen=True)
class Case:
    tried: str
    revert: str
    suffix: str
    block: list[str]


def git(*args: str, stdin: str = "") -> str:
    done = subprocess.run(
        ["git", *args], input=stdin, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise SystemExit(f"git {' '.join(args)}: {done.stderr.strip()}")
    return done.stdout.strip()


def added_blocks(old: str, new: str) -> Iterator[tuple[str, list[str]]]:
    """Each run of lines that `new` has in place of `old`'s, with its file's ending."""
    patch = git("diff", "--unified=0", "--no-color", old, new, "--", *SOURCE_FILES)
    for file_patch in patch.split("\ndiff --git "):
        header, *hunks = file_patch.split("\n@@ ")
        suffix = Path(header.split("\n")[0]).suffix
        for hunk in hunks:
            yield suffix, [line[1:] for line in hunk.split("\n") if line.startswith("+")]


def code_lines(lines: list[str]) -> set[str]:
    return {line.strip() for line in lines if _CODE_LINE.match(line)}


def find_cases() -> Iterator[Case]:
    commits = set(git("rev-list", "--no-merges", "--min-parents=1", "HEAD").split())
    log = git("log", "--no-merges", "--grep=This reverts commit", "--format=%x00%H %B")
    for entry in log.split("\0")[1:]:
        revert, message = entry.split(" ", 1)
        for tried in re.findall(r"This reverts commit ([0-9a-f]{40})", message):
            if tried in commits and (case := case_of(tried, revert)):
                yield case


def case_of(tried: str, revert: str) -> Case | None:
    if git("log", "-1", "--format=%s", tried).lower().startswith("revert"):
        return None  # to undo a revert is to land the first commit again
    blocks = list(added_blocks(f"{tried}^", tried))
    suffix, block = max(blocks, key=lambda found: len(code_lines(found[1])), default=("", []))
    removed = [line for _, lines in added_blocks(revert, f"{revert}^") for line in lines]
    code = code_lines(block)
    if len(code) < FEWEST_LINES or not code <= code_lines(removed):
        return None
    return Case(tried, revert, suffix, block)


def repeats(commit: str) -> list[dict]:
    printed = git("agent", "check", f"{commit}^..{commit}", "--dead-ends", "--json")
    return [json.loads(row) for row in printed.splitlines()]


def is_noticed(case: Case, tree: str) -> bool:
    retry = git("commit-tree", "-p", case.revert, "-m", "Try again", tree)
    return any(case.tried in row["commits"] for row in repeats(retry))


def tree_with_copy(case: Case) -> str:
    copy = "".join(f"\t{line.replace('    ', '  ')}\n" for line in case.block)
    blob = git("hash-object", "-w", "--stdin", stdin=copy)
    git("read-tree", case.revert)
    git("update-index", "--add", "--cacheinfo", f"100644,{blob},elsewhere{case.suffix}")
    return git("write-tree")


def measure_cases() -> None:
    dead_ends = git("agent", "log", "--kind", "dead_end", "--json").splitlines()
    known = {commit for row in dead_ends for commit in json.loads(row).get("commits", [])}
    cases = list(find_cases())
    passed: Counter[str] = Counter()
    for case in cases:
        results = {
            "learnt": case.tried in known,
            "noticed whole": is_noticed(case, f"{case.revert}^^{{tree}}"),
            "noticed in a new file": is_noticed(case, tree_with_copy(case)),
        }
        for name, has_passed in results.items():
            passed[name] += has_passed
            if not has_passed:
                print(f"  not {name}: {case.tried[:10]}, reverted by {case.revert[:10]}")
    for name, count in passed.items():
        print(f"{name}: {count} of {len(cases)}")


def measure_ordinary_commits(count: int) -> None:
    commits = git("rev-list", "--no-merges", "--min-parents=1", "HEAD", "--", *SOURCE_FILES).split()
    sample = random.Random(1).sample(commits, min(count, len(commits)))
    warned = 0
    for commit in sample:
        rows = repeats(commit)
        warned += bool(rows)
        for row in rows:
            print(f"  {git('log', '-1', '--format=%h %s', commit)}\n    repeats {row['summary']}")
    print(f"ordinary commits with a warning: {warned} of {len(sample)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=os.path.abspath, help="a clone of the project")
    parser.add_argument("--ordinary", type=int, default=200, help="how many other commits to check")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        settings = Path(scratch, "gitconfig")
        settings.write_text(_SETTINGS)
        os.environ.update(GIT_CONFIG_GLOBAL=str(settings), GIT_CONFIG_NOSYSTEM="1")
        git("clone", "--shared", "--single-branch", args.source, f"{scratch}/clone")
        os.chdir(f"{scratch}/clone")
        print(f"At {git('rev-parse', '--short=10', 'HEAD')}")
        git("agent", "learn")
        measure_cases()
        measure_ordinary_commits(args.ordinary)


if __name__ == "__main__":
    main()
