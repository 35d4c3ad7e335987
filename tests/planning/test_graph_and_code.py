"""From a line to its task and feature, and back."""

import json

import pytest
from desk_support import PAY
from support import AGENT

from agentgit.mcp.calls import Connection
from agentgit.model.token_count import tokens

VAULT = "def store(card, vault):\n    token = vault.tokenize(card.number)\n    return token\n"
PLAN = {
    "nodes": [
        {"type": "epic", "name": "pay", "title": "Payments"},
        {"type": "feature", "name": "cards", "title": "Saved cards", "body": "Typing is slow."},
        {"type": "task", "name": "vault", "title": "Keep tokens"},
        {"type": "task", "name": "other", "title": "Something else"},
        {"type": "constraint", "name": "pci", "title": "No number is stored"},
        {"type": "decision", "name": "hosted", "title": "Hosted fields", "status": "decided"},
    ],
    "edges": [
        {"from": "cards", "type": "child_of", "to": "pay"},
        {"from": "vault", "type": "child_of", "to": "cards"},
        {"from": "cards", "type": "constrained_by", "to": "pci"},
        {"from": "cards", "type": "depends_on", "to": "hosted"},
    ],
}


def call(tool, fails=False, **arguments):
    reply, failed = Connection("dev").call(tool, arguments, "claude-code", {"sessionId": "s9"})
    assert failed is fails, reply
    return reply if fails else [json.loads(row) for row in reply.split("\n")]


@pytest.fixture
def planned(desk):
    assert call("graph_edit", **PLAN) == [{"changed": 10, "already_so": 0}]
    return desk


def purpose(desk, place):
    return [node["name"] for node in desk.json("why", place)["purpose"]]


def test_a_line_leads_to_the_task_that_it_was_written_in(planned):
    desk = planned
    desk("init", "--no-guard")
    desk("task", "start", "other")
    desk("task", "done", "other")
    desk.commit({"extra.py": "def extra(order):\n    return order.extra_charges\n"}, env=AGENT)
    desk("task", "start", "vault")
    desk.commit({"vault.py": VAULT}, env=AGENT)
    desk("task", "done", "vault")
    desk.commit({"vault.py": VAULT + "\n\ndef forget(card):\n    card.erase_token()\n"}, env=AGENT)
    assert purpose(desk, "vault.py:2") == ["vault", "cards", "pay"]
    assert purpose(desk, "vault.py:7") == []
    assert purpose(desk, "extra.py:2") == ["other"]
    assert "  feature cards (draft): Saved cards\n" in desk("why", "vault.py:2")
    assert "cards" in [row.get("node") for row in call("why", path="vault.py", line=2)]
    desk.git("mv", "vault.py", "tokens.py")
    desk.commit()
    assert desk.json("graph", "show", "pay")["code"]["files"] == ["tokens.py"]


def test_a_node_lists_the_reasons_that_its_code_has_left_behind(planned):
    desk = planned
    decision = desk.note("decision", "Retry thrice", "--at", "pay.py:1-3", "--task", "vault")
    desk.note("decision", "Unrelated", "--at", "cart.py:1-2")
    assert purpose(desk, "pay.py:3") == ["vault", "cards", "pay"]
    assert desk.json("graph", "show", "cards")["code"]["stale"] == []
    desk.commit({"pay.py": PAY.replace("=3", "=4")})
    code = desk.json("graph", "show", "cards")["code"]
    assert (code["files"], code["stale"]) == (["pay.py"], [decision])
    assert "Stale reasons\n  " + decision[:10] in desk("graph", "show", "pay")
    assert call("graph", node="cards")[1]["state"] == "stale"


def test_search_finds_neighbours_and_edited_text(planned):
    def found(*query):
        return [hit["summary"] for hit in planned.rows("search", "--mode", "lexical", *query)]

    assert found("typing")[0] == "Saved cards"
    assert set(found("typing")[1:]) == {each["title"] for each in PLAN["nodes"]} - {
        "Saved cards",
        "Something else",
    }
    assert found("typing", "--kind", "decision") == []
    planned("task", "edit", "other", "--title", "Migrate the ledger")
    assert found("ledger") == ["Migrate the ledger"]


def test_a_tasks_brief_holds_its_plan_within_the_budget(planned):
    text = planned("brief", "--task", "vault")
    for part in ("Saved cards", "Payments", "No number is stored", "Hosted fields"):
        assert part in text
    assert "Saved cards" not in planned("brief", "--task", "other")
    assert "Hosted fields" in planned("brief", "--task", "cards")
    for budget in (60, 110, 160):
        assert (
            tokens(planned.json("brief", "--task", "vault", "--budget", budget)["text"]) <= budget
        )


def test_the_tools_store_all_or_nothing(planned):
    nodes = [{"type": "note", "name": "new", "title": "New"}, {"name": "cards", "owner": "ann"}]
    wrong = [{"from": "vault", "type": "serves", "to": "cards"}]
    assert "change 3" in call("graph_edit", fails=True, nodes=nodes, edges=wrong)
    assert call("graph", type="note") == [{"found": 0}]
    call("graph_edit", nodes=nodes)
    rows = call("graph", node="pay", depth=2)
    assert rows[1] | {"edge": "parent_of", "owner": "ann"} == rows[1]
    assert {row["node"] for row in rows if row.get("from") == "cards"} == {"vault", "pci", "hosted"}
