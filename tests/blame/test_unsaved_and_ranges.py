"""`blame --contents` and `why FILE:A-B`, which serve editors."""

import random
import shutil

import pytest
from desk_support import PAY
from support import OTHER_AGENT


def test_contents_are_blamed_as_if_saved_and_leave_no_trace(desk):
    decision = desk.note("decision", "Retry three times", "--at", "pay.py:3")
    saved = desk.json("blame", "pay.py")
    edited = "# Payments\n" + PAY.replace("retries=3", "retries=9")
    unsaved = desk.json("blame", "--contents", "-", "pay.py", stdin=edited)
    (record,) = unsaved["records"]
    assert (record["id"], record["state"], record["lines"]) == (decision, "stale", [4])
    assert [line["line"] for line in unsaved["lines"] if not line["commit"]] == [1, 4]
    assert desk.json("show", decision)["state"] == "fresh"
    assert desk.json("blame", "pay.py") == saved
    assert desk.clone.read("pay.py") == PAY


def test_a_warm_cache_answers_for_contents_as_a_cold_one_does_for_the_saved_file(desk):
    desk.note("decision", "Retry three times", "--at", "pay.py:2-3")
    desk.note("finding", "Refunds need a reason", "--at", "pay.py:6-8")
    rng = random.Random(4)
    versions = []
    for number in range(4):
        lines = PAY.splitlines(keepends=True)
        at = rng.randrange(len(lines))
        lines[at : at + rng.randrange(3)] = [f"    step_{number} = take_a_step()\n"]
        versions.append("".join(lines))
    warm = [desk.json("blame", "--contents", "-", "pay.py", stdin=text) for text in versions]
    for text, answer in zip(versions, warm, strict=True):
        shutil.rmtree(desk.clone.path / ".git/agentgit/cache")
        desk.write("pay.py", text)
        assert desk.json("blame", "pay.py") == answer


def test_code_pasted_into_a_file_that_was_never_saved_takes_its_reason_along(desk):
    finding = desk.note("finding", "Refunds need a reason", "--at", "pay.py:6-8")
    charge, refund = PAY.split("\n\n\n")
    desk.write("pay.py", charge + "\n")
    assert desk.json("show", finding)["state"] == "stale"
    (record,) = desk.json("blame", "--contents", "-", "refund.py", stdin=refund)["records"]
    assert (record["state"], record["lines"]) == ("fresh", [1, 2, 3])
    assert desk.json("show", finding)["state"] == "stale"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_contents_as_people_save_them(desk, encoding):
    desk.note("decision", "Retry three times", "--at", "pay.py:3")
    text = PAY + "# The end\n"
    copy = desk.write("../buffer", text.replace("\n", "\r\n").encode(encoding))
    clean = desk.json("blame", "--contents", "-", "pay.py", stdin=text)
    assert desk.json("blame", "--contents", copy, "pay.py") == clean


def test_contents_that_cannot_be_used(desk):
    assert "leave out HEAD" in desk.refused("blame", "--contents", "-", "HEAD", "pay.py")
    assert "leave out --contents" in desk.refused("blame", "--contents", "-", "--stat")
    assert "cannot read nowhere" in desk.refused("blame", "--contents", "nowhere", "pay.py")
    assert desk.json("blame", "--contents", "-", "pay.py")["lines"] == []


def test_why_of_a_range(desk):
    first = desk.git("rev-parse", "HEAD")
    retry = desk.note("decision", "Retry three times", "--at", "pay.py:3")
    body = "The gateway refuses a refund whose reason is longer than eighty characters."
    edited = PAY.replace("for_the_refund", "for_the_refund[:80]")
    second = desk.commit({"pay.py": edited}, message=f"Cut reasons short\n\n{body}")
    refund = desk.note("finding", "Refunds need a reason", "--at", "pay.py:7", env=OTHER_AGENT)
    queue = desk.note("dead_end", "A queue", env=OTHER_AGENT)

    story = desk.json("why", "pay.py:2-99")
    assert (story["line"], story["end_line"]) == (2, 8)
    assert [record["id"] for record in story["records"]] == [retry, refund]
    assert [record["id"] for record in story["dead_ends"]] == [queue]
    origins = [(origin["commit"], origin["lines"]) for origin in story["origins"]]
    assert origins == [(first, [2, 3, 4, 5, 6, 8]), (second, [7])]
    text = desk("why", "pay.py:2-8")
    assert f"2-6,8: {first[:8]}" in text
    assert body in text
    assert [record["id"] for record in desk.json("why", "pay.py::charge")["records"]] == [retry]
    assert "origins" not in desk.json("why", "pay.py:3")
    assert "only 8 lines" in desk.refused("why", "pay.py:9-12")
