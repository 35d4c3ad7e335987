"""Old names. This file goes once nothing imports it."""

from agentgit.git.object_reader import MAX_COMMIT_BYTES, ObjectReader
from agentgit.git.repo import Repo

__all__ = ["MAX_COMMIT_BYTES", "Reader", "close_reader", "descends", "reader"]

Reader = ObjectReader
descends = Repo.descends
close_reader = Repo.close_reader


def reader(repo: Repo) -> ObjectReader:
    return repo.reader
