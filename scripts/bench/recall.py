"""Lexical search and the brief, as whole processes, with a listing and one record beside them."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bench.lab import PYTHON, Job, Lab


def run(lab: Lab) -> None:
    for work in lab.stores():
        for jobs in _groups(lab, work):
            lab.compare({"python -c pass": Job(PYTHON, lab.scratch)} | jobs)


def _groups(lab: Lab, work: Path) -> Iterator[dict[str, Job]]:
    changed = lab.git(work, "log", "-300", "--format=", "--name-only").split("\n")
    files = [path for path, _ in Counter(changed).most_common() if (work / path).is_file()]
    subjects = lab.git(work, "log", "-300", "--format=%s").split("\n")[::7]
    queries = [" ".join(re.findall(r"[A-Za-z]\w+", subject)[:4]) or "fix" for subject in subjects]
    newest = json.loads(lab.git(work, "agent", "log", "-n", "1", "--kind", "decision", "--json"))
    search = ["git", "agent", "search", "--mode", "lexical"]
    brief = ["git", "agent", "brief"]
    lab.git(work, *search[1:], "--json", queries[0])  # builds the table of words, or waits for it

    edited = itertools.cycle(files[::10])

    def commit() -> None:
        """A line is added to a file that the project changes often."""
        with (work / next(edited)).open("a") as file:
            file.write("\n")
        lab.git(work, "-c", "core.hooksPath=/dev/null", "commit", "-qam", "Add a line")

    def in_turn(command: list[str], values: list[str], after_commit: bool = False) -> Job:
        argv = [*command, ""]
        turns = itertools.cycle(values)

        def prepare() -> None:
            argv[-1] = next(turns)
            if after_commit:
                commit()

        return Job(argv, work, prepare=prepare)

    yield {
        "search, repeated": Job([*search, queries[0]], work),
        "brief FILE, repeated": Job([*brief, files[0]], work),
        "brief, repeated": Job(brief, work),
        "log -n 20": Job(["git", "agent", "log", "-n", "20"], work),
        "show, repeated": Job(["git", "agent", "show", newest["id"]], work),
    }
    yield {
        "search, a new query": in_turn(search, queries),
        "brief, a new file": in_turn(brief, files),
    }
    head = lab.git(work, "rev-parse", "HEAD")
    yield {
        "search, first after a commit": in_turn(search, queries, after_commit=True),
        "brief, first after a commit": Job(brief, work, prepare=commit),
    }
    lab.git(work, "reset", "-q", "--hard", head)
