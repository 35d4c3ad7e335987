"""Turns a revert into a dead end. Its message nominates it, and its diff must bear that out."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from agentgit.anchors.create import unmeasured_anchor
from agentgit.git.offline_history import (
    CommitMessage,
    PatchHunk,
    commit_named,
    earlier_changes,
    files_changed,
    read_messages,
    read_patches,
)
from agentgit.lessons.commit_messages import split_message
from agentgit.lessons.derived_records import MAX_REASON, MAX_SUMMARY, derived_record, quoted
from agentgit.lessons.fingerprints import Hunk
from agentgit.lessons.line_changes import LineChanges, line_changes, line_numbers, opposite
from agentgit.lessons.record_fingerprints import fingerprint_hunks
from agentgit.model.derived import NO_REASON, REVERT, Derivation
from agentgit.model.ids import CommitId, RepoPath
from agentgit.model.record import Record
from agentgit.system.threads import in_threads
from agentgit.workspace.workspace import Workspace

_UNDOES = r"\b(?:revert(?:s|ed|ing)?|back(?:s|ed|ing)? ?out|undo(?:es)?|roll(?:s|ed|ing)? ?back)\b"
_UNDOING_WORD = re.compile(_UNDOES, re.IGNORECASE)
# In a body these words are common, so there they must start a sentence or name a commit.
_STARTS_SENTENCE = re.compile(rf"(?im)(?:^[ *-]{{0,4}}|\. )(?:this (?:\w+ ){{0,2}})?{_UNDOES}")
_NAMES_A_CHANGE = re.compile(rf"(?i){_UNDOES}\s(?:\w+\s){{0,2}}(?:#\d|[0-9a-f]{{7}})")
_QUICK_WORDS = (
    "revert",
    "undo",
    "reland",
    "re-land",
    "reappl",
    "re-appl",
    " out",
    "backout",
    "roll",
)
_BRINGS_BACK = re.compile(r"(?i)\b(?:re-?appl(?:y|ies)|re-?land|un-?revert)")
_GITS_WORDING = re.compile(r"(?i)\breverts\s+commit\s+([0-9a-f]{7,64})\b")
_ANY_COMMIT_ID = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,64}\b")
_FORMULA = re.compile(
    r"""this\s+reverts\s+commit\s+[0-9a-f]{7,64}
        (?:,\s+reversing\s+changes\s+made\s+to\s+[0-9a-f]{7,64})?(?:\.|[ ]*$)
    | ^[ *]{0,4}reverts?[ ](?:[\w./-]{0,100}\#\d+\.?|".*"(?:[ ]\(\#\d+\))?)[ ]*$""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_PLAIN_SUBJECT = re.compile(r"""(?i)^(?:\S+: )?revert:? (?:["'`].*["'`]|\S+)(?: \(#\d+\))*$""")

_MOST_NAMED = 50
_MOST_GUESSED = 10  # earlier commits that are compared, when the message names none
_GUESSED_WITHIN_S = 90 * 86400
_HINTED_WITHIN_S = 14 * 86400  # when only the body speaks of undoing
_MOST_PATHS = 10
_ENOUGH_LINES = 3
_MOST_OF_IT = 0.7


class Revert(NamedTuple):
    """A dead end, with the change by which it would be known if it came back."""

    record: Record
    changes: LineChanges
    paths: list[RepoPath]  # those with most of the change first


class _Attempt(NamedTuple):
    commit: CommitId
    hunks: list[PatchHunk]
    undone: LineChanges  # those of its changes that the revert took back


class Comparison(NamedTuple):
    """A commit that speaks of undoing, and the earlier commits that its diff does undo."""

    message: CommitMessage
    attempts: list[_Attempt]
    is_unseen: bool  # git calls it a revert, but its code cannot be read here


def may_undo(message: CommitMessage) -> bool:
    """Whether a message speaks of taking a change back, or of bringing one back."""
    lowered = message.text.lower()  # a plain search is far quicker, and rules most out
    if message.is_merge or not any(word in lowered for word in _QUICK_WORDS):
        return False
    brings_back = _BRINGS_BACK.search(message.text.partition("\n")[0])
    return bool(brings_back) or _says_it_undoes(message.text)


def _says_it_undoes(text: str) -> bool:
    subject, _, body = text.partition("\n")
    if not _UNDOING_WORD.search(text):
        return False
    in_body = (_STARTS_SENTENCE, _NAMES_A_CHANGE, _GITS_WORDING)
    return bool(_UNDOING_WORD.search(subject)) or any(each.search(body) for each in in_body)


class RevertReader:
    """`unseen` lists the reverts whose code this clone lacks, or that are too large to read."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._repo = workspace.repo
        self.unseen: list[CommitId] = []

    def compare_all(self, messages: Sequence[CommitMessage]) -> Iterator[Comparison]:
        """One for each message, in order. Git takes most of the time, so several run at once."""
        if messages:
            self._repo.start_reader()  # or each thread might start its own
            yield from in_threads(lambda pair: self._compare(*pair), self._with_patches(messages))

    def read(self, comparison: Comparison, earlier_reverts: Collection[CommitId]) -> Revert | None:
        """None if it is no revert, or if it only undoes one of `earlier_reverts`."""
        message, attempts, is_unseen = comparison
        if is_unseen:
            self.unseen.append(message.commit)
        attempts = [attempt for attempt in attempts if attempt.commit not in earlier_reverts]
        return self._revert(message, attempts) if attempts else None

    def _with_patches(
        self, messages: Sequence[CommitMessage]
    ) -> Iterator[tuple[CommitMessage, list[PatchHunk] | None]]:
        """Each message with its commit's patch, or with None if that cannot be read."""
        patches = read_patches(self._repo, [message.commit for message in messages])
        patched, hunks = next(patches, (None, []))
        for message in messages:
            if patched == message.commit:
                yield message, hunks
                patched, hunks = next(patches, (None, []))
            else:
                yield message, None

    def _compare(self, message: CommitMessage, hunks: list[PatchHunk] | None) -> Comparison:
        subject = split_message(message.text).subject
        if re.match(r"(?i)(?:re-?apply|re-?land)\b|revert:? .?revert\b(?!:? .?revert)", subject):
            return Comparison(message, [], is_unseen=False)
        taken_back = opposite(line_changes(hunks or []))
        by_git = _GITS_WORDING.findall(message.text)
        named = self._commits(by_git or _ANY_COMMIT_ID.findall(message.text))
        if not taken_back:
            attempts = []
            if by_git:
                attempts = self._in_the_same_files(message.commit, named)
        else:
            attempts = self._undone(named, taken_back, is_sure=bool(by_git))
            if not attempts and _says_it_undoes(message.text):
                attempts = self._guessed(message, hunks or [], taken_back)
        is_beyond_the_edge = self._repo.is_shallow and not attempts
        return Comparison(message, attempts, bool(by_git) and (hunks is None or is_beyond_the_edge))

    def reverts_undone(
        self, message: CommitMessage, reverts: Collection[CommitId]
    ) -> list[CommitId]:
        """Those of `reverts` that git says this commit reverts in turn, if its files agree."""
        named = [name for name in _GITS_WORDING.findall(message.text) if name in reverts]
        attempts = self._in_the_same_files(message.commit, named) if named else []
        return [attempt.commit for attempt in attempts]

    def _commits(self, names: list[str]) -> list[CommitId]:
        distinct = list(dict.fromkeys(name.lower() for name in names))[:_MOST_NAMED]
        found = (commit_named(self._repo, name) for name in distinct)
        return list(dict.fromkeys(filter(None, found)))  # one may be named in full and in short

    def _undone(
        self, commits: Sequence[CommitId], taken_back: LineChanges, is_sure: bool
    ) -> list[_Attempt]:
        """Those of `commits` that were taken back. Where git itself says so, a part will do."""
        attempts = []
        for commit, hunks in read_patches(self._repo, commits):
            changes = line_changes(hunks)
            undone = changes & taken_back
            if is_sure:
                needed = min(_ENOUGH_LINES, len(changes) / 2, len(taken_back) / 2)
            else:
                needed = _MOST_OF_IT * min(len(changes), len(taken_back))
            if undone and len(undone) >= needed:
                attempts.append(_Attempt(commit, hunks, undone))
        return attempts

    def _guessed(
        self, message: CommitMessage, hunks: list[PatchHunk], taken_back: LineChanges
    ) -> list[_Attempt]:
        """The recent commits to the same files that it undoes, if that is most of what it does.

        This is how a host's "Reverts owner/repo#41" is resolved with no network.
        """
        paths = _busiest(Counter(hunk.path for hunk in hunks))
        is_headline = _UNDOING_WORD.search(message.text.partition("\n")[0])
        since = message.time - (_GUESSED_WITHIN_S if is_headline else _HINTED_WITHIN_S)
        recent = earlier_changes(self._repo, message.commit, paths, since, _MOST_GUESSED)
        unexplained = set(taken_back)
        attempts = []
        for commit, its_hunks in read_patches(self._repo, recent):
            changes = line_changes(its_hunks)
            undone = changes & unexplained
            if undone and len(undone) >= _MOST_OF_IT * len(changes):
                attempts.append(_Attempt(commit, its_hunks, undone))
                unexplained -= undone
            if not unexplained:
                break
        return attempts[::-1] if 2 * len(unexplained) <= len(taken_back) else []

    def _in_the_same_files(self, revert: CommitId, named: list[CommitId]) -> list[_Attempt]:
        """With no lines to compare, as in a partial clone, the files' names must bear it out."""
        reverted = files_changed(self._repo, revert).keys()
        attempts = []
        for commit in named:
            shared = sorted(reverted & files_changed(self._repo, commit).keys())
            if shared and 2 * len(shared) >= len(reverted):
                hunks = [PatchHunk(path, [], []) for path in shared]
                attempts.append(_Attempt(commit, hunks, set()))
        return attempts

    def _revert(self, message: CommitMessage, attempts: list[_Attempt]) -> Revert:
        redactor = self._workspace.redactor
        commits = [attempt.commit for attempt in attempts]
        undone = set().union(*(attempt.undone for attempt in attempts))
        lines_in: Counter[RepoPath] = Counter()
        code = []
        for hunk in (hunk for attempt in attempts for hunk in attempt.hunks):
            added = line_numbers(hunk.added)
            shared = len(added & undone) + len(opposite(line_numbers(hunk.removed)) & undone)
            if shared or not undone:
                lines_in[hunk.path] += shared
            gone = len(added & undone)
            # A third will do, since a hunk often holds older lines that it only indents.
            if gone and (3 if gone >= _ENOUGH_LINES else 2) * gone >= len(added):
                code.append(Hunk(hunk.path, hunk.added))
        paths = _busiest(lines_in)
        subjects = [split_message(m.text).subject for m in read_messages(self._repo, commits)]
        largest = max(range(len(attempts)), key=lambda n: len(attempts[n].undone))
        tried_in = ", ".join(commit[:10] for commit in commits)
        record = derived_record(
            "dead_end",
            Derivation(REVERT, message.commit),
            message.time,
            summary=quoted(redactor, subjects[largest], MAX_SUMMARY) or f"Commit {tried_in}",
            approach=quoted(redactor, "; ".join(subjects), MAX_REASON),
            failure_mode=quoted(redactor, _reason(message.text), MAX_REASON),
            detail=f"Tried in {tried_in}, and reverted in {message.commit[:10]}.",
            author=message.author[:MAX_SUMMARY],
            commits=commits,
            known_at=message.commit,
            anchors=[unmeasured_anchor(path, "its code was reverted") for path in paths],
            fingerprints=fingerprint_hunks(self._workspace, code),
        )
        added_lines = {number for number in undone if number > 0}
        return Revert(record, added_lines or undone, paths)


def _busiest(counts: Counter[RepoPath]) -> list[RepoPath]:
    return [path for path, _ in counts.most_common(_MOST_PATHS)]


def _reason(text: str) -> str:
    """What the message says beyond the formulas of git and of hosts."""
    subject, body = split_message(text)
    if reason := " ".join(_FORMULA.sub("", body).split()):
        return reason
    return NO_REASON if _PLAIN_SUBJECT.match(subject) else subject
