"""Serves an editor over stdio, on pygls: a handler for each message of the protocol."""

import gc
import os
import sys
from collections.abc import Callable

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from agentgit.lsp.actions import CONFIRM, RECORD, RETIRE, actions
from agentgit.lsp.document import Document
from agentgit.lsp.drafts import Draft
from agentgit.lsp.editor import HINTS, LENSES, NO_MARKS, Editor
from agentgit.lsp.hover import hover
from agentgit.lsp.marks import hints, lenses
from agentgit.service.confirm_retire import confirm, retire
from agentgit.service.editor import prepare_for_large_diffs

_FIRST_HOVER_PATIENCE_S = 5
_ACTIONS_PATIENCE_S = 1
_THREAD_SWITCH_S = 0.0005


def serve() -> int:
    """Serve until the editor leaves, and return the exit code that the protocol asks for."""
    editor = Editor()
    for method, handler in _HANDLERS.items():
        editor.feature(method)(handler)
    for name, command in _COMMANDS.items():
        editor.command(name)(command)
    # A request passes between threads several times, and by default would wait 5 ms each time for
    # a refresh to make way.
    sys.setswitchinterval(_THREAD_SWITCH_S)
    prepare_for_large_diffs()
    gc.freeze()  # so that collecting after each refresh passes over what was imported
    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes what it is given
        editor.start_io(stdout=output)
    editor.stop_watching()
    return 0 if editor.was_shut_down else 1


def _initialize(editor: Editor, params: types.InitializeParams) -> None:
    options = params.initialization_options
    chosen = options.get("marks") if isinstance(options, dict) else None
    if chosen in (LENSES, HINTS, NO_MARKS):
        editor.marks = chosen
    else:
        editor.marks = LENSES if editor.supports("text_document.code_lens") else HINTS
        if chosen is not None:
            editor.tell(f"marks is {chosen!r}; make it lens, hint or none", types.MessageType.Error)
    if editor.marks == LENSES:
        editor.feature(types.TEXT_DOCUMENT_CODE_LENS)(_code_lens)
    elif editor.marks == HINTS:
        editor.feature(types.TEXT_DOCUMENT_INLAY_HINT)(_inlay_hint)
    editor.start_watching()


def _shutdown(editor: Editor, _: None) -> None:
    editor.was_shut_down = True


def _did_open(editor: Editor, params: types.DidOpenTextDocumentParams) -> None:
    if file := to_fs_path(params.text_document.uri):
        codec = PositionCodec(editor.server_capabilities.position_encoding)
        editor.files.add(Document(params.text_document, os.path.realpath(file), codec))


def _did_change(editor: Editor, params: types.DidChangeTextDocumentParams) -> None:
    document = editor.files.by_uri.get(params.text_document.uri)
    if document and params.content_changes:
        document.text = params.content_changes[-1].text
        document.version = params.text_document.version
        editor.files.edited(document)


def _did_save(editor: Editor, params: types.DidSaveTextDocumentParams) -> None:
    if document := editor.files.by_uri.get(params.text_document.uri):
        document.is_modified = False
        editor.files.refresh(document)


def _did_close(editor: Editor, params: types.DidCloseTextDocumentParams) -> None:
    if document := editor.files.by_uri.get(params.text_document.uri):
        editor.files.remove(document)
        editor.publish(document, [])


async def _hover(editor: Editor, params: types.HoverParams) -> types.Hover | None:
    document = editor.files.by_uri.get(params.text_document.uri)
    if not document:
        return None
    if not document.snapshot and not document.worktree:
        await document.wait_until_current(_FIRST_HOVER_PATIENCE_S)
    await editor.files.find_writing_commit(document, params.position.line)
    formats = editor.supports("text_document.hover.content_format")
    as_markdown = isinstance(formats, list | tuple) and types.MarkupKind.Markdown in formats
    return hover(document, params.position.line, as_markdown)


async def _code_lens(editor: Editor, params: types.CodeLensParams) -> list[types.CodeLens]:
    document = await _current(editor, params.text_document.uri)
    return lenses(document) if document else []


async def _inlay_hint(editor: Editor, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = await _current(editor, params.text_document.uri)
    return hints(document, params.range) if document else []


async def _code_action(editor: Editor, params: types.CodeActionParams) -> list[types.CodeAction]:
    only = params.context.only
    if only and types.CodeActionKind.QuickFix not in only:  # as when a file is being saved
        return []
    document = await _current(editor, params.text_document.uri, _ACTIONS_PATIENCE_S)
    return actions(document, params) if document else []


async def _current(editor: Editor, uri: str, patience: float | None = None) -> Document | None:
    if document := editor.files.by_uri.get(uri):
        await document.wait_until_current(patience)
    return document


async def _confirm(editor: Editor, uri: str, record_id: str) -> None:
    if written := await editor.write(uri, lambda caller, _: confirm(caller, [record_id])):
        editor.tell(f"confirmed as {written[0].short_id}")


async def _retire(editor: Editor, uri: str, record_id: str) -> None:
    if retired := await editor.write(uri, lambda caller, _: retire(caller, [record_id])):
        editor.tell(f"retired {retired[0].record.short_id}")


async def _record(editor: Editor, uri: str, first: int, last: int) -> None:
    draft = await editor.write(uri, lambda caller, opened: Draft(caller, opened.file, first, last))
    if draft:
        editor.open_draft(draft)


_HANDLERS: dict[str, Callable[..., object]] = {
    types.INITIALIZE: _initialize,
    types.SHUTDOWN: _shutdown,
    types.TEXT_DOCUMENT_DID_OPEN: _did_open,
    types.TEXT_DOCUMENT_DID_CHANGE: _did_change,
    types.TEXT_DOCUMENT_DID_SAVE: _did_save,
    types.TEXT_DOCUMENT_DID_CLOSE: _did_close,
    types.TEXT_DOCUMENT_HOVER: _hover,
    types.TEXT_DOCUMENT_CODE_ACTION: _code_action,
}
_COMMANDS: dict[str, Callable[..., object]] = {CONFIRM: _confirm, RETIRE: _retire, RECORD: _record}
