"""The tools for a line, a change, a range, reviewing records and the guided debrief."""

import json

from desk_support import CACHE, PAY

from agentgit.mcp.calls import Connection


def call(tool, fails=False, **arguments):
    reply, failed = Connection("dev").call(tool, arguments, "claude-code", {"sessionId": "s9"})
    assert failed is fails, reply
    return reply if fails else [json.loads(row) for row in reply.split("\n")]


def test_a_change_is_checked_and_its_reasons_reviewed(desk):
    desk.write("cache.py", CACHE)
    dead_end = desk.note("dead_end", "Cache prices", "--at", "cache.py::price_of")[:10]
    decision = desk.note("decision", "Retry thrice", "--at", "pay.py:1-3")[:10]
    desk.write("pay.py", PAY.replace("=3", "=4"))
    repeat, touched = call("check")
    assert (repeat["id"], repeat["repeated_at"]) == (dead_end, "cache.py:1")
    assert (touched["id"], touched["state"]) == (decision, "stale")
    assert call("check", staged=True) == [{"found": 0}]
    assert dead_end in call("journal", kind="plan", summary="Cache the prices")[1]["warning"]

    assert "takes no at" in call("review", True, action="retire", ids=[dead_end], at=["pay.py"])
    assert call("review", action="retire", ids=dead_end) == [{"retired": [dead_end]}]
    ((confirmed,),) = call("review", action="confirm", ids=[decision])[0].values()
    assert not [row for row in call("check") if row.get("id") in (dead_end, decision)]
    assert confirmed in [row.get("id") for row in call("why", path="pay.py", line=3)]


def test_entries_at_once_a_range_figures_and_a_drafted_debrief(desk):
    desk.note("finding", "Earlier", "--at", "cart.py:1")
    desk.write("pay.py", PAY.replace("=3", "=4"))
    finding = {"kind": "finding", "summary": "Three is too few"}
    refusal = call("journal", True, **finding, more=[{"kind": "assumption", "summary": "x"}])
    assert "entry 2" in refusal and '"polarity": "positive"' in refusal
    first, second = call("journal", **finding, more=[{"kind": "question", "summary": "Five?"}])
    assert first["at"] == ["pay.py:3"] and "at" not in second
    desk.git("commit", "-qam", "Retry more\n\nThe gateway sheds load at noon.")
    desk("learn")
    assert "sheds load" in str(call("why", path="pay.py", line=3))
    assert {row["summary"] for row in call("search", range="HEAD^..HEAD")} == {
        "Three is too few",
        "Five?",
    }
    assert call("search", limit=1)[1]["older_left_out"]
    assert {"kinds": {"finding": 2}} in call("search", stats=True, kinds=["finding"])

    status, question, draft = call("debrief")
    assert not status["stored"] and "Three is too few" in draft["draft"]
    assert not desk.ids("log", "--kind", "debrief")
    (stored,) = call("debrief", answers={question["id"]: "Four is enough"})
    assert "Four is enough" in desk("show", stored["id"], "--body")


def test_a_null_inside_a_node_is_left_out_and_one_node_stands_for_a_list(desk):
    node = {"name": "cards", "type": "feature", "title": "Cards", "owner": None}
    assert call("graph_edit", nodes=node) == [{"changed": 1, "already_so": 0}]
    call("graph_edit", nodes=[{"name": "cards", "type": None, "status": "active"}])
    assert call("graph", node="cards")[0]["status"] == "active"
