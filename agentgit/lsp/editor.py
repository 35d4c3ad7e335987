"""One editor's connection: what it can do, what it is told unasked, and the writes it asks for."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol
from pygls.uris import from_fs_path

from agentgit import __version__
from agentgit.errors import AgentGitError
from agentgit.lsp.diagnostics import diagnostics
from agentgit.lsp.document import Document, Snapshot
from agentgit.lsp.drafts import Draft
from agentgit.lsp.marks import titles
from agentgit.lsp.open_files import OpenFiles, Refresh
from agentgit.lsp.wording import label
from agentgit.service.caller import Caller

Answer = TypeVar("Answer")

LENSES, HINTS, NO_MARKS = "lens", "hint", "none"
_WATCH_EVERY_S = 2
_DRAFTS_EVERY_S = 0.25
_LONGEST_NOTICE = 500


class _Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        """pygls 3.0 keeps a finished future for each notification, and so for each keystroke."""
        super().handle_message(message)
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]


class Editor(LanguageServer):
    def __init__(self) -> None:
        super().__init__(
            "agentgit",
            __version__,
            # pygls misplaces a partial change below a form feed or a U+2028.
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
            protocol_cls=_Protocol,
            max_workers=1,  # its pool only reads stdin
        )
        self.files = OpenFiles(self._on_refresh)
        self.marks = NO_MARKS
        self.was_shut_down = False
        self._drafts: list[Draft] = []
        self._said: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()

    def supports(self, capability: str) -> object:
        """One of the client's capabilities, by its dotted name; None if it is left out."""
        value: object = self.client_capabilities
        for name in capability.split("."):
            value = getattr(value, name, None)
        return value

    def start_watching(self) -> None:
        loops = (self.files.keep_refreshing(), self._watch_worktrees(), self._watch_drafts())
        self._tasks.update(map(asyncio.create_task, loops))

    def stop_watching(self) -> None:
        for task in self._tasks:
            task.cancel()
        for draft in self._drafts:
            with suppress(OSError):
                draft.discard_if_untouched()

    def tell(self, message: str, level: types.MessageType = types.MessageType.Info) -> None:
        text = f"agentgit: {label(message, _LONGEST_NOTICE)}"
        self.window_show_message(types.ShowMessageParams(level, text))

    def publish(self, document: Document, found: Sequence[types.Diagnostic]) -> None:
        params = types.PublishDiagnosticsParams(document.uri, found, document.version)
        self.text_document_publish_diagnostics(params)

    async def write(self, uri: str, work: Callable[[Caller, Document], Answer]) -> Answer | None:
        """Act on an open file, as its text is now. On failure, tell why and return None."""
        document = self.files.by_uri.get(uri)
        if not document:
            self.tell("that file is not open; open it and try again", types.MessageType.Error)
            return None
        caller = self.files.caller_for(document)
        answer = await self._attempt(caller, partial(work, caller, document))
        await self._look_for_changes()
        return answer

    def open_draft(self, draft: Draft) -> None:
        self._drafts.append(draft)
        uri = from_fs_path(draft.file)
        if uri and self.supports("window.show_document.support"):
            self.window_show_document(types.ShowDocumentParams(uri, take_focus=True))
        else:
            self.tell(f"write the reason in {draft.file}")

    async def _attempt(self, caller: Caller, work: Callable[[], Answer]) -> Answer | None:
        try:
            return await self.files.in_worker(work)
        except (AgentGitError, OSError) as error:
            self.tell(str(error), types.MessageType.Error)
            return None
        finally:
            while caller.warnings:
                self.tell(caller.warnings.pop(0), types.MessageType.Warning)

    async def _watch_worktrees(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_EVERY_S)
            await self._look_for_changes()

    async def _look_for_changes(self) -> None:
        try:
            await self.files.notice_outside_changes()
        except (AgentGitError, OSError) as error:
            self._log_once(str(error))

    async def _watch_drafts(self) -> None:
        """By looking at the files: most editors would not send this server a text file's events."""
        while True:
            await asyncio.sleep(_DRAFTS_EVERY_S)
            for draft in list(self._drafts):
                with suppress(OSError):  # some editors move a file aside while they save it
                    if draft.read_again():
                        await self._on_draft_saved(draft)

    async def _on_draft_saved(self, draft: Draft) -> None:
        if not draft.is_finished:
            if not draft.was_reminded:
                self.tell("not recorded yet; delete the draft's last line, and save it")
            draft.was_reminded = True
        elif stored := await self._attempt(draft.caller, draft.store):
            self._drafts.remove(draft)
            self.tell(f"recorded {stored}")
            await self._look_for_changes()

    def _on_refresh(self, document: Document, before: Snapshot | None, found: Refresh) -> None:
        for warning in found.warnings:
            self._log_once(warning)
        if found.error and found.error not in self._said:
            self._said.add(found.error)
            self.tell(found.error, types.MessageType.Error)
        if not document.is_current.is_set():
            return
        self.publish(document, diagnostics(document))
        # After an edit, the editor asks for the marks by itself.
        was_edited = before is not None and before.text != document.text
        if not was_edited and titles(before) != titles(document.snapshot):
            self._ask_to_redraw_marks()

    def _ask_to_redraw_marks(self) -> None:
        if self.marks == LENSES and self.supports("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)
        elif self.marks == HINTS and self.supports("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)

    def _log_once(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            text = label(message, _LONGEST_NOTICE)
            self.window_log_message(types.LogMessageParams(types.MessageType.Info, text))
