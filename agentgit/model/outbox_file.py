"""A record as a file in the outbox. These rules are part of the stored format.

The file is JSON that stands for the record's bytes, and not those bytes themselves: a checkout may
change its line endings, and a formatter its spaces, and either would change the record's id.
"""

import json

from agentgit.errors import AgentGitError
from agentgit.model.encoding import MalformedRecordError, encode, parse_json
from agentgit.model.ids import RecordId, record_id

OUTBOX = ".agentgit/outbox"
ORIGIN = "outbox"  # what such a record gives as `foreign`


def outbox_path(key: RecordId) -> str:
    return f"{OUTBOX}/{key}.json"


def pack(stream: str, data: bytes) -> bytes:
    """`{STREAM: FIELDS}` for a journal entry in canonical form, and else `{STREAM: [LINE...]}`."""
    content: object = data.decode().splitlines(keepends=True)
    if data.startswith(b"{") and encode(fields := parse_json(data)) == data:
        content = fields
    return json.dumps({stream: content}, ensure_ascii=False, indent=2).encode() + b"\n"


def unpack(path: str, file: bytes) -> tuple[str, bytes]:
    """The stream and the bytes of the record that a file stands for."""
    try:
        ((stream, content),) = json.loads(file).items()
        data = encode(content) if isinstance(content, dict) else "".join(content).encode()
    except (ValueError, TypeError, AttributeError, RecursionError, AgentGitError):
        raise MalformedRecordError("it is not a record") from None
    if path != outbox_path(record_id(data)):
        raise MalformedRecordError("it was edited or renamed after it was written")
    return stream, data
