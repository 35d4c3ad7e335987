"""Looking one record up by its id, or the records behind one commit."""

from agentgit.index.queries import find
from agentgit.model.record import Record
from agentgit.service.caller import Caller
from agentgit.service.opening import open_index
from agentgit.status.status import Assessor, Standing

__all__ = ["find_record", "record_status"]


def find_record(caller: Caller, prefix: str) -> Record:
    """The one record whose id starts with `prefix`."""
    return find(open_index(caller), prefix)


def record_status(caller: Caller, prefix: str) -> Standing:
    """That record with its status, judged against the working files."""
    index = open_index(caller)
    (status,) = Assessor(index).assess([find(index, prefix)])
    return status
