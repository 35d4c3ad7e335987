"""What `git agent status` asks the index about the store as a whole."""

from agentgit.index.index import Index


def count_stored_records(index: Index) -> int:
    """Returns how many records this clone holds. Forgotten ones count, and learnt ones do not."""
    ((count,),) = index.query("SELECT count(*) FROM entries WHERE origin = ''")
    return int(count)


def displaced_debrief_paths(index: Index) -> list[str]:
    """Returns where each debrief lies whose own path was taken by another."""
    sql = "SELECT path FROM records WHERE kind = 'debrief' AND path GLOB '.conflicts/*'"
    return [path for (path,) in index.query(sql)]
