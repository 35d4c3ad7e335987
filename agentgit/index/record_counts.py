"""Counts records without reading them."""

from agentgit.index.index import Index
from agentgit.index.queries import Filter


def count_matching(index: Index, wanted: Filter) -> int:
    condition, values = wanted.where()
    ((total,),) = index.query(f"SELECT count(*) FROM records r WHERE {condition}", values)
    return int(total)
