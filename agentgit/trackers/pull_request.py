"""Which pull request is meant: the one that was named, or the one that CI is running for."""

import json
import os
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.trackers.access import api_url


class PullRequest(NamedTuple):
    """What is not known is empty, or 0."""

    host: str = ""  # github or gitea
    url: str = ""
    repository: str = ""  # as OWNER/NAME
    number: int = 0


def completed(given: PullRequest, connected: PullRequest) -> PullRequest:
    """Fill in what was not given from CI's variables, or else from the `connected` tracker."""
    if given.url and not given.host:
        raise AgentGitError("--url does not say whose token to send; add --host github or gitea")
    usual = _from_actions() or connected
    if given.host not in ("", usual.host):  # one host's token must not go to another's address
        usual = PullRequest()
    host = given.host or usual.host or "github"
    repository = given.repository or usual.repository
    number = given.number or usual.number
    if not number:
        raise AgentGitError("no pull request is named; add --pr NUMBER")
    if not repository:
        raise AgentGitError("no repository is named; add --repo OWNER/NAME")
    return PullRequest(host, api_url(host, given.url or usual.url), repository, number)


def _from_actions() -> PullRequest | None:
    """Gitea's runner sets the same variables as GitHub's. Only its API is at /api/v1."""
    url = os.environ.get("GITHUB_API_URL", "").rstrip("/")
    if not url:
        return None
    host = "gitea" if url.endswith("/api/v1") else "github"
    return PullRequest(host, url, os.environ.get("GITHUB_REPOSITORY", ""), _number_in_event())


def _number_in_event() -> int:
    try:
        with open(os.environ["GITHUB_EVENT_PATH"], "rb") as file:
            return int(json.load(file)["pull_request"]["number"])
    except (KeyError, OSError, TypeError, ValueError):  # the event is of another kind
        return 0
