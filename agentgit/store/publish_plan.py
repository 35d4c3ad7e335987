"""What a remote lacks, and which of that may leave this machine."""

from collections.abc import Callable, Sequence

from agentgit.model.ids import CommitId
from agentgit.model.record import Record
from agentgit.store.holds import Hold, current_holds, held_ids
from agentgit.store.record_files import read_files
from agentgit.store.refs import FOREIGN, LOCAL, PRIVATE, STREAMS, TRACKING, RecordRefs, record_refs
from agentgit.store.snapshot import Snapshot
from agentgit.store.tombstones import Tombstones, known_tombstones
from agentgit.store.union import Addition, additions
from agentgit.workspace.workspace import Workspace


class PublishPlan:
    """What a push to `remote` would send, and what it would keep back. It needs no network.

    `just_fetched` says that `refs` show the remote as it is now. If `holds` are given, they stand
    in for the ones in force.
    """

    def __init__(
        self,
        workspace: Workspace,
        remote: str,
        refs: RecordRefs,
        just_fetched: bool = False,
        holds: Sequence[Hold] | None = None,
    ) -> None:
        self._workspace = workspace
        self.refs = refs
        self.bases: dict[str, Snapshot] = {}  # by stream: the remote, as best we know it
        self.to_send: dict[str, list[Addition]] = {}  # by stream
        self.held: list[Addition] = []
        self.forgotten: list[Addition] = []  # before they were ever published
        self._is_narrowed = False
        if tombstones := self._find_lacking(remote, just_fetched):
            self.forgotten = self._keep_back(
                lambda each: each.id in tombstones.forgotten and each.kind != "tombstone"
            )
        if holds is None:
            holds = current_holds(workspace)
        if holds:
            held = held_ids(workspace, holds, self.read_waiting())
            self.held = self._keep_back(lambda each: each.id in held)

    @property
    def waiting(self) -> list[Addition]:
        """The records to send, of both streams."""
        return [addition for added in self.to_send.values() for addition in added]

    @property
    def streams(self) -> list[str]:
        """The streams that need a push."""
        return [name for name, base in self.bases.items() if self.to_send[name] or base.damaged]

    def read_waiting(self) -> list[Record]:
        """The same records as `waiting`, whole."""
        records = []
        for stream, added in self.to_send.items():
            files = read_files(self._workspace.repo, stream, [(a.path, a.blob) for a in added])
            records += [file.record for file in files if isinstance(file.record, Record)]
        return records

    def sends_everything(self, stream: str) -> bool:
        """Whether the local ref can simply become what is pushed, with no merge to work out."""
        if self.held or self.forgotten or self._is_narrowed:
            return False
        base = self.bases[stream].commit
        return base is None or self._workspace.repo.descends(self.refs[LOCAL + stream], base)

    def narrow_to(self, kind: str) -> None:
        """Send only the records of one kind."""
        self._is_narrowed = True
        self._keep_back(lambda each: each.kind != kind)

    def _find_lacking(self, remote: str, just_fetched: bool) -> Tombstones | None:
        """Fill `bases` and `to_send`. Returns the tombstones, if it came to reading them."""
        repo = self._workspace.repo
        tombstones = None
        for stream in STREAMS:
            local_tip = self.refs.local(stream)
            remote_tip = self._remote_tip(remote, stream, just_fetched)
            if not local_tip or (local_tip == remote_tip and not just_fetched):
                continue
            theirs = Snapshot(repo, remote_tip)
            ours = Snapshot(repo, local_tip)
            if just_fetched:
                theirs.drop_sealed_outside_history(ours)
            tombstones = tombstones or known_tombstones(self._workspace, self.refs)
            self.bases[stream] = theirs
            self.to_send[stream] = additions(stream, ours, theirs, tombstones)
        return tombstones

    def _remote_tip(self, remote: str, stream: str, just_fetched: bool) -> CommitId | None:
        """The later of what agentgit last saw of the remote, and what the user's fetch saw."""
        if foreign_view := self.refs.get(f"{FOREIGN}{remote}/{stream}"):
            return foreign_view
        own_view = self.refs.get(f"{PRIVATE}{remote}/{stream}")
        users_view = self.refs.get(f"{TRACKING}{remote}/{stream}")
        if just_fetched or not users_view:
            return own_view
        if not own_view:
            return users_view
        repo = self._workspace.repo
        # Our own view is usually the later, and that is the cheaper thing to find out.
        if not repo.descends(own_view, users_view) and repo.descends(users_view, own_view):
            return users_view
        return own_view

    def _keep_back(self, must_stay: Callable[[Addition], bool]) -> list[Addition]:
        """Take records out of `to_send`, and return them."""
        kept_back = [addition for addition in self.waiting if must_stay(addition)]
        for stream, added in self.to_send.items():
            self.to_send[stream] = [addition for addition in added if not must_stay(addition)]
        return kept_back


def plan_with_holds(workspace: Workspace, holds: Sequence[Hold]) -> PublishPlan:
    """The plan for the usual remote as it was last seen, if `holds` were the ones in force."""
    remote = workspace.choose_remote() or ""
    return PublishPlan(workspace, remote, record_refs(workspace.repo), holds=holds)


def held_records(workspace: Workspace, holds: Sequence[Hold] | None = None) -> list[Addition]:
    """The unpublished records that `holds` keep here; by default, the holds in force."""
    if holds is None:
        holds = current_holds(workspace)
    return plan_with_holds(workspace, holds).held if holds else []
