"""What a remote lacks, and which of that may leave this machine."""

from __future__ import annotations

from agentgit.git.cat_file import descends
from agentgit.model.record import Record
from agentgit.store.merge_fetched import known_tombstones
from agentgit.store.refs import LOCAL, PRIVATE, STREAMS, TRACKING
from agentgit.store.snapshot import Snapshot
from agentgit.store.union import Addition, additions, read_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.git.repo import Repo
    from agentgit.workspace.workspace import Workspace


class Plan:
    """By stream: the remote's `bases` as best we know them, and the records `to_send`.

    `looked` says that we have just fetched. `holds` stand in for the ones in force.
    """

    def __init__(
        self,
        workspace: Workspace,
        remote: str,
        refs: dict[str, str],
        looked: bool = False,
        holds: Sequence[str] | None = None,
    ) -> None:
        self._workspace, self.refs = workspace, refs
        self.bases: dict[str, Snapshot] = {}
        self.to_send: dict[str, list[Addition]] = {}
        self.held: list[Addition] = []
        self.forgotten: list[Addition] = []  # before they were ever published
        self._narrowed = False
        repo, tombstones = workspace.repo, None
        for stream in STREAMS:
            tip = refs.get(f"{PRIVATE}{remote}/{stream}")
            tracked = refs.get(f"{TRACKING}{remote}/{stream}")
            if not looked and tracked and (not tip or _is_newer(repo, tracked, tip)):
                tip = tracked
            local = refs.get(LOCAL + stream)
            if not local or (local == tip and not looked):
                continue
            theirs, ours = Snapshot(repo, tip), Snapshot(repo, local)
            if looked:
                theirs.disown(theirs.strays(ours))
            tombstones = tombstones or known_tombstones(workspace, refs)
            lacking = additions(stream, ours, theirs, tombstones)
            gone = {a.id for a in lacking if a.id in tombstones.forgotten and a.kind != "tombstone"}
            self.bases[stream] = theirs
            self.to_send[stream] = [a for a in lacking if a.id not in gone]
            self.forgotten += [a for a in lacking if a.id in gone]
        if holds or (holds is None and "agent.hold" in repo.config):
            self._withhold(holds)

    @property
    def waiting(self) -> list[Addition]:
        return [addition for added in self.to_send.values() for addition in added]

    @property
    def streams(self) -> list[str]:
        """Those that need a push."""
        return [s for s, base in self.bases.items() if self.to_send[s] or base.damaged]

    def is_whole(self, stream: str) -> bool:
        """Whether the local ref can simply become what is pushed, with no union to work out."""
        base, local = self.bases[stream].commit, self.refs[LOCAL + stream]
        if self.held or self.forgotten or self._narrowed:
            return False
        return base is None or descends(self._workspace.repo, local, base)

    def narrow_to(self, kind: str) -> None:
        self._narrowed = True
        for stream, added in self.to_send.items():
            self.to_send[stream] = [addition for addition in added if addition.kind == kind]

    def _withhold(self, holds: Sequence[str] | None) -> None:
        from agentgit.store.holds import current_holds, held_ids

        workspace = self._workspace
        records = [
            record
            for stream, added in self.to_send.items()
            for _, _, record in read_files(workspace.repo, stream, [a[:2] for a in added])
            if isinstance(record, Record)
        ]
        held = held_ids(workspace, holds or current_holds(workspace), records)
        self.held = [addition for addition in self.waiting if addition.id in held]
        for stream, added in self.to_send.items():
            self.to_send[stream] = [addition for addition in added if addition.id not in held]


def _is_newer(repo: Repo, commit: str, other: str) -> bool:
    """It is usually the older, and that is the cheaper thing to find out."""
    return not descends(repo, other, commit) and descends(repo, commit, other)
