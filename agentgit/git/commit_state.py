"""The commit being made: whether it merges, how HEAD got here, and its message's trailers."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

_NO_COMMENTS = "\x01"  # a comment character that no line starts with


class HeadMove(NamedTuple):
    """One entry of HEAD's reflog."""

    commit: CommitId
    how: str  # such as "commit (amend): Fix a typo"


def is_merging(repo: Repo) -> bool:
    return os.path.exists(os.path.join(repo.git_dir, "MERGE_HEAD"))


def head_moves(repo: Repo, count: int) -> list[HeadMove]:
    """Return HEAD's last moves, the latest first. There may be no reflog."""
    options = ("--walk-reflogs", f"-{count}", "--no-show-signature", "--format=%H %gs")
    moves = []
    for row in repo.git("log", *options, "HEAD", "--", check=False).text.split("\n"):
        if row:
            commit, _, how = row.partition(" ")
            moves.append(HeadMove(CommitId(commit), how))
    return moves


def undone_by_reset(moves: Sequence[HeadMove]) -> CommitId | None:
    """Return the commit that HEAD left, if the first of `moves` was a reset."""
    if len(moves) < 2:
        return None
    latest, previous = moves[:2]
    if latest.how.startswith("reset:") and latest.commit != previous.commit:
        return previous.commit
    return None


def head_trailer_values(repo: Repo, key: str) -> list[str]:
    """Return the words of the trailers with this key in HEAD's message."""
    values_only = f"--format=%(trailers:key={key},valueonly)"
    return repo.git("log", "-1", "--no-show-signature", values_only).text.split()


def parse_trailers(repo: Repo, message: str) -> list[str]:
    """Return the lines that git takes for trailers in a message that holds no comments."""
    no_comments = ("-c", f"core.commentChar={_NO_COMMENTS}")
    command = (*no_comments, "interpret-trailers", "--parse", "--no-divider")
    return repo.git(*command, stdin=message.encode(errors="replace")).text.split("\n")
