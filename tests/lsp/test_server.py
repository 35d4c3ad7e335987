"""The language server as a process, driven by pytest-lsp. It starts slowly, so tests are long."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from desk_support import CACHE, PAY
from lsprotocol import types
from markdown_it import MarkdownIt
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig, client_capabilities
from support import AGENT, LONG

from agentgit.lsp.drafts import UNFINISHED

pytestmark = pytest.mark.asyncio

REFUND_BODY = "".join(PAY.splitlines(keepends=True)[5:])


@asynccontextmanager
async def connected(editor="visual_studio_code", env=None, **options):
    command = [sys.executable, "-m", "agentgit", "lsp"]
    client = await ClientServerConfig(command, server_env=os.environ | (env or {})).start()
    for method in (types.WORKSPACE_CODE_LENS_REFRESH, types.WORKSPACE_INLAY_HINT_REFRESH):
        client.feature(method)(lambda _: client.redraws.append(True))
    client.redraws = []
    # lsprotocol would take any action that has a command for a bare command.
    converter = client.protocol._converter
    converter.register_structure_hook(
        types.Command | types.CodeAction,
        lambda data, _: converter.structure(data, types.CodeAction),
    )
    try:
        async with asyncio.timeout(60):
            hello = types.InitializeParams(client_capabilities(editor))
            hello.initialization_options = options
            await client.initialize_session(hello)
            yield client
    finally:
        await client.shutdown_session()
        await client.stop()


async def until(condition):
    while not (found := condition()):
        await asyncio.sleep(0.02)
    return found


class Buffer:
    def __init__(self, client, file, text=None):
        self.client, self.uri, self.version = client, file.as_uri(), 1
        self.name = types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(
            self.uri, "python", 1, file.read_text() if text is None else text
        )
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.version += 1
        self.client.diagnostics.pop(self.uri, None)
        name = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    async def diagnostics(self, count):
        await until(lambda: len(self.client.diagnostics.get(self.uri, [None] * 99)) == count)
        return self.client.diagnostics[self.uri]

    async def hover(self, line):
        params = types.HoverParams(self.name, types.Position(line, 0))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value

    async def lenses(self):
        found = await self.client.text_document_code_lens_async(types.CodeLensParams(self.name))
        return {lens.range.start.line: lens.command.title for lens in found}

    async def actions(self, first, stop=None, **context):
        span = types.Range(types.Position(first, 0), types.Position(stop or first, 0))
        params = types.CodeActionParams(self.name, span, types.CodeActionContext([], **context))
        found = await self.client.text_document_code_action_async(params)
        return {action.title.split()[0]: action.command for action in found}

    async def run(self, command):
        params = types.ExecuteCommandParams(command.command, command.arguments)
        await self.client.workspace_execute_command_async(params)


async def test_reading_and_editing_an_unsaved_buffer(desk):
    decision = desk.note("decision", "Retry three times", "--at", "pay.py:2-3")
    finding = desk.note("finding", "Refunds need a reason", "--at", "pay.py:6-8")
    desk.write("prices.py", CACHE)
    dead_end = desk.note("dead_end", "Cache prices", "--at", "prices.py:1-6")
    (desk.clone.path / "prices.py").unlink()
    async with connected() as client:
        pay = Buffer(client, desk.clone.path / "pay.py")
        told = await pay.hover(2)
        for words in ("Retry three times", "Rationale: it is cheap", "bot/s1", "Test Author"):
            assert words in told
        assert "Retry" not in await pay.hover(0)
        assert await pay.hover(3) is None
        assert await pay.hover(99) is None

        pay.type("# Payments\n\n" + PAY)
        assert await pay.hover(4) == told
        assert await pay.lenses() == {
            3: "decision: Retry three times",
            7: "finding: Refunds need a reason",
        }
        assert "Not committed yet" in await pay.hover(0)
        assert await pay.actions(4, trigger_kind=types.CodeActionTriggerKind.Automatic) == {}

        pay.type(PAY.replace("    return gateway.charge", "    pause()\n    return gateway.charge"))
        (inserted,) = await pay.diagnostics(1)
        assert inserted.range.start.line == 2

        # The form feed is no line break, and each card takes two units of UTF-16.
        edited = "\f\n" + PAY.replace("retries=3)", "retries=9)  # 💳再💳")
        pay.type(edited)
        (stale,) = await pay.diagnostics(1)
        width = len(edited.split("\n")[3]) + 2
        assert stale.range == types.Range(types.Position(3, 4), types.Position(3, width))
        assert stale.severity == types.DiagnosticSeverity.Warning
        assert "Retry three times" in stale.message
        await pay.run((await pay.actions(3))["Confirm"])
        await pay.diagnostics(0)
        assert desk.clone.read("pay.py") == PAY
        records = desk.json("blame", "--contents", "-", "pay.py", stdin=edited)["records"]
        (again,) = [each for each in records if each["id"] not in (decision, finding)]
        assert (again["state"], again["lines"], again["agent"]) == ("fresh", [3, 4], "test-author")

        # Code that is cut is reported where it was, until it is pasted into another buffer.
        cut = edited.replace(REFUND_BODY, "# The end\n")
        pay.type(cut)
        (gone,) = await pay.diagnostics(1)
        assert (gone.range.start.line, gone.code) == (6, "stale")
        assert "Confirm" not in await pay.actions(6)
        new = Buffer(client, desk.clone.path / "réfund 1.py", "")
        new.type(REFUND_BODY)
        assert await new.lenses() == {0: "finding: Refunds need a reason"}
        await pay.diagnostics(0)

        new.type(REFUND_BODY + "\n\n" + CACHE.replace("cached", "hit"))
        (repeat,) = await new.diagnostics(1)
        assert (repeat.range.start.line, repeat.code) == (5, "dead-end")
        assert "it lost orders" in repeat.message
        await new.run((await new.actions(5, only=[types.CodeActionKind.QuickFix]))["Retire"])
        await new.diagnostics(0)
        assert desk.json("show", dead_end)["retired_by"]


async def test_records_that_arrive_and_a_reason_written_in_the_editor(desk):
    async with connected() as client:
        pay = Buffer(client, desk.clone.path / "pay.py")
        assert await pay.hover(0) is None
        assert not (desk.clone.path / ".git/agentgit").exists()

        desk("init", "--no-guard")
        desk.note("plan", "Limit a day's charges")
        desk.commit({"pay.py": PAY + "LIMIT = limit_of_the_day()\n"}, env=AGENT)
        trap = "[run](command:workbench.action.quit) ![x](x.png) <img src=x> www.example.com $(bug)"
        desk.note("finding", trap, "--detail", f"```\n{trap}\n````\n\x1b[2J", "--at", "pay.py:3")
        desk.note("risk", "The file is too long", "--at", "pay.py")
        pay.type(desk.clone.read("pay.py"))
        assert "Limit a day's charges" in await until_answer(pay, 8, "Written by bot/s1")
        told = await pay.hover(2)
        tokens = MarkdownIt().parse(told)
        assert "www.example.com" in told
        assert not any("example" in token.content for token in tokens if token.type != "fence")
        assert "\x1b" not in told
        lenses = await pay.lenses()
        assert lenses[0] == "risk: The file is too long"
        assert "](" not in lenses[2]
        assert "$(" not in lenses[2]

        client.redraws.clear()
        desk.note("question", "Is the count needed?", "--at", "pay.py:2")
        await until(lambda: client.redraws)
        assert (await pay.lenses())[1] == "question: Is the count needed?"

        unsaved = desk.clone.read("pay.py") + "FEE = fee_of_the_gateway(percent=2)\n"
        pay.type(unsaved)
        assert (await pay.lenses())[0] == "stale risk: The file is too long"
        assert "Confirm" in await pay.actions(0)
        await pay.run((await pay.actions(3))["Record"])
        await until(lambda: any("is blank" in each.message for each in client.messages))
        await pay.run((await pay.actions(9, 10))["Record"])
        (shown,) = await until(lambda: client.shown_documents)
        draft = Path(to_fs_path(shown.uri))
        pay.type("# Moved down\n" + unsaved)
        text = "Charge the fee" + draft.read_text().replace("Chosen:", "Chosen: two percent")
        draft.write_text(text)
        await until(lambda: any("not recorded yet" in each.message for each in client.messages))
        text = text.replace(UNFINISHED, "")
        draft.write_text(text)
        await until(lambda: any("needs rationale" in each.message for each in client.messages))
        assert desk.rows("log", "--kind", "decision") == []
        text = text.replace("Rationale:", f"rationale: it is the contract\n{LONG}")
        draft.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        await until_answer(pay, 10, "Charge the fee")
        (stored,) = desk.rows("log", "--kind", "decision")
        assert (stored["summary"], stored["detail"]) == ("Charge the fee", LONG)
        assert not draft.exists()


async def until_answer(buffer, line, words):
    while words not in (told := await buffer.hover(line) or ""):
        await asyncio.sleep(0.05)
    return told


async def test_hints_in_utf8_and_files_with_nothing_to_show(desk, tmp_path):
    text = "name = 'Zoë 💳'  # greeted at the start of a charge\r\n"
    desk.commit({"name.py": text, ".gitignore": ".env\n"})
    desk.note("finding", "Names are not ASCII", "--at", "name.py:1")
    async with connected("neovim@v0.11.0", {"AGENTGIT_READ_ONLY": "1"}, marks="hint") as client:
        name = Buffer(client, desk.clone.path / "name.py", text)
        everything = types.Range(types.Position(0, 0), types.Position(9, 0))
        params = types.InlayHintParams(name.name, everything)
        (hint,) = await client.text_document_inlay_hint_async(params)
        assert hint.position == types.Position(0, len(text.rstrip().encode()))
        assert await name.actions(0) == {}
        await name.run(types.Command("", "agentgit.record", arguments=[name.uri, 1, 1]))
        await until(lambda: any("read-only" in each.message for each in client.messages))

        for file, content in (
            (desk.clone.path / ".env", "KEY=1\n"),
            (desk.clone.path / ".git/config", "[core]\n"),
            (desk.clone.path / "image.png", "PNG\0\n"),
            (tmp_path / "no/such/folder.py", "x = 1\n"),
        ):
            assert await Buffer(client, file, content).hover(0) is None
        assert len(client.messages) == 1


async def test_a_hover_looks_past_a_formatting_commit_as_why_does(desk):
    def commit(text, subject, body, *flags):
        desk.write("pay.py", text)
        desk.git("commit", "-qa", "-m", subject, "-m", body, *flags)

    written = PAY + "LIMIT = limit_of_the_day('euro')\n"
    commit(written, "Limit a day's charges", "The bank refuses more than this in one day.")
    formatted = written.replace("'euro'", '"euro"')
    body = "The formatter now prefers double quotes in all files."
    commit(formatted, "Format", body, "--date", "@99999999999999999 +0000")
    desk("learn")
    story = desk.json("why", "pay.py:9")
    async with connected() as client:
        pay = Buffer(client, desk.clone.path / "pay.py", "# Unsaved\n\n" + formatted)
        told = await pay.hover(10)
    assert f"Commit {story['commit'][:8]}" in told
    assert f"Written in {story['written_in'][:8]}" in told
    assert "The bank refuses" in told and "double quotes" not in told
