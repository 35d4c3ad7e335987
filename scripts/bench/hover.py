"""A hover after a keystroke in a file of about 3,000 lines, beside `git blame`; and the memory."""

import asyncio
import statistics
import time
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from bench.blame import most_edited
from bench.lab import Job, Lab

_LINES = 3000
_RECORDS = 100_000
_EDITS = 1000
_EDITS_IN_A_BURST = 10  # after each burst, the server is left to catch up
_TYPING_GAP_S = 0.03
_PAUSE_S = 0.25  # long enough for a refresh to start, so that the next keystrokes meet it
_LEVEL = 1.1


class Typist:
    """Types comments into one open file, and hovers below them."""

    def __init__(self, client: LanguageClient, file: Path) -> None:
        self._client = client
        self._name = types.TextDocumentIdentifier(file.as_uri())
        self._lines = file.read_text(errors="replace").split("\n")
        self._filled = [n for n, line in enumerate(self._lines) if line.strip()]
        self._version = 0
        item = types.TextDocumentItem(self._name.uri, "", 0, "\n".join(self._lines))
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    async def catch_up(self) -> int:
        """Wait for the refresh, as a request for lenses does. Returns how many there are."""
        params = types.CodeLensParams(self._name)
        return len(await self._client.text_document_code_lens_async(params))

    async def keystroke_and_hover(self) -> float:
        """Milliseconds from sending the edit to having the answer."""
        self._version += 1
        burst, typed = divmod(self._version, _EDITS_IN_A_BURST)
        at = self._filled[burst * 97 % len(self._filled)]
        text = "\n".join([*self._lines[:at], "# " + "x" * typed, *self._lines[at:]])
        name = types.VersionedTextDocumentIdentifier(self._version, self._name.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        started = time.perf_counter()
        self._client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))
        params = types.HoverParams(self._name, types.Position(at + 1, 0))
        answer = await self._client.text_document_hover_async(params)
        elapsed = time.perf_counter() - started
        if not answer or "Commit " not in answer.contents.value:
            raise SystemExit(f"the hover on line {at + 2} did not name its commit: {answer}")
        return elapsed * 1000


def run(lab: Lab) -> None:
    size = min(lab.sizes, key=lambda size: abs(size - _RECORDS))
    work = lab.store(size)
    lengths = {path: (work / path).read_bytes().count(b"\n") for path in most_edited(lab, work, 30)}
    path = min(lengths, key=lambda path: abs(lengths[path] - _LINES))
    print(f"{size:,} records; {path} has {lengths[path]:,} lines")
    (git,) = lab.compare({"  git blame": Job(["git", "blame", path], work)}, rounds=7).values()
    asyncio.run(measure(lab, work / path, git.ms, 2 * _EDITS_IN_A_BURST if lab.short else _EDITS))


async def measure(lab: Lab, file: Path, git_ms: float, edits: int) -> None:
    client = LanguageClient("bench", "1")
    for method in (types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, types.WINDOW_LOG_MESSAGE):
        client.feature(method)(lambda _: None)
    await client.start_io("git-agent", "lsp", env=lab.env)
    hello = types.InitializeParams(types.ClientCapabilities())
    hello.initialization_options = {"marks": "lens"}
    await client.initialize_async(hello)
    (server,) = [each for each in psutil.Process().children() if "lsp" in each.cmdline()]

    started = time.perf_counter()
    typist = Typist(client, file)
    marks = await typist.catch_up()
    print(f"  opened in {time.perf_counter() - started:.1f} s, with {marks:,} marks")
    hovers, refreshes, megabytes = [], [], []
    for _ in range(edits // _EDITS_IN_A_BURST):
        for keystroke in range(_EDITS_IN_A_BURST):
            await asyncio.sleep(_PAUSE_S if keystroke == 1 else _TYPING_GAP_S)
            hovers.append(await typist.keystroke_and_hover())
        started = time.perf_counter()
        await typist.catch_up()
        refreshes.append(time.perf_counter() - started)
        megabytes.append(server.memory_info().rss / 1e6)
    held = f"{server.num_fds()} descriptors and {len(server.children())} child processes"
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()

    median, slow = statistics.median(hovers), statistics.quantiles(hovers, n=20)[-1]
    print(f"  hover after a keystroke: {median:.1f} ms; 95% within {slow:.1f} ms")
    print(f"  the target of beating git blame is {'met' if slow < git_ms else 'missed'}")
    print(f"  marks and diagnostics follow {statistics.median(refreshes):.2f} s after the last key")
    fifth = max(1, len(megabytes) // 5)
    early, late = max(megabytes[:fifth]), max(megabytes[-fifth:])
    print(
        f"  memory over {edits:,} edits: {early:.0f} MB in the first fifth, {late:.0f} in the last"
    )
    print(f"  it is {'level' if late <= _LEVEL * early else 'growing'}, and ends with {held}")
