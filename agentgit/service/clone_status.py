"""Reports on a clone: its session, unpublished records, hooks and clients."""

from agentgit.clients.connect import ABSENT, CONNECTED
from agentgit.doctor.clone_status import CloneStatus, SessionStatus, status_of_clone
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller

__all__ = ["ABSENT", "CONNECTED", "CloneStatus", "SessionStatus", "clone_status"]


def clone_status(caller: Caller) -> CloneStatus:
    """Returns the state of the clone, once pending edits are settled. It uses no network."""
    return status_of_clone(open_index(caller))
