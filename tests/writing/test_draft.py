import json
import os
import pty
import subprocess

from support import AGENT, OTHER_AGENT, token


def sections(text):
    return {part.split("\n")[0]: part for part in text.split("\n## ")[1:]}


def test_the_draft_holds_the_session_s_records_and_asks_only_about_gaps(desk):
    desk("init", "--no-guard")
    theirs = desk.note("decision", "Never retry", env=OTHER_AGENT)
    desk.note("plan", "Stop double charges")
    desk.note("finding", "Retries lack a key", "--tag", "root-cause", "--at", "pay.py:3")
    desk.note("decision", "Retry with a key", "--supersedes", theirs)
    desk.note("finding", "Yes", "--answers", desk.note("question", "Is there a sandbox?"))
    question = desk.note("question", "Do keys expire?")
    desk.note("risk", "Refunds are untested", "--severity", "high")
    desk.commit(
        {"pay.py": "key = make_a_key()\n", "util.py": "x = 1\n"}, message="Add keys", env=AGENT
    )
    desk.commit({"by_a_person.py": "y = 2\n"}, message="Not the agent's")
    desk.note("outcome", "pytest tests/pay", "--passed")
    plan = desk.note("plan", "Backfill old orders")

    before = desk.ids("log", "--all")
    draft = desk.json("debrief", "--draft")
    assert [(q["gap"], q["about"]) for q in draft["questions"]] == [
        ("unanswered-question", question),
        ("plan-without-outcome", plan),
        ("file-without-reason", "util.py"),
    ]
    parts = sections(draft["draft"])
    assert "Retries lack a key" in parts["Root cause"]
    assert "- pay.py: Retries lack a key" in parts["Files changed"]
    assert "- util.py: no reason was recorded" in parts["Files changed"]
    assert "Add keys (commit" in parts["Behaviour changed"]
    assert "pytest tests/pay (passed)" in parts["Checks run"]
    assert "Refunds are untested (high)" in parts["Remaining risks"]
    assert f"supersedes {theirs[:10]}" in parts["Conflicts with intent"]
    assert "person" not in draft["draft"] and "Not the agent" not in draft["draft"]
    assert desk("debrief", "--draft") == draft["draft"] and "Why did util.py" in desk.stderr
    assert desk.ids("log", "--all") == before

    answers = json.dumps({question[:10]: f"After a day: {token()}", "util.py": "Shared helper"})
    stored = desk.json("debrief", "--draft", "--answers", "-", stdin=answers.encode("utf-16"))
    body = desk("show", stored["id"], "--body")
    assert "(After a day" in body and "- util.py: Shared helper" in body and token() not in body


def test_it_invents_nothing_and_starts_from_the_last_debrief(desk):
    assert "no journal" in desk.refused("debrief", "--draft")
    desk.note("risk", "Told already")
    desk.debrief("Done\n")
    desk.note("outcome", "It builds", "--failed", "--final")
    desk.note("dead_end", "After the close")
    draft = desk.json("debrief", "--draft")
    parts = sections(draft["draft"])
    assert draft["questions"] == [] and "It builds (failed)" in parts.pop("Checks run")
    assert "After the close" in parts.pop("Dead ends")
    assert [part.split("\n")[2] for part in parts.values()] == ["Nothing was recorded."] * 5


def test_bad_answers_store_nothing(desk):
    key = desk.note("question", "Why?")[:10]
    for answers, complaint in (
        ("[]", "JSON object"),
        ('{"x": "y"}', "no question"),
        (f'{{"{key}": 1}}', "not text"),
    ):
        assert complaint in desk.refused("debrief", "--draft", "--answers", "-", stdin=answers)
    assert "drop" in desk.refused("debrief", "--draft", "notes.md")
    assert desk.ids("log", "--kind", "debrief") == []


def test_a_person_is_prompted_and_nothing_is_stored_until_they_agree(desk):
    desk.note("plan", "Tidy the cart", env={})
    desk.commit({"cart.py": "total = sum\n"}, message="Tidy")
    for typed, stored in ((b"\n\nn\n", 0), (b"It went well\nIt was long\ny\n", 1)):
        ours, theirs = pty.openpty()
        os.write(ours, typed)
        command = ["git", "agent", "debrief", "--draft"]
        subprocess.run(
            command, cwd=desk.clone.path, stdin=theirs, stdout=theirs, check=True, timeout=60
        )
        os.close(theirs)
        os.close(ours)
        debriefs = desk.rows("log", "--kind", "debrief")
        assert len(debriefs) == stored
    assert "Tidy the cart (It went well)" in debriefs[0]["body"]
    assert "- cart.py: It was long" in debriefs[0]["body"]


def test_the_draft_quotes_a_held_record_only_if_the_debrief_is_held_too(desk):
    desk.note("finding", "Free to tell")
    embargoed = desk.note("risk", "The login can be bypassed")
    desk.note("finding", "Bypassed by an empty token", "--depends-on", embargoed)
    desk("hold", embargoed)
    draft = desk("debrief", "--draft")
    assert "Free to tell" in draft and "ypassed" not in draft
    assert "leaves out 2 held" in desk.stderr
    desk("release", "--all")
    desk("hold", "--session")
    assert "can be bypassed" in desk("debrief", "--draft")
