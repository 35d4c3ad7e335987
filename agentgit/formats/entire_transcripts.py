"""Finds the transcripts that Entire keeps in its checkpoints, for `import transcripts`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from agentgit.errors import AgentGitError
from agentgit.formats.entire_layouts import METADATA, list_checkpoints
from agentgit.formats.json_fields import text_at
from agentgit.formats.json_parsing import MAX_ITEM_BYTES, decode_text, parse_object
from agentgit.git.commit_files import blob_sizes
from agentgit.git.objects import read_blob, read_blobs
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId

_PART = re.compile(r"full\.jsonl(\.\d{3})?")  # Entire cuts a transcript every 50 MiB
_MAX_PART_BYTES = 64 << 20


def longest_transcripts(repo: Repo) -> dict[str, list[BlobId]]:
    """Returns the parts of one transcript for each session, by the name of its checkpoint.

    Each checkpoint holds its session from the start, so the longest copy holds the others.
    """
    folders = list_checkpoints(repo, []).folders
    parts_in = {
        folder: [files[name] for name in sorted(files) if _PART.fullmatch(name)]
        for folder, files in folders.items()
    }
    sizes = blob_sizes(repo, [part for parts in parts_in.values() for part in parts])
    documents = read_blobs(repo, [files[METADATA] for files in folders.values()], MAX_ITEM_BYTES)
    sessions = dict(zip(folders, map(_session_in, documents), strict=True))
    longest = {}
    for folder in sorted(folders, key=lambda each: sum(sizes.get(p, 0) for p in parts_in[each])):
        if parts_in[folder]:
            longest[sessions[folder] or folder.name] = folder
    return {f"{folder.name} transcript": parts_in[folder] for folder in sorted(longest.values())}


def lines_in(repo: Repo, parts: list[BlobId]) -> Iterator[bytes]:
    for part in parts:
        data = read_blob(repo, part, _MAX_PART_BYTES)
        if data is None:
            raise AgentGitError("it is missing from this clone, or has a part over 64 MiB")
        yield from BytesIO(data)


def _session_in(metadata: bytes | None) -> str:
    with suppress(AgentGitError):  # `import entire` reports it, and the transcript may be sound
        return text_at(parse_object(decode_text(metadata)), "session_id")
    return ""
