"""How often a prompt meets a dead end. Run it in a clone, after `git agent learn`.

The prompts are those that Entire keeps on a branch of some clone. With --subjects, this clone's
commit subjects stand in for prompts, each against the dead ends that were known by its time.
Every match is printed, to be labelled as apt or not.
"""

import argparse
import subprocess
from collections import Counter

from agentgit.index.index import Index
from agentgit.index.queries import Filter, select
from agentgit.lessons.similar_plans import LEARNT_THRESHOLD, THRESHOLD, likenesses
from agentgit.workspace.workspace import Workspace

BRANCH = "entire/checkpoints/v1"
THRESHOLDS = sorted({1.0, 1.2, 2.0, THRESHOLD, LEARNT_THRESHOLD})
ANY_TIME = "9"


def git(*args: str) -> str:
    done = subprocess.run(["git", *args], capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def entire_prompts(clone: str) -> dict[str, str]:
    """Each distinct prompt, without what the client put there in a person's place."""
    rows = git("-C", clone, "ls-tree", "-r", BRANCH).splitlines()
    blobs = sorted({row.split()[2] for row in rows if row.endswith("/prompt.txt")})
    files = [git("-C", clone, "cat-file", "blob", blob) for blob in blobs]
    prompts = [prompt.strip() for file in files for prompt in file.split("\n\n---\n\n")]
    not_typed = ("<", "[Request interrupted", "This session is being", "Base directory for")
    return {prompt: ANY_TIME for prompt in prompts if prompt and not prompt.startswith(not_typed)}


def commit_subjects(count: int) -> dict[str, str]:
    """Each subject with its commit's day, without the reverts themselves."""
    rows = git("log", f"-{count}", "--no-merges", "--format=%cs %s").splitlines()
    return {row[11:]: row[:10] for row in rows if "revert" not in row.lower()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--prompts", metavar="CLONE", help=f"a clone with the branch {BRANCH}")
    source.add_argument("--subjects", type=int, metavar="N", help="the last N commits' subjects")
    parser.add_argument("--show", type=float, default=THRESHOLD, help="print from this score up")
    options = parser.parse_args()
    texts = (
        entire_prompts(options.prompts) if options.prompts else commit_subjects(options.subjects)
    )
    index = Index(Workspace())
    fired: Counter[float] = Counter()
    for text, day in texts.items():
        alike = likenesses(index, text, THRESHOLDS[0])
        known = [each for each in alike if each.record.time[:10] < day]
        if not known:
            continue
        score, record = known[0]
        fired.update(threshold for threshold in THRESHOLDS if score >= threshold)
        if score >= options.show:
            print(f"{score:.2f} {record.summary[:90]!r} <- {text[:150]!r} ({len(text)})")
    print(f"{len(texts)} texts, {len(select(index, Filter(kinds=['dead_end'])))} dead ends")
    for threshold in THRESHOLDS:
        print(f"from {threshold}: {fired[threshold]} ({fired[threshold] / len(texts):.2%})")


if __name__ == "__main__":
    main()
