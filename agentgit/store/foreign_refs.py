"""The refs that hold what was fetched from remotes that are not trusted. None is ever merged."""

from typing import NamedTuple
from urllib.parse import quote, unquote

from agentgit.git.move_refs import drop_refs
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId
from agentgit.store.refs import FOREIGN, STREAMS, TRACKING, is_foreign_ref

_LONGEST_PART = 200  # of a ref's name, which may be a file's


class ForeignTip(NamedTuple):
    remote: str  # its name or address
    stream: str
    commit: CommitId


def in_ref_name(remote: str) -> str:
    """A remote's name or address, percent-encoded so that it can be part of a ref's name."""
    name = quote(remote, safe="", errors="surrogateescape").replace(".", "%2E").replace("~", "%7E")
    parts = [name[start : start + _LONGEST_PART] for start in range(0, len(name), _LONGEST_PART)]
    return "/".join(parts)


def foreign_tips(repo: Repo) -> list[ForeignTip]:
    """A ref that names no commit, or one that is gone, is passed over."""
    tips = []
    for ref, oid in repo.refs(FOREIGN, TRACKING).items():
        stream = ref.rpartition("/")[2]
        commit = CommitId(oid)
        if stream in STREAMS and is_foreign_ref(repo, ref) and repo.reader.commits_among([commit]):
            tips.append(ForeignTip(_remote_of(ref), stream, commit))
    return tips


def drop_foreign_refs(repo: Repo, remote: str) -> None:
    refs = repo.refs(FOREIGN, TRACKING)
    theirs = [ref for ref in refs if is_foreign_ref(repo, ref) and _remote_of(ref) == remote]
    drop_refs(repo, {ref: refs[ref] for ref in theirs})


def _remote_of(ref: str) -> str:
    name = ref.split("/", 2)[2].rpartition("/")[0]
    if ref.startswith(FOREIGN):
        return unquote(name.replace("/", ""), errors="surrogateescape")
    return name
