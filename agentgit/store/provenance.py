"""Who published a record, and whether a signature bears that out."""

from __future__ import annotations

from agentgit.git.cat_file import MAX_COMMIT_BYTES, reader
from agentgit.git.objects import look_up
from agentgit.model.encoding import journal_path
from agentgit.model.ids import record_id
from agentgit.model.record import Json, Record
from agentgit.store.merge_fetched import record_refs
from agentgit.store.refs import DEBRIEFS, JOURNALS, LOCAL
from agentgit.store.snapshot import Snapshot
from agentgit.store.union import read_contents

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.git.repo import Repo
    from agentgit.workspace.workspace import Workspace

_VERDICTS = {
    "G": "good",
    "B": "bad",
    "U": "untrusted",
    "X": "expired",
    "Y": "expired",
    "R": "revoked",
}


def provenance(workspace: Workspace, record: Record) -> Json | None:
    """The commit that put `record` on a remote; None if no remote was seen to hold it.

    `signature` is none, good, bad, untrusted, expired, revoked, or unchecked (no key to check it
    with). `publisher` is only a claim unless `verified`.
    """
    repo = workspace.repo
    stream = (
        DEBRIEFS if "content_sha256" in record.fields and "v" not in record.fields else JOURNALS
    )
    path = record.field_text("path") if stream == DEBRIEFS else journal_path(record)
    for tip in _published_tips(workspace, stream):
        trees = Snapshot(repo, tip).trees
        blobs = look_up(repo, [f"{tree}:{path}" for tree in trees])
        held = {tree: blob for tree, blob in zip(trees, blobs, strict=True) if blob}
        for tree, data in zip(held, read_contents(repo, list(held.values())), strict=True):
            if data and record_id(data) == record.id:
                commit = repo.git("rev-list", "-1", tree, "--", path).text
                return _describe(repo, commit)
    return None


def _published_tips(workspace: Workspace, stream: str) -> list[str]:
    """The chosen remote's first. A bare repository that has fetched nothing is the remote."""
    refs = {r: tip for r, tip in record_refs(workspace.repo).items() if r.endswith(f"/{stream}")}
    fetched = [ref for ref in refs if not ref.startswith(LOCAL)]
    fetched.sort(key=lambda ref: not ref.endswith(f"/{workspace.remote}/{stream}"))
    if not fetched and workspace.repo.root is None:
        return list(refs.values())
    return list(dict.fromkeys(refs[ref] for ref in fetched))


def _describe(repo: Repo, commit: str) -> Json:
    (raw,) = reader(repo).contents([commit], "commit", MAX_COMMIT_BYTES)
    header = (raw or b"").partition(b"\n\n")[0]
    committer = header.partition(b"\ncommitter ")[2].partition(b"\n")[0].decode(errors="replace")
    publisher, signature = committer[: committer.rfind(">") + 1][:200], "none"
    if b"\ngpgsig" in header:
        asked = repo.git("log", "-1", "--no-show-signature", "--format=%G?%GS", commit, check=False)
        answer = asked.out.decode(errors="replace").strip()
        signature, signer = _VERDICTS.get(answer[:1], "unchecked"), answer[1:]
        # A trusted key vouches for its owner, not for whatever name the commit gives.
        if signature == "good" and _address(signer) != _address(publisher):
            publisher = signer
    verified = signature == "good"
    return {"publisher": publisher, "commit": commit, "verified": verified, "signature": signature}


def _address(who: str) -> str:
    return who.rpartition("<")[2].rstrip(">").lower()
