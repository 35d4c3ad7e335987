"""Reads a patch whose context is the whole file, and so holds both versions of each text file."""

from agentgit.git.raw_diff import ChangedFile, parse_raw
from agentgit.model.ids import BlobId


def read_patch(output: bytes) -> tuple[list[ChangedFile], dict[BlobId, bytes]]:
    """Returns the files, and their blobs' contents, from a diff with `--raw -z -p --full-index`."""
    listing, _, patches = output.partition(b"\0\0")
    blobs = {}
    for patch in patches.removesuffix(b"\n").split(b"\ndiff --git "):
        header, has_hunk, hunk = patch.partition(b"\n@@ ")
        if has_hunk:
            both_ids = header.partition(b"\nindex ")[2].split()[0]  # as in `index OLD..NEW 100644`
            old_id, new_id = both_ids.decode().split("..")
            lines = hunk.split(b"\n")[1:]
            blobs[BlobId(old_id)] = _version(lines, without=b"+")
            blobs[BlobId(new_id)] = _version(lines, without=b"-")
    return parse_raw(listing), blobs


def _version(lines: list[bytes], without: bytes) -> bytes:
    kept: list[bytes] = []
    was_kept = False
    for line in lines:
        if line.startswith(b"\\"):  # `\ No newline at end of file`, of the line before
            if was_kept:
                kept[-1] = kept[-1].removesuffix(b"\n")
            continue
        was_kept = not line.startswith(without)
        if was_kept:
            kept.append(line[1:] + b"\n")
    return b"".join(kept)
