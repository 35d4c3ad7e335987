import re
from html import unescape

import pytest
from formats import foreign
from formats.foreign import PAY
from markdown_it import MarkdownIt
from support import AGENT, OTHER_AGENT


@pytest.fixture
def branch(repo):
    """A pull request that brings reasons of its own, and makes an earlier one stale."""
    repo.journal("Greet warmly", "--at", "app.py:1-2", kind="decision", env=OTHER_AGENT)
    repo.git("switch", "-qc", "work")
    repo.journal("A queue", kind="dead_end")
    repo.journal("Minor", "--severity", "low", kind="risk")
    repo.journal("Grave", "--severity", "blocker", kind="risk")
    repo.commit({"pay.py": PAY, "app.py": "def greet(name):\n    return 'Yo'\n"}, env=AGENT)
    first = repo.journal("First thought", "--at", "pay.py:1-3", kind="decision")
    repo.journal("Post charges", "--at", "pay.py:1-3", "--supersedes", first, kind="decision")
    return repo


def summaries(digest):
    return {k: [r["summary"] for r in v] for k, v in digest.items() if v and isinstance(v, list)}


def test_a_digest_survives_a_squash(branch):
    expected = {
        "decisions": ["Post charges"],
        "dead_ends": ["A queue"],
        "risks": ["Grave", "Minor"],
        "stale": ["Greet warmly"],
    }
    assert summaries(branch.json("digest", "main..work")) == expected
    text = branch.agent("digest", "main...work")
    assert re.findall("### (.*)", text) == [
        "Reasons that this change makes stale",
        *("Decisions", "Dead ends", "Risks"),
    ]
    assert "**Post charges** (`pay.py:1-3` · bot" in text
    assert "  - Failure mode: it lost orders" in text
    assert branch.run("git", "agent", "digest", "main..", "--strict", check=False).returncode == 1
    branch.git("switch", "-q", "main")
    branch.git("merge", "--squash", "work")
    branch.commit()
    assert summaries(branch.json("digest", "HEAD")) == expected
    assert "No decision, dead end or risk" in branch.agent("digest", "HEAD..HEAD", "--strict")
    assert "is not a commit" in branch.refused("digest", "absent..HEAD")


def test_markup_stays_text_and_mentions_nobody(repo):
    hostile = (
        "<img src=x> **b** _i_ [a](b) ![a](b) `c` ``d`@e ~~s~~ &amp; \\* | $x$ <!-- </details>"
        " @team #12 https://example.com/a www.example.com :tada:"
    )
    detail = "x\n\n# Heading\n```\n/close\n- [ ] task\n\x1b[31m\u202e"
    record = {"kind": "decision", "summary": hostile, "detail": detail, "agent": "<b>", "chosen": 3}
    foreign.put_records(repo, record, commit=repo.git("rev-parse", "HEAD"))
    text = repo.agent("digest", "HEAD")
    page = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text.split("\n", 1)[1])
    )
    assert set(re.findall(r"<(\w+)", page)) == {"h2", "h3", "p", "ul", "li", "strong", "code"}
    assert hostile in unescape(re.sub("<[^>]*>", "", page))
    outside_code = re.sub("<code>.*?</code>", "", page)
    assert not re.search(r"@\w|#\d|://|www\.|:tada|/close|[\x1b\u202e]", outside_code)


def test_a_long_digest_fits_a_comment_and_says_what_it_left_out(repo):
    kinds = ("decision", "risk")
    records = [
        {"kind": k, "summary": f"{k} {n}", "detail": "d" * 99} for k in kinds for n in range(60)
    ]
    foreign.put_records(repo, *records, commit=repo.git("rev-parse", "HEAD"))
    assert repo.agent("digest", "HEAD").count("Detail:") == 120
    text = repo.agent("digest", "HEAD", "--max-length", "2000")
    left_out = int(re.search(r"(\d+) more did not fit", text)[1])
    assert len(text) <= 2000 and "**risk" in text
    assert text.count("- **") + left_out == 120
