"""The manifest: the one file on a ref that is not a record."""

from __future__ import annotations

import json

from agentgit.model.encoding import FORMAT_VERSION, MalformedRecordError, parse_json
from agentgit.model.ids import is_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json

MANIFEST = ".store.json"
MAX_MANIFEST_BYTES = 1 << 20
MAX_SEALED = 10_000
MAX_NUMBER = 2**53 - 1
SEAL_AT = 20_000  # a receiver walks the tip's whole tree on every push and fetch


def new_manifest() -> Json:
    return {"format": FORMAT_VERSION, "min_writer": FORMAT_VERSION, "epoch": 0, "sealed": []}


def encode_manifest(manifest: Json) -> bytes:
    return json.dumps(manifest, sort_keys=True, indent=1).encode() + b"\n"


def parse_manifest(data: bytes | None, id_length: int) -> Json | None:
    """None if it is not sound. Keys that we do not know are kept."""
    try:
        manifest = parse_json(data or b"")
    except MalformedRecordError:
        return None
    if not isinstance(manifest, dict) or not isinstance(sealed := manifest.get("sealed"), list):
        return None
    counts = (manifest.get("epoch"), manifest.get("min_writer"), manifest.get("count", 0))
    if len(sealed) > MAX_SEALED or not all(type(n) is int and 0 <= n <= MAX_NUMBER for n in counts):
        return None
    ids = all(is_hash(oid) and len(oid) == id_length for oid in sealed)
    return manifest if ids and len(set(sealed)) == len(sealed) else None
