"""Fetching records from a remote and publishing them to it."""

import os
import time

from agentgit.errors import AgentGitError, CollisionError
from agentgit.git.command import GitError
from agentgit.git.move_refs import RefMove, clear_dead_lock, move_ref, move_refs
from agentgit.git.ref_history import is_cut_short
from agentgit.git.remote_urls import default_push_remote
from agentgit.git.transport import Transport
from agentgit.model.encoding import FORMAT_VERSION
from agentgit.model.ids import CommitId, RecordId
from agentgit.model.record import Record
from agentgit.model.redact import Redactor
from agentgit.store.background_packing import pack_when_due
from agentgit.store.foreign import fetched_records, not_ours
from agentgit.store.foreign_refs import foreign_tips, in_ref_name
from agentgit.store.merge_fetched import merge_commit, merge_fetched, note_fetch
from agentgit.store.outbox_intake import take_in_outbox
from agentgit.store.publish_failure import forget_failure, note_failure
from agentgit.store.publish_plan import PublishPlan
from agentgit.store.record_files import read_files
from agentgit.store.refs import (
    FOREIGN,
    LOCAL,
    PRIVATE,
    STREAMS,
    TRACKING,
    RecordRefs,
    record_refs,
    remote_prefix,
)
from agentgit.store.refusal import SAFE_HERE, PushRefusedError, after_refusal
from agentgit.store.safeguard import safeguard
from agentgit.store.snapshot import Snapshot
from agentgit.store.trust import (
    also_trusted,
    display_name,
    is_trusted,
    remote_or_address,
    teams_remote,
)
from agentgit.store.union import Addition, commit_for_publishing, warn_of_conflicts
from agentgit.system.locks import Lock
from agentgit.workspace.workspace import Workspace

MAX_ATTEMPTS = 100
_MAX_REFUSALS = 3  # in a row with the remote unmoved; one alone may be another writer's lock
# Words by which a server says that its rules stopped a push. Retries would only run out of time.
_BY_RULE = ("declined", "denied", "deny", "prohibited")
_LOCK_PATIENCE_S = 600
_LONGEST_PAUSE_S = 30
_MAX_CHECKED = 2000  # of a larger fetch, it is the index that finds what is malformed


class RemoteSync:
    """One fetch, publish or both. A `time_limit` also means that nobody is there to prompt.

    `remote` may be a URL or a path. What comes from one that is not trusted is never merged,
    unless `bridge` says to take it as ours this once.
    """

    def __init__(
        self,
        workspace: Workspace,
        remote: str | None = None,
        time_limit: float | None = None,
        bridge: bool = False,
    ) -> None:
        chosen = remote_or_address(workspace, remote)
        if chosen is None:
            raise AgentGitError("no remote is chosen; add one, then `git agent init --remote NAME`")
        self.workspace = workspace
        self.repo = workspace.repo
        self.remote = chosen
        self.name = display_name(chosen)
        self.is_teams = chosen == teams_remote(workspace)
        self.is_foreign = not (self.is_teams or bridge or is_trusted(workspace, chosen))
        self.retries = 0
        self.published: list[Addition] = []  # filled as it goes, so a failure can say how far
        self.held: list[Addition] = []  # as of the last `waiting` or `publish`
        # The ref `remote_prefix + stream` there is fetched to `view_prefix + stream` here.
        self.remote_prefix = remote_prefix(workspace.uses_branches)
        keeps_name = chosen in self.repo.remotes() and not self.is_foreign
        self._view_name = chosen if keeps_name else in_ref_name(self.name)
        self.view_prefix = f"{FOREIGN if self.is_foreign else PRIVATE}{self._view_name}/"
        self.refspec = f"+{self.remote_prefix}*:{self.view_prefix}*"
        patience = _LOCK_PATIENCE_S if time_limit is None else time_limit
        self.lock = Lock(workspace.shared_file("exchange.lock"), patience)
        self.time_limit = time_limit

    def refs(self) -> RecordRefs:
        """This clone's refs as they stand, with its view of the remote even if that is foreign."""
        return self._with_view(record_refs(self.repo))

    def fetch(self) -> int:
        """Bring the remote's records here. Returns how many were new."""
        self.workspace.require_writable()
        transport = Transport(self.repo, self.remote, self.time_limit)
        with self.lock:
            try:
                before = merge_fetched(self.workspace)
            except GitError:  # damage here, which this very fetch may mend
                before = record_refs(self.repo)
            foreign_before = self._foreign_ids()
            try:
                after = self.fetch_and_merge(transport)
            except GitError as error:
                raise AgentGitError(
                    f"could not fetch records from {self.name}: {without_secrets(error)}; "
                    "check the remote, then run `git agent fetch`"
                ) from None
        pack_when_due(self.workspace)
        if self.is_foreign:
            return len(self._foreign_ids() - foreign_before)
        if self._take_in_outbox():
            after = record_refs(self.repo)
        return sum(self._count_new(stream, before, after) for stream in STREAMS)

    def has_news(self) -> bool:
        """Whether a fetch would bring commits that are not here. Writes nothing."""
        transport = Transport(self.repo, self.remote, self.time_limit)
        try:
            tips = transport.list_refs(*(self.remote_prefix + stream for stream in STREAMS))
        except GitError as error:
            cause = f"could not reach {self.name}: {without_secrets(error)}"
            raise AgentGitError(f"{cause}; check the remote") from None
        return not set(tips.values()).issubset(self.refs().values())

    def waiting(self) -> list[Addition]:
        """What a push would send, as the remote was last seen. No network, and no writes."""
        plan = self._plan()
        self.held = plan.held
        return plan.waiting

    def publish(self, fetch_first: bool = True, kind: str | None = None) -> list[Addition]:
        """Send what the remote lacks, or only the records of one `kind`, and read it back.

        Without `fetch_first`, trust the last view of the remote until it turns a push down.
        """
        self.workspace.require_writable()
        if self.workspace.publish_mode == "false":
            raise AgentGitError(
                "agent.publish is false, so records stay here; "
                "run `git config agent.publish true` to publish them"
            )
        transport = Transport(self.repo, self.remote, self.time_limit, pushing=True)
        self._take_in_outbox()
        with self.lock:
            try:
                self._push_until_accepted(transport, fetch_first, kind)
            except GitError as error:
                sent = f" after sending {len(self.published)}" if self.published else ""
                cause = without_secrets(error)
                failure = f"could not publish records to {self.name}{sent}: {cause}"
                if isinstance(error, PushRefusedError) and self.is_teams and not kind:
                    refusal = after_refusal(self.workspace, self.remote, failure, self._plan())
                    note_failure(self.workspace, str(refusal), is_refusal=True)
                    raise refusal from None
                raise AgentGitError(f"{failure}; {SAFE_HERE}") from None
        if self.published:
            safeguard(self.workspace, just_published=True)  # they need no backup now
        for missed in transport.missed:
            self.workspace.warn(f"records did not reach {without_secrets(missed)}")
        if self.is_teams:
            forget_failure(self.workspace)
        return self.published

    def fetch_and_merge(self, transport: Transport) -> RecordRefs:
        """Fetch, and merge into the local refs. Returns all the refs. Call it under `lock`."""
        for stream in STREAMS:
            clear_dead_lock(self.repo, self.view_prefix + stream)
            clear_dead_lock(self.repo, f"{TRACKING}{self.remote}/{stream}")
        transport.fetch(self.refspec)
        if self._history_is_cut_short():
            transport.fetch_whole_history(self.refspec)
            self.workspace.drop_derived()  # built without the sealed trees
        if not self.is_foreign:
            note_fetch(self.workspace)
        return self._with_view(merge_fetched(self.workspace))

    def _with_view(self, refs: RecordRefs) -> RecordRefs:
        if not self.is_foreign:
            return refs
        view = self.repo.commit_refs(*(self.view_prefix + stream for stream in STREAMS))
        return RecordRefs(refs | view)

    def _plan(self) -> PublishPlan:
        return PublishPlan(self.workspace, self._view_name, self.refs())

    def _take_in_outbox(self) -> bool:
        return self.is_teams and take_in_outbox(self.workspace, self.remote)

    def _foreign_ids(self) -> set[RecordId]:
        if not self.is_foreign:
            return set()
        tips = [tip for tip in foreign_tips(self.repo) if tip.remote == self.name]
        try:
            lacking = not_ours(self.workspace, fetched_records(self.workspace, tips))
        except GitError:  # damage, which a fetch may mend and a question will report
            return set()
        return {each.record.id for each in lacking}

    def _history_is_cut_short(self) -> bool:
        """The user's own `fetch --depth` cuts our history too, and with it the sealed trees."""
        if not self.repo.is_shallow:
            return False
        refs = self.refs()
        tips = [tip for ref, tip in refs.items() if ref.startswith(self.view_prefix)]
        return is_cut_short(self.repo, tips)

    def _push_until_accepted(
        self, transport: Transport, fetch_first: bool, kind: str | None
    ) -> None:
        if fetch_first:
            refs = self.fetch_and_merge(transport)
        else:
            refs = self._with_view(merge_fetched(self.workspace))
        just_fetched = fetch_first
        refusals_in_a_row = 0
        started = time.monotonic()
        for attempt in range(MAX_ATTEMPTS):
            self.retries = attempt
            plan = PublishPlan(self.workspace, self._view_name, refs, just_fetched)
            self.held = plan.held
            if kind:
                plan.narrow_to(kind)
            if plan.streams and self._would_become_default_branch(transport, plan):
                return
            refused = self._push_once(transport, plan) if plan.streams else {}
            if not refused:
                return
            by_rule = all(any(word in why for word in _BY_RULE) for why in refused.values())
            # An old view explains a refusal, and that is no reason to wait.
            if just_fetched and not by_rule:
                self._back_off(time.monotonic() - started, transport)
            started = time.monotonic()
            refs = self.fetch_and_merge(transport)
            just_fetched = True
            unmoved = [
                stream
                for stream in refused
                if refs.get(self.view_prefix + stream) == plan.bases[stream].commit
            ]
            refusals_in_a_row = refusals_in_a_row + 1 if unmoved else 0
            if refusals_in_a_row == _MAX_REFUSALS or (unmoved and by_rule):
                raise PushRefusedError(self._explain_refusal(unmoved[0], refused[unmoved[0]], refs))
        raise GitError(f"other clones got in first {MAX_ATTEMPTS} times")

    def _would_become_default_branch(self, transport: Transport, plan: PublishPlan) -> bool:
        """Hosts make the first branch that arrives the default, and ours go ahead of the user's."""
        is_first = self.remote_prefix != LOCAL and not any(b.commit for b in plan.bases.values())
        if not is_first or self.time_limit is None:
            return False
        takes_code = self.remote == default_push_remote(self.repo)
        if not takes_code or transport.list_refs("refs/heads/*"):
            return False
        self.workspace.warn(
            f"records wait until {self.remote} has a branch, or theirs would become its default; "
            "they go with the next push"
        )
        return True

    def _back_off(self, attempt_s: float, transport: Transport) -> None:
        """Of the attempts that overlap, one wins; so spread them over many attempts' length."""
        longest = min(attempt_s * min(2**self.retries, 16), _LONGEST_PAUSE_S)
        time_left = transport.time_left()
        if time_left is not None:
            longest = min(longest, time_left / 2)
        sleep_at_random(longest)

    def _explain_refusal(self, stream: str, reason: str, refs: RecordRefs) -> str:
        ref = self.remote_prefix + stream
        view = self.view_prefix + stream
        if view not in refs and self.repo.refs(view):
            return f"its {ref} is not a commit (delete it: `git push {self.name} :{ref}`)"
        message = f"it refuses {ref} {reason}"
        if self.remote_prefix == LOCAL:
            message += " (if it takes only branches, set agent.branches and run `git agent init`)"
        return message

    def _push_once(self, transport: Transport, plan: PublishPlan) -> dict[str, str]:
        """Commit and push what the plan says. Returns the reason for each refused stream."""
        commits = {}
        for stream in plan.streams:
            base = plan.bases[stream]
            require_known_format(base)
            commit = commit_for_publishing(base, plan.to_send[stream], transport.time_left())
            commits[self.remote_prefix + stream] = commit
        refused = _push(transport, commits)
        accepted = {ref: commit for ref, commit in commits.items() if ref not in refused}
        remote_tips = transport.list_refs(*accepted) if accepted else {}
        for ref, commit in accepted.items():
            stream = ref.removeprefix(self.remote_prefix)
            if remote_tips.get(ref) == commit:
                self._move_refs_to_published(stream, commit, plan)
            else:
                self._confirm_by_fetching(transport, stream, commit)
            self.published += plan.to_send[stream]
            warn_of_conflicts(self.workspace, plan.to_send[stream])
        return {ref.removeprefix(self.remote_prefix): reason for ref, reason in refused.items()}

    def _move_refs_to_published(self, stream: str, commit: CommitId, plan: PublishPlan) -> None:
        """Note that the remote is at `commit`, and rebuild the local ref on it."""
        view = self.view_prefix + stream
        if plan.sends_everything(stream) and not self.is_foreign:
            moves = [RefMove(ref, commit, plan.refs.get(ref)) for ref in (view, LOCAL + stream)]
            with self.workspace.store_lock:
                if move_refs(self.repo, moves):
                    return
        move_ref(self.repo, view, commit, self.repo.refs(view).get(view))
        if not self.is_foreign:
            merge_commit(self.workspace, stream, commit, just_published=True)

    def _confirm_by_fetching(self, transport: Transport, stream: str, commit: CommitId) -> None:
        """The remote is not at `commit`: another clone has published since, or it dropped ours."""
        tip = self.fetch_and_merge(transport).get(self.view_prefix + stream)
        if not tip or not self.repo.is_ancestor(commit, tip):
            raise CollisionError(
                f"{self.name} took {self.remote_prefix}{stream} but does not hold it; the "
                "records are safe here, so check the server's hooks and run `git agent push`"
            )
        if not self.is_foreign:
            merge_commit(self.workspace, stream, tip, just_published=True)

    def _count_new(self, stream: str, before: RecordRefs, after: RecordRefs) -> int:
        """How many records the local ref has gained. It warns of files that are none."""
        if before.local(stream) == after.local(stream):
            return 0
        old = Snapshot(self.repo, before.local(stream))
        new = Snapshot(self.repo, after.local(stream))
        count = 0
        malformed = 0
        for batch in new.batches_beyond(old):
            count += len(batch)
            if count <= _MAX_CHECKED:
                files = read_files(self.repo, stream, batch)
                malformed += sum(not isinstance(file.record, Record) for file in files)
        if malformed:
            self.workspace.warn(
                f"skipped {malformed} of the files in {self.name}'s {stream} as malformed; "
                "`git agent doctor` lists them"
            )
        return count - malformed


def _push(transport: Transport, commits: dict[str, CommitId]) -> dict[str, str]:
    """A server may turn down a whole push, as with HTTP 403. It is not offline if it answers."""
    try:
        return transport.push(commits)
    except GitError as error:
        if transport.time_left() == 0:
            raise
        try:
            transport.list_refs(*commits)
        except GitError:
            raise error from None
        raise PushRefusedError(f"it refuses the push ({error})") from None


def require_known_format(base: Snapshot) -> None:
    """Refuse to publish on a commit whose manifest asks for a later release."""
    if base.manifest.min_writer > FORMAT_VERSION:
        raise GitError("its records need a newer agentgit to write them, so upgrade")


def without_secrets(error: Exception) -> str:
    """An error's message, masked: git's complaint may quote a URL, password and all."""
    return str(Redactor().mask(str(error), []))


def sleep_at_random(longest_s: float) -> None:
    time.sleep(longest_s * os.urandom(1)[0] / 255)


def fetch_trusted(workspace: Workspace, time_limit: float | None = None) -> dict[str, int]:
    """Fetch from each other remote that is trusted. Returns how many records each brought.

    One that cannot be reached is only a warning.
    """
    fetched = {}
    for remote in also_trusted(workspace):
        try:
            fetched[remote] = RemoteSync(workspace, remote, time_limit).fetch()
        except AgentGitError as error:
            workspace.warn(str(error))
    return fetched
