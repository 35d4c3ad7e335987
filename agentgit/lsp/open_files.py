"""Keeps the open files' annotations up to date, without holding up the editor's requests."""

import asyncio
import gc
import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from agentgit.errors import AgentGitError
from agentgit.lsp.document import Document, Snapshot
from agentgit.service.caller import Caller
from agentgit.service.editor import WorktreeState, annotate_file, commit_that_wrote, worktree_state

Answer = TypeVar("Answer")

MAX_CHARACTERS = 2_000_000
_PAUSE_S = 0.2  # in typing, after which a file is annotated again


class Refresh(NamedTuple):
    worktree: WorktreeState | None
    snapshot: Snapshot | None
    warnings: list[str]
    error: str = ""


class OpenFiles:
    """`on_refresh` is called with a document, its snapshot until then, and what was found."""

    def __init__(self, on_refresh: Callable[[Document, Snapshot | None, Refresh], None]) -> None:
        self.by_uri: dict[str, Document] = {}
        self._on_refresh = on_refresh
        self._worker = ThreadPoolExecutor(1)
        self._due: dict[str, float] = {}  # when each may be refreshed; the most urgent is last
        self._has_work = asyncio.Event()

    def add(self, document: Document) -> None:
        self.by_uri[document.uri] = document
        self.refresh(document)

    def remove(self, document: Document) -> None:
        del self.by_uri[document.uri]
        self._due.pop(document.uri, None)
        document.snapshot = None
        document.is_current.set()
        if document.is_modified:
            self.refresh_neighbours(document)

    def edited(self, document: Document) -> None:
        document.is_modified = True
        self.refresh(document, _PAUSE_S)

    def refresh(self, document: Document, delay: float = 0) -> None:
        document.is_current.clear()
        self._due.pop(document.uri, None)
        self._due[document.uri] = time.monotonic() + delay
        self._has_work.set()

    def refresh_neighbours(self, document: Document) -> None:
        for other in self._neighbours(document):
            self.refresh(other)

    def caller_for(self, document: Document) -> Caller:
        """It sees this text, and that of the worktree's other unsaved files."""
        modified = [other for other in self._neighbours(document) if other.is_modified]
        caller = Caller(os.path.dirname(document.file))
        caller.unsaved = {each.file: each.content for each in (*modified, document)}
        return caller

    async def in_worker(self, work: Callable[[], Answer]) -> Answer:
        """Call the service. One thread does all of that, in turn."""
        return await asyncio.get_running_loop().run_in_executor(
            self._worker, _then_collect_garbage, work
        )

    async def find_writing_commit(self, document: Document, position: int) -> None:
        """Add a line's to the snapshot. Not during typing, when a hover must not wait for git."""
        snapshot = document.snapshot
        if not snapshot or not document.is_current.is_set() or position in snapshot.writing_commits:
            return
        line = snapshot.blamed_line(position)
        if line and line.commit:
            work = partial(commit_that_wrote, self.caller_for(document), document.file, line.number)
            with suppress(AgentGitError, OSError):  # the next refresh reports it
                snapshot.writing_commits[position] = await self.in_worker(work)

    async def keep_refreshing(self) -> None:
        while True:
            if not self._due:
                self._has_work.clear()
                await self._has_work.wait()
                continue
            uri, due_at = next(reversed(self._due.items()))
            if (remaining := due_at - time.monotonic()) > 0:
                await asyncio.sleep(remaining)
            else:
                del self._due[uri]
                await self._refresh_now(self.by_uri[uri])

    async def notice_outside_changes(self) -> None:
        """Refresh the files whose worktree has new records, or another commit."""
        for root in {each.worktree.root for each in self.by_uri.values() if each.worktree}:
            state = await self.in_worker(partial(worktree_state, Caller(root)))
            for document in self.by_uri.values():
                known = document.worktree
                if known and known.root == root and known != state and document.is_current.is_set():
                    self.refresh(document)

    async def _refresh_now(self, document: Document) -> None:
        text = document.text
        last = Refresh(document.worktree, document.snapshot, [])
        work = partial(_annotate, self.caller_for(document), document.file, text, last)
        found = await self.in_worker(work)
        if self.by_uri.get(document.uri) is not document:  # it was closed meanwhile
            return
        before = document.snapshot
        document.worktree = found.worktree
        document.snapshot = found.snapshot
        if document.uri not in self._due:
            document.is_current.set()
        self._on_refresh(document, before, found)
        was_edited = before.text != text if before else document.is_modified
        if found.snapshot and was_edited:
            self._refresh_other_ends_of_moves(document)

    def _refresh_other_ends_of_moves(self, edited: Document) -> None:
        """Code may have been cut from another file and pasted here, or the other way round."""
        for other in self._neighbours(edited):
            if other.is_modified or (other.snapshot and other.snapshot.annotations.outdated):
                self.refresh(other)
        if edited.uri in self._due:  # the file that is being typed in stays the most urgent
            self._due[edited.uri] = self._due.pop(edited.uri)

    def _neighbours(self, document: Document) -> list[Document]:
        """The other annotated files of its worktree."""
        root = document.worktree.root if document.worktree else None
        return [
            other
            for other in self.by_uri.values()
            if other is not document and other.snapshot
            if other.worktree and other.worktree.root == root
        ]


def _then_collect_garbage(work: Callable[[], Answer]) -> Answer:
    try:
        return work()
    finally:
        gc.collect()  # a question leaves cycles, which keep a git process and the index open


def _annotate(caller: Caller, file: str, text: str, last: Refresh) -> Refresh:
    worktree = None
    try:
        worktree = worktree_state(Caller(caller.folder))
        earlier = last.snapshot.annotations if last.snapshot and last.worktree == worktree else None
        if not worktree:
            caller.warn(f"{file} is in no worktree that git will open")
        elif not worktree.uses_agentgit:
            caller.warn(f"{worktree.root} has no records; run `git agent init` there")
        elif len(text) > MAX_CHARACTERS:
            caller.warn(f"{file} is over {MAX_CHARACTERS:,} characters; use `git agent blame`")
        elif annotations := annotate_file(caller, file, earlier):
            return Refresh(worktree, Snapshot(text, annotations), caller.warnings)
    except (AgentGitError, OSError) as error:
        return Refresh(worktree, None, caller.warnings, str(error))
    except Exception as error:  # a fault with one file must not end the refreshing of all
        logging.exception("cannot annotate %s", file)
        return Refresh(worktree, None, caller.warnings, f"cannot annotate {file}: {error!r}")
    return Refresh(worktree, None, caller.warnings)
