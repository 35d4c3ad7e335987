"""Shifting lines back over the edits made since a file was annotated."""

import random
from types import SimpleNamespace

from lsprotocol import types
from pygls.workspace import PositionCodec

from agentgit.lsp.document import Document, lines_of
from agentgit.lsp.wording import label, paragraphs


def test_every_untouched_line_is_found_again_and_no_other_passes_for_one():
    rng = random.Random(7)
    old = [f"line {number}" for number in range(60)]
    snapshot = SimpleNamespace(text="\n".join(old), lines=old)
    for _ in range(50):
        new = list(old)
        for edit in range(rng.randrange(5)):
            at = rng.randrange(len(new))
            new[at : at + rng.randrange(3)] = [f"new {edit} {n}" for n in range(rng.randrange(3))]
        item = types.TextDocumentItem("file:///a", "", 1, "\n".join(new))
        start = rng.randrange(len(new))
        found = Document(item, "/a", PositionCodec()).earlier_lines(
            snapshot, range(start, len(new))
        )
        for text, earlier in zip(new[start:], found, strict=True):
            assert earlier.is_edited == (text not in old)
            assert earlier.is_edited or old[earlier.position] == text


def test_lines_are_counted_as_git_counts_them():
    assert lines_of("a\fb\r\nc\u2028d\n") == ["a\fb", "c\u2028d", ""]


def test_long_text_is_cut_visibly():
    assert label("word " * 100, 12) == "word word w…"
    assert paragraphs("word " * 100_000, 3)[3:] == ["…"]
