"""Opens the adapter for a connection."""

from collections.abc import Iterator
from contextlib import contextmanager

from agentgit.trackers.connection import Connection
from agentgit.trackers.gitea import Gitea
from agentgit.trackers.github import GitHub
from agentgit.trackers.http import Api, Notify
from agentgit.trackers.items import Tracker
from agentgit.trackers.linear import Linear


@contextmanager
def open_tracker(connection: Connection, notify: Notify) -> Iterator[Tracker]:
    with Api(connection.kind, connection.url, notify) as api:
        if connection.kind == "linear":
            yield Linear(api, connection)
        else:
            yield (GitHub if connection.kind == "github" else Gitea)(api, connection)
