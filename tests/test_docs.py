"""What the docs show is run."""

import json
import re
import sys
from pathlib import Path

import pytest

from agentgit.anchors.create import Anchorer
from agentgit.anchors.source_tokens import Source
from agentgit.cli.command_list import command_names, load_command
from agentgit.cli.parser import build_parser
from agentgit.model.debrief import debrief_record
from agentgit.model.encoding import decode, encode, journal_path
from agentgit.model.redact import Redactor

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAY = "def charge(gateway, order):\n    return gateway.charge(order)\n"


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / "docs" / page).read_text())


def without_ids_and_days(text):
    return re.sub(r"\b([0-9a-f]{8,10}|\d{4}-\d\d-\d\d)\b", "...", text)


def heading_anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_guide(world):
    repo = world.start({"pay.py": PAY}, init=False)
    printed = repo.run("sh", "-ec", "".join(blocks("guide.md", "sh"))).stdout.decode()
    for shown in blocks("guide.md", "text"):
        for line in shown.splitlines():
            assert without_ids_and_days(line) in without_ids_and_days(printed)
    (program,) = blocks("guide.md", "python")
    repo.run(sys.executable, "-c", program)
    kinds = {record["kind"] for record in world.origin.rows("log")}
    assert kinds == {"dead_end", "decision", "question", "debrief", "task", "risk", "plan"}


def test_the_format_vectors():
    entry, anchor, tokens = blocks("format.md", "json")
    path, debrief_name = (text.strip() for text in blocks("format.md", "text"))
    assert encode(json.loads(entry)) == entry.encode()
    assert journal_path(decode(entry.encode())) == path
    debrief = debrief_record(blocks("format.md", "markdown")[0].encode())
    assert f"{debrief.id} {debrief.path}" == debrief_name
    lines = blocks("format.md", "python")[0].encode().splitlines()
    assert Anchorer("greet.py", lines, Redactor()).span(range(2, 4)) == json.loads(anchor)
    assert Source("greet.py", lines).tokens(range(2, 4)) == json.loads(tokens)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_flag_and_link_exists(page):
    text = page.read_text()
    for name, rest in re.findall(r"git agent ([a-z][a-z-]+)([^`\n|;&]*)", text):
        if name == "help":
            continue
        assert name in command_names(), name
        parser = build_parser(name, load_command(name))
        parsers = (parser, *parser.subcommands().values())
        flags = {flag for each in parsers for a in each.arguments() for flag in a.option_strings}
        unquoted = re.sub(r"'[^']*'|\"[^\"]*\"|#.*", "", rest)
        assert set(re.findall(r"(?<=[ \[])--[a-z][a-z-]*", unquoted)) <= flags, name + rest
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in heading_anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\]\(docs/([^)#]+\.md)\)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}
