"""The types in which the service gives a record's status."""

from agentgit.anchors.line_ranges import as_ranges
from agentgit.status.freshness import Freshness
from agentgit.status.status import Status

__all__ = ["Freshness", "Status", "as_ranges"]
