"""Keeps a digest as one comment on its pull request."""

from typing import NamedTuple

from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.trackers.access import read_token, require_http_library
from agentgit.trackers.connection import saved_connection
from agentgit.trackers.pull_request import PullRequest, completed

__all__ = ["MAX_POSTED", "Posted", "PullRequest", "find_pull_request", "post_digest"]

MAX_POSTED = 55_000  # characters, which leaves a comment room for breaking mentions


class Posted(NamedTuple):
    action: str  # created, updated or unchanged
    url: str

    def as_json(self) -> Json:
        return self._asdict()


def find_pull_request(caller: Caller, given: PullRequest, dry_run: bool = False) -> PullRequest:
    """Complete `given`, and refuse now if a post could not work, before any digest is made."""
    tracker = saved_connection(caller.open_workspace())
    connected = PullRequest()
    if tracker and tracker.kind != "linear":
        connected = PullRequest(tracker.kind, tracker.url, tracker.place)
    pull_request = completed(given, connected)
    if not dry_run:
        require_http_library()
        read_token(pull_request.host)
    return pull_request


def post_digest(caller: Caller, pull_request: PullRequest, markdown: str) -> Posted:
    """Add the comment, or edit the one that this account left before."""
    # Imported late: the HTTP library is an extra.
    from agentgit.trackers import comments, http

    host, url, repository, number = pull_request
    with http.Api(host, url, notify=caller.warn) as api, api.parsing():
        return Posted(*comments.put_comment(api, repository, number, "digest", markdown))
