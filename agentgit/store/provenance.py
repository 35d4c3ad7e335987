"""Who published a record, and whether a signature bears that out."""

from typing import NamedTuple

from agentgit.git.objects import look_up
from agentgit.git.ref_history import latest_changes
from agentgit.git.repo import Repo
from agentgit.git.signatures import check_signature
from agentgit.model.encoding import journal_path
from agentgit.model.ids import CommitId, record_id
from agentgit.model.record import DebriefRecord, Json, Record
from agentgit.store.record_files import read_contents
from agentgit.store.refs import DEBRIEFS, JOURNALS, record_refs
from agentgit.store.snapshot import Snapshot
from agentgit.workspace.workspace import Workspace


class Publication(NamedTuple):
    """The commit that put a record on a remote."""

    publisher: str  # only a claim, unless `verified`
    commit: CommitId
    signature: str  # none, good, bad, untrusted, expired, revoked, or unchecked (no key for it)

    @property
    def verified(self) -> bool:
        return self.signature == "good"

    def as_json(self) -> Json:
        return {
            "publisher": self.publisher,
            "commit": self.commit,
            "verified": self.verified,
            "signature": self.signature,
        }


def find_publication(workspace: Workspace, record: Record) -> Publication | None:
    """How `record` was published; None if no remote was seen to hold it."""
    repo = workspace.repo
    # A journal entry, which always has `v`, may call its kind "debrief" too.
    if isinstance(record, DebriefRecord) and "v" not in record.fields:
        stream = DEBRIEFS
        path = record.path
    else:
        stream = JOURNALS
        path = journal_path(record)
    for tip in _published_tips(workspace, stream):
        trees = Snapshot(repo, tip).trees
        blobs = look_up(repo, [f"{tree}:{path}" for tree in trees])
        holders = {tree: blob for tree, blob in zip(trees, blobs, strict=True) if blob}
        for tree, data in zip(holders, read_contents(repo, list(holders.values())), strict=True):
            if data and record_id(data) == record.id:
                return _describe(repo, latest_changes(repo, tree, path, 1)[0])
    return None


def _published_tips(workspace: Workspace, stream: str) -> list[CommitId]:
    """The chosen remote's first. A bare repository that has fetched nothing is the remote."""
    refs = record_refs(workspace.repo)
    fetched = refs.fetched(stream)
    if not fetched and workspace.repo.root is None:
        return list(refs.tips(stream))
    chosen_first = sorted(
        fetched, key=lambda ref: not ref.endswith(f"/{workspace.remote}/{stream}")
    )
    return list(dict.fromkeys(fetched[ref] for ref in chosen_first))


def _describe(repo: Repo, commit: CommitId) -> Publication:
    check = check_signature(repo, commit)
    publisher = check.committer
    # A trusted key vouches for its owner, not for whatever name the commit gives.
    if check.verdict == "good" and _address(check.signer) != _address(publisher):
        publisher = check.signer
    return Publication(publisher, commit, check.verdict)


def _address(who: str) -> str:
    return who.rpartition("<")[2].rstrip(">").lower()
