"""The background job that learns from a long history."""

import sys

from agentgit.index.index import Index
from agentgit.lessons.keep_learning import learn
from agentgit.system.background import ThisJob
from agentgit.workspace.workspace import Workspace


def learn_in_background(folder: str) -> None:
    job = ThisJob()

    def report(done: int, total: int, _label: str) -> None:
        if not job.is_wanted():
            raise SystemExit
        job.report(0, done, total)

    learn(Index(Workspace(folder)), report)


if __name__ == "__main__":
    learn_in_background(sys.argv[1])
