"""Finding the objects that a disk has damaged, and fetching them again."""

from __future__ import annotations

import hashlib
import os
import zlib

from agentgit.errors import AgentGitError
from agentgit.git.cat_file import close_reader
from agentgit.git.erase_objects import loose_path
from agentgit.git.objects import missing_objects
from agentgit.git.repo import Repo
from agentgit.git.transport import Transport
from agentgit.store.exchange import Exchange
from agentgit.store.merge_fetched import record_refs
from agentgit.workspace.workspace import Workspace

DAMAGED = "damaged"  # the private folder where they are kept
_CHUNK = 1 << 20


def damaged_objects(repo: Repo, refs: dict[str, str]) -> set[str]:
    """The refs' loose objects that do not hash to their names. Git reads them without checking."""
    if not refs:
        return set()
    walk = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any")
    done = repo.git(*walk, *set(refs.values()), "--", check=False)
    # Git stops at an object that it cannot read at all, and names it.
    named = done.err.decode(errors="replace").split() if done.code else []
    length = len(next(iter(refs.values())))
    ids = (oid for oid in (*done.text.split(), *named) if len(oid) == length and oid.isalnum())
    return {
        oid for oid in ids if os.path.exists(loose_path(repo, oid)) and not _is_sound(repo, oid)
    }


def _is_sound(repo: Repo, oid: str) -> bool:
    digest, inflater = hashlib.new("sha1" if len(oid) == 40 else "sha256"), zlib.decompressobj()
    try:
        with open(loose_path(repo, oid), "rb") as file:
            while chunk := inflater.unconsumed_tail or file.read(_CHUNK):
                digest.update(inflater.decompress(chunk, _CHUNK))
        digest.update(inflater.flush())
    except zlib.error:
        return False
    return digest.hexdigest() == oid


def restore_objects(workspace: Workspace) -> None:
    """Set damaged objects aside, since git trusts any that it has, and fetch what is missing."""
    repo = workspace.repo
    refs = record_refs(repo)
    while damaged := damaged_objects(repo, refs):
        os.makedirs(workspace.shared_file(DAMAGED), exist_ok=True)
        for oid in damaged:
            os.replace(loose_path(repo, oid), workspace.shared_file(DAMAGED, oid))
    close_reader(repo)
    if missing_objects(repo, *set(refs.values())):
        exchange = Exchange(workspace)
        refspec = f"+{exchange.prefix}*:{exchange.private}*"
        with exchange.lock:
            transport = Transport(repo, exchange.remote)
            if transport.list_refs(f"{exchange.prefix}*"):  # with none, git 2.39 waits for ever
                transport.fetch(refspec, "--refetch")
    if lost := missing_objects(repo, *set(refs.values())):
        raise AgentGitError(f"the remote lacks {len(lost)} of them too; copy them from a backup")
    workspace.drop_derived()  # it may have taken them for rubbish
