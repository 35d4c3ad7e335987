"""Comments on an issue or a pull request, on GitHub or Gitea."""

import re
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.trackers.http import Api
from agentgit.trackers.items import RefusedError
from agentgit.trackers.outgoing_text import without_mentions

MAX_COMMENT = 60_000  # characters. GitHub takes 65,536


class PostedComment(NamedTuple):
    action: str  # created, updated or unchanged
    url: str


def repository_path(repository: str) -> str:
    """Where `OWNER/NAME` lies in the API."""
    if not re.fullmatch(r"\w[\w.-]*/(?!\.\.?$)[\w.-]+", repository, re.ASCII):
        raise AgentGitError(f"{repository[:80]!r} is not a repository; write it as OWNER/NAME")
    return f"/repos/{repository}"


def is_bot(user: Json) -> bool:
    """Whether an account is an installed app's or a workflow's. Gitea gives those ids below 0."""
    return bool(user.get("type") == "Bot" or user.get("id", 0) < 0)


def own_login(api: Api) -> str:
    """Whose token it is. Empty for a workflow's token, which may not ask."""
    try:
        return str(api.call("GET", "/user")["login"])
    except RefusedError:
        return ""


def put_comment(
    api: Api, repository: str, number: int, name: str, text: str, once: bool = False
) -> PostedComment:
    """Keep one comment called `name`: add it, or edit the one that this account left before.

    With `once`, anyone's comment of that name is enough, and stays as it is.
    """
    issues = f"{repository_path(repository)}/issues"
    marker = f"<!-- agentgit:{name} -->"
    text = without_mentions(text.strip())
    if len(text) > MAX_COMMENT:
        text = without_mentions(text[:MAX_COMMENT]) + "\n\n(cut short)"
    body = f"{text}\n\n{marker}"
    comments = api.pages(f"{issues}/{number}/comments")
    marked = [each for each in comments if (each["body"] or "").rstrip().endswith(marker)]
    if marked and once:
        return PostedComment("unchanged", marked[0]["html_url"])
    login = own_login(api) if marked else ""
    for comment in marked:
        user = comment["user"] or {}
        is_ours = user.get("login") == login if login else is_bot(user)
        if comment["body"].strip() == body and is_ours:
            return PostedComment("unchanged", comment["html_url"])
        if is_ours:
            api.call("PATCH", f"{issues}/comments/{int(comment['id'])}", {"body": body})
            return PostedComment("updated", comment["html_url"])
    created = api.call("POST", f"{issues}/{number}/comments", {"body": body})
    return PostedComment("created", created["html_url"])
