"""Measure search on a real project: its commit messages are the records, its changelog the queries.

  python scripts/retrieval.py CLONE_OF_PSF_BLACK --tune
  python scripts/retrieval.py CLONE_OF_GIT_GIT

It reads a CHANGES.md whose entries name pull requests, or git's own release notes.
"""

import argparse
import itertools
import os
import random
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentgit.index.index import Index
from agentgit.index.queries import Filter
from agentgit.index.word_search import best_matches
from agentgit.model.encoding import encode, journal_path
from agentgit.model.ids import record_id
from agentgit.model.record import make_record
from agentgit.recall.search import search
from agentgit.recall.semantic import fusion
from agentgit.store.append import append
from agentgit.store.refs import JOURNALS
from agentgit.workspace.workspace import Workspace

DEPTH = 10
# What would give the answer away, or is no part of the reasoning.
_NOISE = r"\(?#\d+\)?|(?mi:^[a-z-]+-by: .*$)|\(merge \w+ \S+ later to maint\)\.?"
_METHODS = {
    "BM25": ("lexical", False, "bm25"),
    "hybrid": ("hybrid", False, "bm25+embedding"),
    "reranked": ("hybrid", True, "bm25+embedding+rerank"),
}

Query = tuple[str, set[str]]  # its text, and the commits that answer it


def git(folder: Path, *args: str, stdin: str = "") -> str:
    argv = ["git", "-C", str(folder), *args]
    done = subprocess.run(argv, input=stdin.encode(), capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def read_commits(project: Path, revision: str, most: int) -> dict[str, str]:
    log = git(project, "log", "--no-merges", f"-{most}", "-z", "--format=%H%B", revision)
    return {entry[:40]: entry[40:] for entry in log.split("\0") if entry}


def entries(text: str) -> list[str]:
    return [" ".join(item.split()) for item in re.findall(r"(?m)^ ?[-*] (.+(?:\n  +.+)*)", text)]


def read_queries(project: Path, revision: str, commits: dict[str, str]) -> Iterator[Query]:
    files = git(project, "ls-tree", "-r", "--name-only", revision).split("\n")
    if "CHANGES.md" in files:
        subjects = {commit: text.partition("\n")[0] for commit, text in commits.items()}
        for entry in entries(git(project, "show", f"{revision}:CHANGES.md")):
            pulls = tuple(f"({number})" for number in re.findall(r"#\d+", entry))
            yield entry, {commit for commit in commits if subjects[commit].endswith(pulls)}
        return
    merges = git(project, "log", "--merges", "--first-parent", "--format=%P", revision)
    topics = {row[41:51]: row.split() for row in merges.splitlines()}
    for name in filter(re.compile(r"Documentation/RelNotes/2\.\d\d\.0").match, files):
        for entry in entries(git(project, "show", f"{revision}:{name}")):
            named = re.findall(r"\(merge (\w{10})", entry)
            if len(named) == 1 and named[0] in topics and topics[named[0]][1] in commits:
                yield entry, set(git(project, "rev-list", "..".join(topics[named[0]][:2])).split())


def clean(text: str) -> str:
    return re.sub(_NOISE, "", text).strip()


def fill(folder: Path, commits: dict[str, str]) -> tuple[Index, dict[str, str]]:
    """A store of one finding a commit, and each record's commit. All are of one age."""
    git(folder, "init", "-q")
    files, commit_of = {}, {}
    for commit, message in commits.items():
        summary, _, detail = clean(message).partition("\n")
        fields = {"v": 1, "kind": "finding", "time": "2026-01-01T00:00:00Z", "session": commit[:2]}
        fields |= {"summary": summary, "detail": detail.strip(), "commit": commit}
        record = make_record(record_id(encode(fields)), fields)
        files[journal_path(record)], commit_of[record.id] = encode(fields), commit
    workspace = Workspace(str(folder))
    with workspace.store_lock:
        append(workspace, JOURNALS, files, "Add the commit messages")
    return Index(workspace), commit_of


def grep(project: Path, commits: dict[str, str], queries: list[Query]) -> list[list[str]]:
    """`git log --grep` at its best: for the query's rarest word that some message holds."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w{3,}", text.lower()))

    counts = Counter(word for message in commits.values() for word in words(message))
    rankings = []
    for text, _ in queries:
        word = min(words(text) & counts.keys(), key=lambda w: (counts[w], w), default=text)
        asked = ("log", "--no-walk", "--stdin", "--format=%H", "-i", "-F", f"--grep={word}")
        rankings.append(git(project, *asked, stdin="\n".join(commits) + "\n").split())
    return rankings


def reciprocal_ranks(rankings: list[list[str]], queries: list[Query]) -> list[float]:
    return [
        next((1 / rank for rank, commit in enumerate(ranking[:DEPTH], 1) if commit in right), 0)
        for ranking, (_, right) in zip(rankings, queries, strict=True)
    ]


def report(name: str, scores: list[float], baseline: list[float] | None = None) -> None:
    recall = sum(score >= 1 / 5 for score in scores) / len(scores)
    row = f"{name:44} recall@5 {recall:.3f}  MRR@{DEPTH} {sum(scores) / len(scores):.3f}"
    if baseline:
        gains, rng = [a - b for a, b in zip(scores, baseline, strict=True)], random.Random(1)
        means = sorted(sum(rng.choices(gains, k=len(gains))) / len(gains) for _ in range(2000))
        row += f"  over BM25, 95%: {means[50]:+.3f} to {means[-50]:+.3f}"
    print(row, flush=True)


def measure(index: Index, commit_of: dict[str, str], queries: list[Query]) -> None:
    baseline = None
    for name, (mode, rerank, method) in _METHODS.items():
        rankings = []
        for text, _ in queries:
            found = search(index, text, None, DEPTH, mode, rerank)
            if found.method != method:
                raise SystemExit(f"cannot measure {name}: {found.note}")
            rankings.append([commit_of[hit.record.id] for hit in found.hits])
        scores = reciprocal_ranks(rankings, queries)
        report(name, scores, baseline)
        baseline = baseline or scores


def tune(index: Index, commit_of: dict[str, str], queries: list[Query]) -> None:
    seen = []
    for text, _ in queries:
        views = {"bm25": best_matches(index, text, Filter(), 50)}
        views["embedding"] = fusion.by_meaning(index, text, Filter(), 50, True, None).scores
        seen.append(views | {"rerank": fusion.reranked(index, text, views)})
    for offset, embedding, rerank in itertools.product((2, 5, 20, 60), (0, 0.5, 1), (0, 1, 2, 4)):
        votes = {"bm25": 1, "embedding": embedding, "rerank": rerank}
        rankings = [[commit_of[key] for key in fusion.fuse(v, offset, votes)] for v in seen]
        name = f"offset {offset}, embedding {embedding}, rerank {rerank}"
        report(name, reciprocal_ranks(rankings, queries))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("project", type=Path, help="a clone of the project")
    parser.add_argument("--rev", default="HEAD", help="read it as of this commit")
    parser.add_argument("--records", type=int, default=3000, help="the newest so many commits")
    parser.add_argument("--queries", type=int, default=200, help="a seeded sample of so many")
    parser.add_argument("--tune", action="store_true", help="try many ways to fuse the rankers")
    args = parser.parse_args()
    commits = read_commits(args.project, args.rev, args.records)
    found = read_queries(args.project, args.rev, commits)
    queries = list({clean(text): right for text, right in found if right}.items())
    if not queries:
        parser.error("no changelog entry names one of those commits")
    queries = random.Random(1).sample(queries, min(args.queries, len(queries)))
    print(f"{next(iter(commits))[:10]}: {len(commits)} records, {len(queries)} queries", flush=True)
    os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    with tempfile.TemporaryDirectory(prefix="agentgit-retrieval-") as scratch:
        index, commit_of = fill(Path(scratch), commits)
        report("git log --grep", reciprocal_ranks(grep(args.project, commits, queries), queries))
        (tune if args.tune else measure)(index, commit_of, queries)


if __name__ == "__main__":
    main()
