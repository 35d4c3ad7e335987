"""Agents' edits in this worktree, kept as they happen so that the hook on each can be quick.

An entry is one file before and after. It *waits* until `credit` has turned it into anchors, and
is then *settled*: kept for a day, since a later edit may change the context that its anchors need.
"""

from __future__ import annotations

import json
import os
import time

from agentgit.system.files import write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json
    from agentgit.workspace.workspace import Workspace

WAITING, SETTLED = "waiting", "settled"
MAX_BYTES = 1 << 20  # of a file whose authorship is noted
PRIVATE = 0o600


class Entry:
    """`owner` is the key of the session that made it."""

    def __init__(self, folder: str, name: str) -> None:
        self.file = os.path.join(folder, name)
        moment, self.owner, _, self.state = name.split(".")
        self.time = int(moment)

    def read(self) -> tuple[Json, bytes, bytes] | None:
        """Its facts, and the file before and after. None if it is damaged or gone."""
        try:
            with open(self.file, "rb") as file:
                facts = json.loads(file.readline())
                old, new = file.read(facts["sizes"][0]), file.read()
            return (facts, old, new) if [len(old), len(new)] == facts["sizes"] else None
        except (OSError, ValueError, LookupError, TypeError):
            return None


def entries(workspace: Workspace) -> list[Entry]:
    """Oldest first."""
    folder = workspace.worktree_file("edits")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return [Entry(folder, n) for n in names if n.count(".") == 3 and n.split(".")[0].isdecimal()]


def add(
    workspace: Workspace,
    owner: str,
    facts: Json,
    old: bytes,
    new: bytes,
    settled_at: int | None = None,
) -> None:
    """`facts` are the `path`, the `head` and `branch` that the edit was made on, and `writer`."""
    state = WAITING if settled_at is None else SETTLED
    name = f"{settled_at or time.time_ns():020}.{owner}.{os.urandom(3).hex()}.{state}"
    header = json.dumps(facts | {"sizes": [len(old), len(new)]}).encode()
    write_atomically(workspace.worktree_file("edits", name), header + b"\n" + old + new, PRIVATE)


def working_file(root: str, path: str) -> bytes | None:
    """Empty if there is no such file. None if it is no regular file, is binary, or is too large."""
    file = os.path.join(root, path)
    if not os.path.lexists(file):
        return b""
    if os.path.islink(file) or not os.path.isfile(file) or os.path.getsize(file) > MAX_BYTES:
        return None
    with open(file, "rb") as opened:
        data = opened.read(MAX_BYTES + 1)
    is_binary = b"\0" in data[:8000] and not data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return None if is_binary else data
