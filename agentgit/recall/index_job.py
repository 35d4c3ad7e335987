"""The background job that indexes a large store: first its records, then their words."""

import sys

from agentgit.index.building import RECORDS, WORDS
from agentgit.index.index import Index
from agentgit.index.word_table import catch_up
from agentgit.system.background import ThisJob
from agentgit.workspace.workspace import Workspace


def build_index(git_dir: str) -> None:
    job = ThisJob()

    def report(stage: int, done: int = 0, total: int = 1) -> None:
        if not job.is_wanted():
            raise SystemExit
        job.report(stage, done, total)

    report(RECORDS)
    index = Index(Workspace(git_dir), lambda done, total: report(RECORDS, done, total))
    report(WORDS)
    catch_up(index, lambda done, total, _label: report(WORDS, done, total))


if __name__ == "__main__":
    build_index(sys.argv[1])
