import re

import pytest
from support import OTHER_AGENT

from agentgit.model.markdown import fenced, inline


def test_each_document_holds_its_records_and_every_statement_cites_one(desk):
    task = desk.json("task", "add", "Refunds", "--ticket", "PAY-7", "--detail", "Within a day")[
        "id"
    ]
    basis = desk.note("assumption", "Cards only", "--polarity", "unknown", env=OTHER_AGENT)
    apart = desk.note("decision", "Of other work", env=OTHER_AGENT)
    start = desk.json("task", "start", "PAY-7")["written"]
    old = desk.note("decision", "Refund by hand")
    new = desk.note(
        "decision", "By API", "--supersedes", old, "--depends-on", basis, "--at", "pay.py:6-8"
    )
    dead_end, risk = desk.note("dead_end", "A queue"), desk.note("risk", "Slow")
    need = desk.note("finding", "Must be audited", "--tag", "requirement")
    question = desk.note("question", "Partial too?")
    answer = desk.note("finding", "Whole only", "--answers", question)
    debrief = desk.debrief("Half done\n")
    for name, cited in {
        "decisions": {old, new, basis},
        "design": {old, new, basis, dead_end, risk, need, answer, question},
        "requirements": {start, basis, need, answer, question, risk},
        "handoff": {start, debrief, new, dead_end, risk},
    }.items():
        document = desk.json("render", name, "--task", "PAY-7")
        assert set(document["records"]) == {task, *cited}, name
        statements, _, sources = document["text"].partition("## Sources")
        for line in re.findall(r"(?m)^ *- .*", statements):
            assert re.search(r"\[[0-9a-f]{10}\]$", line) and line[-12:] in sources, line
    text = desk("render", "decisions")
    assert apart[:10] in text and "Refund by hand" in text.partition("No longer standing")[2]
    assert "Older records left out: 2." in desk("render", "decisions", "-n", "1")


def test_as_of_shows_what_stood_at_a_commit(desk):
    old = desk.note("decision", "Retry thrice", "--at", "pay.py:1-3")
    question = desk.note("question", "Enough?")
    task = desk.json("task", "add", "Refunds")["id"]
    then = desk.commit({"notes.txt": "one\n"})
    desk.note("decision", "Never retry", "--supersedes", old, "--answers", question)
    desk("task", "done", task)
    desk.commit({"pay.py": desk.clone.read("pay.py").replace("=3", "=0")})
    document = desk.json("render", "design", "--as-of", then)
    assert document["records"] == [old, question] and "**" not in document["text"]
    assert "Status: todo" in desk("render", "requirements", "--as-of", then)
    assert "Status: done" in desk("render", "requirements")
    assert "not a commit" in desk.refused("render", "design", "--as-of", "nowhere")


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("use `a[0]` and retry_count", "use `a[0]` and retry_count"),
        ("<img src=x> ![a](b)", r"\<img src=x\> !\[a\](b)"),
        ("# one\n- `two", r"\# one - \`two"),
        ("``<b>`` *x* _y_", r"\`\`\<b\>\`\` \*x\* \_y\_"),
    ],
)
def test_text_stays_text(text, markdown):
    assert inline(text) == markdown


def test_a_body_cannot_close_its_fence():
    assert fenced("````\n# x\n") == ["`````text", "````", "# x", "`````"]
