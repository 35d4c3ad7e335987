"""Measure how well blame finds records again, on a project's squash-merged pull requests.

For each pull request, an author writes a record on its largest added hunk, in a version of the file
that no commit holds. A reader who has only the main branch then asks where that record lies. The
right answer comes from `git blame`: the lines of today's files that it traces to the hunk.

The source must hold the host's refs/pull/*/head, as `git clone --mirror` does. It is only read.
"""

import argparse
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agentgit.api import Repository

SOURCE_FILES = ["*.c", "*.go", "*.java", "*.js", "*.py", "*.rs", "*.ts"]
HUNK_LENGTHS = range(2, 41)
FEWEST_WORDS = 4
SETTINGS = """
[user]
name = Replay
email = replay@example.com
[maintenance]
auto = false
[agent]
learn = false
"""


@dataclass(frozen=True)
class Hunk:
    """Lines that a squash commit added in one piece."""

    commit: str
    path: str
    start: int
    lines: tuple[bytes, ...]


@dataclass(frozen=True)
class PullRequest:
    number: str
    head: str
    hunk: Hunk
    file_on_branch: bytes
    start_on_branch: int


@dataclass
class Score:
    expected_lines: int
    found_lines: int
    faults: list[str]


def git(folder: Path, *args: str, may_fail: bool = False) -> bytes:
    command = ["git", "-C", str(folder), *args]
    done = subprocess.run(command, capture_output=True)
    if done.returncode and not may_fail:
        raise SystemExit(f"{' '.join(command)}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def words_of(text: bytes) -> list[bytes]:
    return re.findall(rb"\w+", text)


def starts_of(part: tuple[bytes, ...], content: bytes) -> list[int]:
    """The number of each line of `content` at which the lines of `part` stand together."""
    lines = tuple(content.split(b"\n"))
    return [i + 1 for i in range(len(lines)) if lines[i : i + len(part)] == part]


def added_hunks(source: Path, commit: str) -> Iterator[Hunk]:
    options = ["--unified=0", "--format=", "--no-renames", "--no-prefix"]
    patch = git(source, "show", *options, commit, "--", *SOURCE_FILES)
    for file_patch in re.split(rb"(?m)^diff --git ", patch)[1:]:
        header, *hunks = file_patch.split(b"\n@@ ")
        path = os.fsdecode(header.rpartition(b"\n+++ ")[2].rstrip(b"\t"))
        for hunk in hunks:
            ranges, *rows = hunk.split(b"\n")
            start = int(ranges.split()[1].partition(b",")[0])
            yield Hunk(commit, path, start, tuple(row[1:] for row in rows if row[:1] == b"+"))


def read_pull_request(source: Path, commit: str, number: str, head: str) -> PullRequest | None:
    """None if it has no fit hunk, or its branch does not hold that hunk exactly once."""
    hunks = [hunk for hunk in added_hunks(source, commit) if len(hunk.lines) in HUNK_LENGTHS]
    if not hunks:
        return None
    hunk = max(hunks, key=lambda each: len(each.lines))
    if len(words_of(b" ".join(hunk.lines))) < FEWEST_WORDS:
        return None
    content = git(source, "cat-file", "blob", f"{head}:{hunk.path}", may_fail=True)
    starts = starts_of(hunk.lines, content)
    return PullRequest(number, head, hunk, content, starts[0]) if len(starts) == 1 else None


def choose_pull_requests(source: Path, count: int) -> list[PullRequest]:
    """Cut the history into `count` equal periods, and take the oldest fit one from each."""
    heads = {}
    for row in git(source, "for-each-ref", "refs/pull/*/head").decode().splitlines():
        commit, _, ref = row.split()
        heads[ref.split("/")[2]] = commit
    log = git(source, "log", "--reverse", "--first-parent", "--no-merges", "--format=%H %s")
    named = re.findall(r"(?m)^(\w+) .*\(#(\d+)\)$", log.decode(errors="replace"))
    squashes = [(commit, number) for commit, number in named if number in heads]
    chosen = []
    for period in range(count):
        first, end = (len(squashes) * edge // count for edge in (period, period + 1))
        for commit, number in squashes[first:end]:
            if pull := read_pull_request(source, commit, number, heads[number]):
                chosen.append(pull)
                break
    return chosen


def publish_records(source: Path, host: Path, pulls: list[PullRequest]) -> dict[str, PullRequest]:
    """Write a record on each pull request's branch. Returns the pull requests by record id."""
    author = host.with_name("author")
    git(source, "clone", "--shared", "--no-checkout", ".", str(author))
    git(author, "remote", "set-url", "origin", str(host))
    git(author, "config", "agent.remote", "origin")
    by_record = {}
    for pull in pulls:
        git(author, "checkout", "--force", "--detach", pull.head)
        (author / pull.hunk.path).write_bytes(pull.file_on_branch + b"\nnever committed\n")
        last = pull.start_on_branch + len(pull.hunk.lines) - 1
        place = f"{pull.hunk.path}:{pull.start_on_branch}-{last}"
        writer = Repository(author, agent="replay", session=f"pull-{pull.number}")
        by_record[writer.journal("finding", f"Pull request {pull.number}", at=place).id] = pull
    Repository(author).push()
    return by_record


def traced_lines(reader: Path, path: str, pulls: dict[str, PullRequest]) -> dict[str, set[int]]:
    """By record id, the lines with a word on them that `git blame` traces to the record's hunk."""
    record_of_commit = {pull.hunk.commit: record for record, pull in pulls.items()}
    traced = defaultdict(set)
    porcelain = git(reader, "blame", "--line-porcelain", "HEAD", "--", path)
    for entry, text in re.findall(rb"(?s)(.*?)\n\t([^\n]*)\n", porcelain):
        commit, then, now = entry.split(maxsplit=3)[:3]
        record = record_of_commit.get(commit.decode())
        if record is None or not words_of(text):
            continue
        hunk = pulls[record].hunk
        path_then = os.fsdecode(entry.rpartition(b"\nfilename ")[2])
        if path_then == hunk.path and 0 <= int(then) - hunk.start < len(hunk.lines):
            traced[record].add(int(now))
    return traced


def faults_of(
    hunk: Hunk, content: bytes, expected: set[int], claimed: set[int], state: str | None
) -> Iterator[str]:
    hunk_words = b" ".join(words_of(b" ".join(hunk.lines)))
    if state == "fresh" and hunk_words not in b" ".join(words_of(content)):
        yield "falsely fresh"
    starts = starts_of(hunk.lines, content)
    if not expected or len(starts) != 1:
        return
    intact = set(range(starts[0], starts[0] + len(hunk.lines)))
    if expected <= intact and not claimed <= intact:
        yield "misplaced"
    if expected <= intact and state == "stale":
        yield "falsely stale"


def score_clone(reader: Path, pulls: dict[str, PullRequest]) -> Score:
    first_paths = {pull.hunk.path for pull in pulls.values()}
    added_lines = {line for pull in pulls.values() for line in pull.hunk.lines if words_of(line)}
    score = Score(0, 0, [])
    for name in git(reader, "ls-files", "-z", "--", *SOURCE_FILES).split(b"\0")[:-1]:
        path = os.fsdecode(name)
        content = git(reader, "cat-file", "blob", f"HEAD:{path}")
        # Git traces only a line that is unchanged, so most files need no blame.
        may_hold_one = not added_lines.isdisjoint(content.split(b"\n"))
        traced = traced_lines(reader, path, pulls) if may_hold_one else {}
        if not traced and path not in first_paths:
            continue
        blame = Repository(reader).blame(path)
        for record, pull in pulls.items():
            expected = traced.get(record, set())
            claimed = {line.number for line in blame.lines if record in line.records}
            score.expected_lines += len(expected)
            score.found_lines += len(expected & claimed)
            if missed := sorted(expected - claimed):
                print(f"#{pull.number} {path}: missed lines {missed}")
            for fault in faults_of(pull.hunk, content, expected, claimed, blame.states.get(record)):
                print(f"#{pull.number} {path}: {fault}")
                score.faults.append(fault)
    return score


def replay(source: Path, count: int, scratch: Path) -> None:
    (scratch / "gitconfig").write_text(SETTINGS)
    os.environ.update(GIT_CONFIG_GLOBAL=str(scratch / "gitconfig"), GIT_CONFIG_NOSYSTEM="1")
    pulls = choose_pull_requests(source, count)
    if not pulls:
        raise SystemExit(f"{source} has no squash-merged pull request; clone it with --mirror")

    # The host gets the main branch alone, so the reader cannot see a pull request's commits.
    host, reader = scratch / "host.git", scratch / "reader"
    git(scratch, "init", "--bare", "--initial-branch=main", str(host))
    git(host, "fetch", "--no-tags", str(source), "HEAD:refs/heads/main")
    by_record = publish_records(source, host, pulls)
    git(scratch, "clone", str(host), str(reader))
    git(reader, "config", "agent.remote", "origin")
    Repository(reader).fetch()

    score = score_clone(reader, by_record)
    tip = git(reader, "rev-parse", "--short=10", "HEAD").decode().strip()
    share = f" ({score.found_lines / score.expected_lines:.1%})" if score.expected_lines else ""
    print(f"{len(pulls)} pull requests, asked at {tip}")
    print(f"found {score.found_lines:,} of {score.expected_lines:,} lines{share}")
    for fault in ("misplaced", "falsely fresh", "falsely stale"):
        print(f"{fault}: {score.faults.count(fault)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a clone that holds refs/pull/*/head")
    parser.add_argument("--count", type=int, default=200, help="the most pull requests to replay")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        replay(args.source.resolve(), args.count, Path(scratch))


if __name__ == "__main__":
    main()
