"""Finds the abandoned attempts in a transcript, as the clients' hooks would have at the time."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agentgit.formats.claude_transcript import Command, Edit, Transcript
from agentgit.lessons.attempts import AttemptTracker, Failure, Removal
from agentgit.lessons.command_results import note_command
from agentgit.model.ids import RepoPath
from agentgit.shell.command_hints import Hints


class PastAttempt(NamedTuple):
    """Code that failed and was given up."""

    failure: Failure
    removals: list[Removal]
    last_step: int  # the place among the transcript's steps of the last removal


def attempts_in(transcript: Transcript, path_of: Callable[[str], RepoPath]) -> list[PastAttempt]:
    """`path_of` gives a file's path in the repository, which is empty for a file outside it."""
    tracker = AttemptTracker()
    files = _EditedFiles()
    removals: dict[int, Removal] = {}
    for place, step in enumerate(transcript.steps):
        edits = [step] if isinstance(step, Edit) else list(files.undone_by(step))
        for edit in edits:
            if not (path := path_of(edit.file)):
                continue
            files.note(edit)
            if removal := tracker.edited(path, edit.old, edit.new):
                removals[removal.number] = removal
                tracker.attach(removal, {"number": removal.number, "step": place})
        if isinstance(step, Command):
            note_command(tracker, step.command, step.output, step.failed)
    return [
        PastAttempt(failure, [removals[part["number"]] for part in parts], parts[-1]["step"])
        for failure, parts in tracker.abandoned()
    ]


class _EditedFiles:
    """A transcript does not say what a command changed, so a restored file is worked out."""

    def __init__(self) -> None:
        self._committed: dict[str, bytes] = {}
        self._latest: dict[str, bytes] = {}

    def note(self, edit: Edit) -> None:
        self._committed.setdefault(edit.file, edit.old)
        self._latest[edit.file] = edit.new

    def undone_by(self, command: Command) -> Iterator[Edit]:
        """Yields an edit for each file that `rm`, `git checkout` or `git restore` undid."""
        if command.failed or not re.search(r"\b(git|rm)\b", command.command):
            return
        hints = Hints(command.command)
        if "commit" in hints.words:
            self._committed = dict(self._latest)
        restores = "--staged" not in hints.words and {"checkout", "restore"} & set(hints.words)
        deleted = hints.written if "rm" in hints.programs else []
        for name in hints.named if restores else deleted:
            file = os.path.normpath(os.path.join(command.folder, name))
            if file in self._latest:
                new = self._committed[file] if restores else b""
                yield Edit(command.time, file, self._latest[file], new)
