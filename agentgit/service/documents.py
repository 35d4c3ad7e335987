"""Building a document from the records."""

from agentgit.planning.documents import DOCUMENT_NAMES, Document, build_document
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller

__all__ = ["DEFAULT_LIMIT", "DOCUMENT_NAMES", "Document", "render"]

DEFAULT_LIMIT = 200


def render(
    caller: Caller,
    name: str,
    task: str | None = None,
    as_of: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Document:
    """Return a document built from the newest `limit` records of each kind.

    `task` keeps to that task's records, and `as_of` to those written before that commit.
    """
    return build_document(open_index(caller), name, task, as_of, limit)
