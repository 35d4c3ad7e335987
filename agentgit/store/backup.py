"""The copy of this clone's unpublished records, in files that no git command touches.

A stream has one file, of lines. A line is a record, as the JSON list `[PATH, TEXT]`, or else a
commit id: the tip of the local ref, at a time when it held every record above, and no other
unpublished one. So while the last line names the present tip, there is nothing to check.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from agentgit.model.ids import CommitId, is_hash
from agentgit.system.durable_files import append_durably, replace_durably
from agentgit.workspace.workspace import Workspace

FOLDER = "unpublished"
_TAIL_BYTES = 70  # enough for a line with the longest commit id


class Backup:
    """One stream's file. Change it only under the workspace's `store_lock`."""

    def __init__(self, workspace: Workspace, stream: str) -> None:
        self.path = workspace.shared_file(FOLDER, stream)

    def matches(self, tip: CommitId | None) -> bool:
        """Whether it was last compared with the local ref at `tip`, and nothing was added since."""
        return self._last_line() == (tip or "")

    def checked_tip(self) -> CommitId | None:
        """Where the local ref stood when it was last compared."""
        last_line = self._last_line()
        return CommitId(last_line) if is_hash(last_line) else None

    def read(self) -> list[tuple[str, bytes]]:
        """The path and bytes of each record."""
        files = []
        with suppress(FileNotFoundError), open(self.path, "rb") as file:
            for line in file:
                # A line that a kill cut short is of a write that was never acknowledged.
                with suppress(ValueError, TypeError, AttributeError):
                    path, text = json.loads(line)
                    files.append((str(path), text.encode(errors="surrogateescape")))
        return files

    def add(self, files: Mapping[str, bytes], tip: CommitId | None) -> None:
        """Add records. Give the `tip` that holds them only if this matched the tip before it."""
        # The first newline ends any line that a kill cut short.
        append_durably(self.path, [b"\n", *_lines(list(files.items()), tip)])

    def replace(self, files: list[tuple[str, bytes]], tip: CommitId | None) -> None:
        replace_durably(self.path, _lines(files, tip))

    def _last_line(self) -> str:
        try:
            with open(self.path, "rb") as file:
                file.seek(max(0, os.fstat(file.fileno()).st_size - _TAIL_BYTES))
                tail = file.read()
        except FileNotFoundError:
            return ""
        return tail.rstrip().rpartition(b"\n")[2].decode(errors="replace")


def _lines(files: list[tuple[str, bytes]], tip: CommitId | None) -> Iterator[bytes]:
    for path, data in files:
        yield json.dumps([path, data.decode(errors="surrogateescape")]).encode() + b"\n"
    if tip:
        yield f"{tip}\n".encode()
