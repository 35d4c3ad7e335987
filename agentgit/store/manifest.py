"""The manifest: the one file on a ref that is not a record."""

import json

from agentgit.git.repo import Repo
from agentgit.model.encoding import FORMAT_VERSION, MalformedRecordError, parse_json
from agentgit.model.ids import CommitId, is_hash
from agentgit.model.record import Json

MANIFEST = ".store.json"
MAX_MANIFEST_BYTES = 1 << 20
MAX_SEALED = 10_000
MAX_NUMBER = 2**53 - 1
SEAL_AT = 20_000  # a receiver walks the tip's whole tree on every push and fetch

_EMPTY: Json = {"format": FORMAT_VERSION, "min_writer": FORMAT_VERSION, "epoch": 0, "sealed": []}


class Manifest:
    """A sound manifest, by default that of a new ref. Keys that we do not know are kept.

    A commit's tree is kept small by *sealing* it when it is full: the next commit starts from an
    empty tree, and its manifest names the sealed commit, whose records still count.
    """

    def __init__(self, stored: Json = _EMPTY) -> None:
        self._stored = stored
        self.min_writer: int = stored["min_writer"]  # the oldest format that may publish here
        self.epoch: int = stored["epoch"]  # how many purges have rewritten the history
        self.sealed: list[CommitId] = list(stored["sealed"])  # oldest first
        self.count: int = stored.get("count", 0)  # about how many records its own tree holds

    def replace(
        self,
        epoch: int | None = None,
        sealed: list[CommitId] | None = None,
        count: int | None = None,
    ) -> "Manifest":
        """A copy with these values changed."""
        changes = {"epoch": epoch, "sealed": sealed, "count": count}
        given = {name: value for name, value in changes.items() if value is not None}
        return Manifest(self._stored | given)

    def encode(self) -> bytes:
        return json.dumps(self._stored, sort_keys=True, indent=1).encode() + b"\n"


def read_manifest(repo: Repo, commit: CommitId) -> Manifest | None:
    """A commit's manifest; None if it is missing or not sound."""
    (data,) = repo.reader.contents([f"{commit}:{MANIFEST}"], "blob", MAX_MANIFEST_BYTES)
    return parse_manifest(data or b"", len(commit))


def parse_manifest(data: bytes, id_length: int) -> Manifest | None:
    """The manifest in `data`; None if it is not sound."""
    try:
        stored = parse_json(data)
    except MalformedRecordError:
        return None
    if not isinstance(stored, dict) or not _is_list_of_commits(stored.get("sealed"), id_length):
        return None
    for number in (stored.get("epoch"), stored.get("min_writer"), stored.get("count", 0)):
        if type(number) is not int or not 0 <= number <= MAX_NUMBER:
            return None
    return Manifest(stored)


def _is_list_of_commits(sealed: object, id_length: int) -> bool:
    if not isinstance(sealed, list) or len(sealed) > MAX_SEALED:
        return False
    are_ids = all(is_hash(oid) and len(oid) == id_length for oid in sealed)
    return are_ids and len(set(sealed)) == len(sealed)
