"""Fetching records from a remote and publishing them to it."""

from __future__ import annotations

import os
import time

from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.packing import pack_when_due
from agentgit.git.transport import Transport
from agentgit.git.write_commits import clear_dead_lock, move_ref, move_refs
from agentgit.model.encoding import FORMAT_VERSION
from agentgit.model.record import Record
from agentgit.model.redact import Redactor
from agentgit.store.merge_fetched import fold, record_refs, take_in, warn_of_conflicts
from agentgit.store.publish_plan import Plan
from agentgit.store.refs import LOCAL, PRIVATE, STREAMS, TRACKING, remote_prefix
from agentgit.store.snapshot import Snapshot
from agentgit.store.union import Addition, extend, read_files
from agentgit.system.files import Lock, read_state, remove, write_state
from agentgit.system.process import GitError
from agentgit.workspace.workspace import Workspace

MOST_ATTEMPTS = 100
_MOST_REFUSALS = 3  # in a row with the remote unmoved; one alone may be another writer's lock
_WHOLE_HISTORY = "--depth=2147483647"
_LONGEST_PAUSE_S = 30
_MOST_CHECKED = 2000  # of a larger fetch, it is the index that finds what is malformed
_FAILURE = "publish-failure.json"


class Exchange:
    """One fetch, publish or both. A `time_limit` also means that nobody is there to prompt."""

    def __init__(
        self, workspace: Workspace, remote: str | None = None, time_limit: float | None = None
    ) -> None:
        chosen = workspace.choose_remote(remote)
        if chosen is None:
            raise AgentGitError("no remote is chosen; add one, then `git agent init --remote NAME`")
        self.workspace, self.repo, self.remote = workspace, workspace.repo, chosen
        self.retries = 0
        self.published: list[Addition] = []  # filled as it goes, so a failure can say how far
        self.held: list[Addition] = []  # as of the last `waiting` or `publish`
        self.prefix = remote_prefix(workspace.uses_branches)
        self.private = f"{PRIVATE}{chosen}/"
        patience = 600 if time_limit is None else time_limit
        self.lock = Lock(workspace.shared_file("exchange.lock"), patience)
        self._time_limit = time_limit

    def fetch(self) -> int:
        """Bring the remote's records here. Returns how many were new."""
        self.workspace.require_writable()
        transport = Transport(self.repo, self.remote, self._time_limit)
        with self.lock:
            try:
                before = fold(self.workspace)
            except GitError:  # damage here, which this very fetch may mend
                before = record_refs(self.repo)
            try:
                after = self.look(transport)
            except GitError as error:
                raise AgentGitError(
                    f"could not fetch records from {self.remote}: {masked(error)}; "
                    "check the remote, then run `git agent fetch`"
                ) from None
        pack_when_due(self.repo, self.workspace.shared_file("packed"))
        return sum(self._count_new(stream, before, after) for stream in STREAMS)

    def has_news(self) -> bool:
        """Whether a fetch would bring commits that are not here. Writes nothing."""
        transport = Transport(self.repo, self.remote, self._time_limit)
        try:
            tips = transport.list_refs(*(self.prefix + stream for stream in STREAMS))
        except GitError as error:
            cause = f"could not reach {self.remote}: {masked(error)}"
            raise AgentGitError(f"{cause}; check the remote") from None
        return not set(tips.values()) <= set(record_refs(self.repo).values())

    def waiting(self) -> list[Addition]:
        """What a push would send, as the remote was last seen. No network, and no writes."""
        plan = Plan(self.workspace, self.remote, record_refs(self.repo))
        self.held = plan.held
        return plan.waiting

    def publish(self, look_first: bool = True, kind: str | None = None) -> list[Addition]:
        """Send what the remote lacks, or only the records of one `kind`, and read it back.

        Without `look_first`, trust the last view of the remote until it turns a push down.
        """
        self.workspace.require_writable()
        if self.workspace.publish_mode == "false":
            raise AgentGitError(
                "agent.publish is false, so records stay here; "
                "run `git config agent.publish true` to publish them"
            )
        transport = Transport(self.repo, self.remote, self._time_limit, pushing=True)
        with self.lock:
            try:
                self._publish(transport, look_first, kind)
            except GitError as error:
                sent = f" after sending {len(self.published)}" if self.published else ""
                raise AgentGitError(
                    f"could not publish records to {self.remote}{sent}: {masked(error)}; "
                    "the rest is safe here, and `git agent push` tries again"
                ) from None
        remove(self.workspace.shared_file(_FAILURE))
        return self.published

    def look(self, transport: Transport) -> dict[str, str]:
        """Fetch and fold, under `lock`. Returns the refs as they then stand."""
        for stream in STREAMS:
            clear_dead_lock(self.repo, self.private + stream)
            clear_dead_lock(self.repo, f"{TRACKING}{self.remote}/{stream}")
        refspec = f"+{self.prefix}*:{self.private}*"
        transport.fetch(refspec)
        if self._is_cut_short():
            transport.fetch(refspec, _WHOLE_HISTORY)
            self.workspace.drop_derived()  # built without the sealed trees
        write_state(self.workspace.shared_file("fetched.json"), {"time": int(time.time())})
        return fold(self.workspace)

    def _is_cut_short(self) -> bool:
        """The user's own `fetch --depth` cuts our history too, and with it the sealed trees."""
        try:
            with open(os.path.join(self.repo.common_dir, "shallow")) as file:
                ends = set(file.read().split())
        except FileNotFoundError:
            return False
        tips = [tip for ref, tip in record_refs(self.repo).items() if ref.startswith(self.private)]
        roots = self.repo.git("rev-list", "--max-parents=0", *tips).text if tips else ""
        return not ends.isdisjoint(roots.split())

    def _publish(self, transport: Transport, looked: bool, kind: str | None) -> None:
        refs = self.look(transport) if looked else fold(self.workspace)
        refusals, started = 0, time.monotonic()
        for self.retries in range(MOST_ATTEMPTS):
            plan = Plan(self.workspace, self.remote, refs, looked)
            self.held = plan.held
            if kind:
                plan.narrow_to(kind)
            if not plan.streams or not (refused := self._send(transport, plan)):
                return
            if looked:  # an old view explains a refusal, and that is no reason to wait
                self._back_off(time.monotonic() - started, transport)
            started = time.monotonic()
            refs, looked = self.look(transport), True
            unmoved = [s for s in refused if refs.get(self.private + s) == plan.bases[s].commit]
            refusals = refusals + 1 if unmoved else 0
            if refusals == _MOST_REFUSALS:
                raise GitError(self._refusal(unmoved[0], refused[unmoved[0]], refs))
        raise GitError(f"other clones got in first {MOST_ATTEMPTS} times")

    def _back_off(self, attempt_s: float, transport: Transport) -> None:
        """Of the attempts that overlap, one wins; so spread them over many attempts' length."""
        spread = min(attempt_s * min(2**self.retries, 16), _LONGEST_PAUSE_S)
        left = transport.time_left()
        time.sleep(min(spread, spread if left is None else left / 2) * os.urandom(1)[0] / 255)

    def _refusal(self, stream: str, reason: str, refs: dict[str, str]) -> str:
        ref, private = self.prefix + stream, self.private + stream
        if private not in refs and self.repo.refs(private):
            return f"its {ref} is not a commit (delete it: `git push {self.remote} :{ref}`)"
        hint = " (if it takes only branches, set agent.branches and run `git agent init`)"
        return f"it refuses {ref} {reason}{hint if self.prefix == LOCAL else ''}"

    def _send(self, transport: Transport, plan: Plan) -> dict[str, str]:
        """Push once. Returns the reason for each stream that was turned down."""
        commits = {}
        for stream in plan.streams:
            base, added = plan.bases[stream], plan.to_send[stream]
            require_writer(base)
            commit = extend(self.workspace, base, added, True, transport.time_left())
            commits[self.prefix + stream] = commit
        refused = transport.push(commits)
        accepted = {ref: commit for ref, commit in commits.items() if ref not in refused}
        seen = transport.list_refs(*accepted) if accepted else {}
        for ref, commit in accepted.items():
            stream = ref.removeprefix(self.prefix)
            if seen.get(ref) == commit:
                self._settle(stream, commit, plan)
            else:  # another clone has published since, or the remote dropped ours
                tip = self.look(transport).get(self.private + stream)
                if not tip or not self.repo.is_ancestor(commit, tip):
                    raise CollisionError(
                        f"{self.remote} took {ref} but does not hold it; the records are safe "
                        "here, so check the server's hooks and run `git agent push`"
                    )
                take_in(self.workspace, stream, tip, published=True)
            self.published += plan.to_send[stream]
            warn_of_conflicts(self.workspace, plan.to_send[stream])
        return {ref.removeprefix(self.prefix): reason for ref, reason in refused.items()}

    def _settle(self, stream: str, commit: str, plan: Plan) -> None:
        """Note that the remote is at `commit`, and stand the local ref on it."""
        private, local = self.private + stream, LOCAL + stream
        if plan.is_whole(stream):
            with self.workspace.store_lock:
                moves = {ref: (commit, plan.refs.get(ref)) for ref in (private, local)}
                if move_refs(self.repo, moves):
                    return
        move_ref(self.repo, private, commit, self.repo.refs(private).get(private))
        take_in(self.workspace, stream, commit, published=True)

    def _count_new(self, stream: str, before: dict[str, str], after: dict[str, str]) -> int:
        old, new = before.get(LOCAL + stream), after.get(LOCAL + stream)
        count = skipped = 0
        if old != new:
            for files in Snapshot(self.repo, new).batches_beyond(Snapshot(self.repo, old)):
                count += len(files)
                found = read_files(self.repo, stream, files if count <= _MOST_CHECKED else [])
                skipped += sum(not isinstance(record, Record) for _, _, record in found)
        if skipped:
            self.workspace.warn(
                f"skipped {skipped} of the files in {self.remote}'s {stream} as malformed; "
                "`git agent doctor` lists them"
            )
        return count - skipped


def require_writer(base: Snapshot) -> None:
    if base.manifest["min_writer"] > FORMAT_VERSION:
        raise GitError("its records need a newer agentgit to write them, so upgrade")


def masked(error: Exception) -> str:
    """Git's complaint may quote a URL, password and all."""
    return str(Redactor().mask(str(error), []))


def publish_quietly(workspace: Workspace, with_push: bool = False) -> int:
    """Publish if the settings say so, in limited time. Returns how many records went.

    A failure is a warning, given once until a publish succeeds.
    """
    try:
        wanted = workspace.publish_mode in (("true", "push") if with_push else ("true",))
        if not wanted or not workspace.remote or workspace.read_only:
            return 0
        return len(Exchange(workspace, None, workspace.time_limit).publish(look_first=False))
    except AgentGitError as error:
        failure = str(error)
    except OSError as error:
        failure = f"could not publish records: {error.strerror}; mend that, then `git agent push`"
    if not last_failure(workspace):
        workspace.warn(failure)
    try:
        if not workspace.read_only:
            write_state(workspace.shared_file(_FAILURE), {"error": failure})
    except OSError:  # a full disk: the warning comes again
        pass
    return 0


def last_failure(workspace: Workspace) -> str | None:
    return read_state(workspace.shared_file(_FAILURE)).get("error")
