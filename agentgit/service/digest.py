"""Gives the reasoning behind a range of commits."""

from agentgit.formats.digest import Digest, make_digest
from agentgit.formats.overturned import ACTS, Overturned
from agentgit.service.caller import Caller
from agentgit.service.exportable_index import open_outgoing_index

__all__ = ["ACTS", "Digest", "Overturned", "digest"]


def digest(caller: Caller, commits: str, with_held: bool = False) -> Digest:
    """`commits` is a range such as `A..B`, or one commit."""
    return make_digest(open_outgoing_index(caller, with_held), commits)
