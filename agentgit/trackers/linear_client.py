"""Linear's GraphQL endpoint: its errors, its pages, and the ids that we choose for it."""

from collections.abc import Iterator
from uuid import UUID

from blake3 import blake3

from agentgit.model.record import Json
from agentgit.trackers.http import MAX_PAGES, Api
from agentgit.trackers.items import RefusedError


class AlreadyThereError(RefusedError):
    """Something with the id that we gave was created before."""


def ask(api: Api, query: str, **variables: object) -> Json:
    """The data of a reply. Every mutation of ours names its id, so any can be sent again."""
    reply = api.send("POST", api.url, {"query": query, "variables": variables}, repeatable=True)
    with api.parsing():
        answer = reply.json()
        if not answer.get("errors"):
            return dict(answer["data"])
        error = answer["errors"][0]
        details = error.get("extensions") or {}
        if details.get("type") == "authentication error":
            raise api.wrong_token()
        message = error["message"]
        words = f"{api.host} refused: {api.quote(details.get('userPresentableMessage') or message)}"
        if "conflict on insert" in message.lower():
            raise AlreadyThereError(words)
        raise RefusedError(words)


def pages(api: Api, query: str, *path: str, **variables: object) -> Iterator[Json]:
    """Each node of the connection that lies at `path` in the data."""
    after = None
    for _ in range(MAX_PAGES):
        page = ask(api, query, after=after, **variables)
        for name in path:
            page = page[name]
        yield from page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return
        after = page["pageInfo"]["endCursor"]
    raise api.too_many_pages()


def id_for(marker: str, team_id: str) -> str:
    """The UUID of what is made from a node. Its ends are the marker, and its middle checks them.

    Linear takes only version 4, whose fixed bits all lie in that middle.
    """
    check = blake3(f"{marker} {team_id}".encode()).hexdigest(4)
    return str(UUID(marker[:12] + check + marker[12:], version=4))


def marker_in(uuid: str, team_id: str) -> str:
    """The marker that `id_for` put in a UUID; empty for one that Linear chose."""
    digits = uuid.replace("-", "")
    marker = digits[:12] + digits[20:]
    try:
        return marker if id_for(marker, team_id) == uuid else ""
    except ValueError:
        return ""
