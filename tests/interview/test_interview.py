import json
import re
from pathlib import Path

import pytest

from agentgit.interview import steps
from agentgit.interview.wording import vagueness
from agentgit.mcp.calls import Connection
from agentgit.planning.graph import open_graph
from agentgit.planning.graph_batch import Batch

PROBLEM = "One renewal in twenty fails on a gateway timeout, and support redoes it by hand."
PAGE = (Path(__file__).parents[2] / "docs" / "interview.md").read_text()


def start(desk, idea="Retry failed card charges", name="retries"):
    return desk.json("interview", "start", idea, "--name", name)


def send(desk, interview="retries", **reply):
    return desk.json("interview", "answer", interview, "-", stdin=json.dumps(reply))


def linked(node_type, edge, name, title, **more):
    node = {"type": node_type, "name": name, "title": title} | more
    return {"nodes": [node], "edges": [{"from": "retries", "type": edge, "to": name}]}


def ids(turn):
    return [question["id"] for question in turn["questions"]]


def stored(desk):
    with open_graph(desk.index()) as graph:
        return {node.label: node for node in graph.nodes()}


def edges(desk, name="retries"):
    with open_graph(desk.index()) as graph:
        return {(each.edge.type, each.node.label) for each in graph.neighbours(graph.find(name))}


def add(desk, *nodes):
    with open_graph(desk.index()) as graph:
        batch = Batch(graph)
        for node in nodes:
            batch.add(*node)
        batch.commit()


def writes(desk):
    return int(desk.git("rev-list", "--count", "refs/agent/journals"))


def test_the_documented_example(desk):
    def blocks(language):
        return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", PAGE)

    printed = desk.clone.run("sh", "-ec", "".join(blocks("sh"))).stdout.decode()
    first, second, third = (json.loads(row) for row in printed.splitlines() if row[:1] == "{")
    assert "charged twice" in first["questions"][0]["question"]
    assert (second["phase"], ids(second)[0], third["phase"]) == ("product", "vague:lost", "review")
    assert blocks("markdown")[0] + "\n## Sources" in re.sub(r" \[\w{10}\]", "", printed)
    desk.write(".agentgit/templates/risks.yaml", blocks("yaml")[0])
    assert "## Risks\n\nNone is known." in desk("render", "risks", "retries")


def test_five_phases_and_then_one_write_that_keeps_the_answers(pair):
    desk, other = pair
    turns = [start(desk), send(desk, answers={"problem": PROBLEM})]
    for reply in (
        linked("persona", "serves", "payer", "Monthly subscribers"),
        linked("metric", "measured_by", "lost", "Lost renewals under 1%"),
        linked("decision", "has_decision", "keys", "Idempotency keys", body="No double charge"),
        linked("task", "parent_of", "send-key", "Send the key"),
    ):
        turns.append(send(desk, turns[0]["interview"], **reply))
    assert [(turn["phase"], ids(turn)) for turn in turns] == [
        ("discovery", ["problem", "scope"]),
        ("product", ["persona", "metric", "constraint"]),
        ("product", ["metric", "constraint", "risk"]),
        ("technical", ["decision", "component", "api_surface"]),
        ("decomposition", ["task", "open_question"]),
        ("review", []),
    ]
    before = writes(desk)
    desk("interview", "commit", "retries", "--dry-run")
    assert not stored(desk) and desk.json("interview", "list")["feature"] == "retries"
    desk("interview", "commit", "retries")
    desk("interview", "commit", "retries")
    assert writes(desk) == before + 1 and not desk.rows("interview", "list")

    desk("sync")
    other("sync")
    assert edges(other) == {
        ("serves", "payer"),
        ("measured_by", "lost"),
        ("depends_on", "keys"),
        ("decomposes_to", "send-key"),
    }
    assert other.json("task", "list")["status"] == "todo"
    assert other.json("interview", "status", "retries")["answers"][0]["answer"] == PROBLEM
    assert [row["kind"] for row in other.rows("log", "--tag", "interview")] == ["outcome", "plan"]


@pytest.mark.parametrize("answer", ["", "stuff", "Subscribers lose 3 days of service, since May"])
def test_answers_alone_always_reach_the_review(desk, answer):
    turn = start(desk)
    for _ in range(16):
        assert len(turn["questions"]) <= 3
        assert sum(question.get("challenge", 0) for question in turn["questions"]) <= 1
        if turn["questions"]:
            turn = send(desk, answers=dict.fromkeys(ids(turn), answer))
    assert turn["phase"] == "review" and {"persona", "metric", "task"} <= set(turn["weak"])


def test_a_vague_or_unlinked_node_fills_no_gap(desk):
    start(desk)
    assert ids(send(desk, answers={"problem": "It is bad for users"}))[0] == "problem-again"
    send(desk, answers={"problem-again": PROBLEM}, **linked("persona", "serves", "all", "Everyone"))
    turn = send(desk, nodes=[{"type": "metric", "name": "lost", "title": "Lost renewals halve"}])
    assert (turn["phase"], ids(turn)[0]) == ("product", "vague:all")
    turn = send(desk, answers={"vague:all": "Really anyone"})
    assert (turn["phase"], ids(turn)[0]) == ("product", "unlinked:lost")
    turn = send(desk, answers={"unlinked:lost": "Link it"})
    assert (turn["phase"], turn["weak"]) == ("technical", {"all": "it could be anyone"})
    desk("interview", "commit", "retries")
    assert "no answer to: decision, task" in desk.stderr
    assert stored(desk)["retries"].body == f"## Problem\n\n{PROBLEM}"
    assert "**Everyone** **(vague: it could be anyone)**" in desk("render", "prd", "retries")
    with open_graph(desk.index()) as graph:
        batch = Batch(graph)
        batch.edit(graph.find("all"), title="Monthly subscribers")
        batch.commit()
    assert "vague" not in desk("render", "prd", "retries")


def test_a_task_that_only_blocks_another_is_unlinked(desk):
    start(desk)
    reply = linked("task", "decomposes_to", "second", "Step 2 of the ledger")
    reply["nodes"].append({"type": "task", "name": "first", "title": "Step 1 of the ledger"})
    reply["edges"].append({"from": "second", "type": "blocked_by", "to": "first"})
    assert ids(send(desk, **reply))[0] == "unlinked:first"
    assert len(send(desk, answers={"unlinked:first": "drop"})["edges"]) == 1


@pytest.mark.parametrize(
    ("gap", "text", "is_vague"),
    [
        ("metric", "More engagement", True),
        ("metric", "p95 under 200 ms", False),
        ("persona", "All our users", True),
        ("persona", "On-call engineers", False),
        ("constraint", "It must be fast and secure", True),
        ("constraint", "データは国内に保存する", False),
        ("decision", "Use Postgres", True),
        ("decision", "Use Postgres, because we run it already", False),
        ("task", "Implement the feature", True),
        ("risk", "I don't know yet", True),
    ],
)
def test_what_is_vague(gap, text, is_vague):
    assert bool(vagueness(gap, text)) is is_vague


def test_duplicates_are_used_or_kept_apart(desk):
    add(desk, ("persona", "subs", "Monthly subscribers"), ("component", "api", "The public API"))
    start(desk)
    turn = send(desk, **linked("persona", "serves", "payer", "A monthly subscriber"))
    assert ids(turn)[0] == "duplicate:payer"
    send(desk, answers={"duplicate:payer": "Yes"}, **linked("component", "uses", "api", "Gateway"))
    assert "answer duplicate:api" in desk.refused("interview", "commit", "retries")
    assert "duplicate:api-2" not in send(desk, answers={"duplicate:api": "no"})["open"]
    desk("interview", "commit", "retries")
    assert edges(desk) == {("serves", "subs"), ("uses", "api-2")}


def test_an_idea_that_the_graph_has_adds_to_that_feature(desk):
    add(desk, ("feature", "old", "Retrying failed card charges", "First thoughts"))
    assert ids(start(desk))[0] == "duplicate:retries"
    answers = {"duplicate:retries": "yes", "problem": PROBLEM}
    send(desk, answers=answers, **linked("task", "decomposes_to", "send-key", "Send the key"))
    assert desk.json("interview", "commit", "retries")["feature"] == "old"
    assert stored(desk)["old"].body == f"First thoughts\n\n## Problem\n\n{PROBLEM}"
    assert edges(desk, "old") == {("decomposes_to", "send-key")} and len(stored(desk)) == 2


def test_the_past_is_brought_up_and_never_quoted_in_what_is_stored(desk):
    dead_end = desk.note("dead_end", "Retrying charges within the zebra request")
    decision = desk.note("decision", "Failed charges are queued")
    desk.note("decision", "Prices are shown in a grid")
    desk("retire", desk.note("dead_end", "Retry failed charges hourly"), "--reason", "mended")
    turn = start(desk)
    assert [each["id"] for each in turn["related"]] == [dead_end, decision]
    turn = send(desk, answers={ids(turn)[0]: "A worker does it now"})
    assert turn["questions"][0]["gap"] == "past_decision"
    send(desk, answers={ids(turn)[0]: "yes"})
    outcome = desk.json("interview", "commit", "retries")["record"]
    assert "zebra" not in desk("show", outcome, "--json")
    assert edges(desk) == {("depends_on", decision[:10])}
    prd = desk("render", "prd", "retries")
    assert f"On dead end {dead_end[:10]}: A worker does it now" in prd
    assert f"within the zebra request [{dead_end[:10]}]" in prd


def test_a_bad_reply_changes_nothing(desk):
    before = start(desk)
    good = linked("task", "decomposes_to", "t", "Send the key")
    circle = {
        "nodes": [{"type": "task", "name": name, "title": f"Step {name}"} for name in "xy"],
        "edges": [{"from": "x", "type": edge, "to": "y"} for edge in ("blocks", "blocked_by")],
    }
    for reply, cause in [
        (circle, "x blocked_by y"),
        ({"answers": {"q9": "x"}}, "open are: problem, scope"),
        ({"answers": {"problem": 3}}, "answers.problem is not text"),
        ({"answers": ["x"]}, "answers is not an object"),
        ({"answers": {"problem": "x" * 20_001}}, "over 20,000"),
        ({"node": []}, "use answers, nodes"),
        ({"nodes": [{"type": "story", "title": "x"}]}, "nodes[0]: 'story' is not a type"),
        ({"nodes": [{"type": "task", "name": "t"}]}, "needs a type and a title"),
        ({"nodes": [{"name": "retries", "type": "task"}]}, "the feature itself"),
        (linked("task", "serves", "t", "x"), "use decomposes_to"),
        (linked("task", "decomposes_to", "t", "x", status="later"), "use one of todo"),
        (good | {"edges": [{"from": "retries", "type": "uses", "to": "z"}]}, "no node is named"),
        (good | {"edges": [{"from": "retries", "to": "t"}]}, "lacks 'type'"),
        ({"drop": ["retries"]}, "abandon"),
    ]:
        assert cause in desk.refused("interview", "answer", "retries", stdin=json.dumps(reply))
    assert desk.json("interview", "status", "retries") == before
    assert "no interview" in desk.refused("interview", "status", "../x")
    assert "empty" in desk.refused("interview", "start", " ")


def test_a_kill_after_the_write_cannot_commit_twice(desk, monkeypatch):
    start(desk)
    with monkeypatch.context() as patch:
        patch.setattr(steps, "delete_draft", lambda *_: None)
        desk("interview", "commit", "retries")
    assert "was committed" in desk.refused("interview", "answer", "retries", stdin="{}")
    assert not desk.rows("interview", "list")
    desk("interview", "commit", "retries")
    assert len(stored(desk)) == 1


def test_secrets_never_reach_the_draft_and_abandoning_keeps_no_answer(desk):
    interview = start(desk)["interview"]
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    send(desk, answers={"problem": f"{PROBLEM} The token is {secret}"})
    (file,) = (desk.clone.path / ".git/agentgit/interviews").iterdir()
    assert PROBLEM in file.read_text() and secret not in file.read_text()
    desk("interview", "abandon", interview, "--reason", "Not this year")
    assert not file.exists() and not stored(desk)
    assert PROBLEM not in desk("log", "--json") and "Not this year" in desk("log", "--json")
    assert "was abandoned" in desk.refused("interview", "commit", interview)


def test_a_person_pauses_resumes_and_wraps_up(desk):
    add(desk, ("persona", "subs", "Monthly subscribers"))
    start(desk)
    said = desk("interview", "resume", "retries", stdin=f"{PROBLEM}\r\n\r\nsubs\r\neveryone\r\n")
    assert "The graph has: subs." in said and "Your answers are kept" in said
    typed = "Lost renewals: they fall\n\nTo 1% by May\nPCI rules\nOops\n/done\n/drop oops\ny\n"
    said = desk("interview", "resume", "retries", stdin=typed)
    assert "no number to reach" in said and "Stored retries" in said
    assert stored(desk)["lost-renewals"].body == "they fall\n\nTo 1% by May"
    expected = {
        ("serves", "subs"),
        ("measured_by", "lost-renewals"),
        ("constrained_by", "pci-rules"),
    }
    assert edges(desk) == expected


def test_a_type_that_the_project_adds_is_asked_about(desk):
    edge = "{from: feature, name: behind, to: flag, reverse: guards}"
    desk.write(".agentgit/schema.yaml", f"types:\n  flag: {{}}\nedges:\n  - {edge}\n")
    assert "flag" in start(desk)["open"]


def test_an_agent_holds_one_over_mcp(desk):
    def call(action, fails=False, **arguments):
        arguments["action"] = action
        text, failed = Connection("dev").call("interview", arguments, "codex", {"sessionId": "s"})
        assert failed is fails, text
        return text if fails else [json.loads(row) for row in text.split("\n")]

    (turn,) = call("start", text="Retry failed card charges", name="retries")
    assert ids(turn) == ["problem", "scope"]
    reply = linked("task", "decomposes_to", "send-key", "Send the key")
    assert "send that with answer" in call("commit", True, id="retries", **reply)
    assert (
        call("answer", id="retries", answers={"problem": PROBLEM}, **reply)[0]["phase"] == "product"
    )
    assert call("status")[0]["interview"] == turn["interview"]
    assert reply["edges"][0] in call("status", id="retries")
    assert call("commit", id="retries")[0]["state"] == "committed"
    assert stored(desk)["send-key"].record.agent == "codex"


@pytest.mark.parametrize(
    ("idea", "name", "title"),
    [
        ("Straße prüfen", "straße-prüfen", "Straße prüfen"),
        ("Tabs, e.g. for braille. It helps.", "tabs-braille", "Tabs, e.g. for braille"),
        ("\ufeffWhy not tabs? They help.\r\nMuch.", "not-tabs", "Why not tabs?"),
    ],
)
def test_an_idea_gives_the_feature_its_name_and_title(desk, idea, name, title):
    turn = desk.json("interview", "start", "-", stdin=idea)
    assert (turn["feature"], turn["title"]) == (name, title)
    desk("interview", "commit", name.title())
    assert stored(desk)[name].title == title


def test_an_idea_needs_a_word(desk):
    assert "the idea is empty" in desk.refused("interview", "start", "...?")


@pytest.mark.parametrize("answer", ["No idea.", "I don't know yet", "??"])
def test_not_knowing_does_not_mend_a_vague_node(desk, answer):
    start(desk)
    send(desk, **linked("metric", "measured_by", "lost", "Fewer lost renewals"))
    send(desk, **linked("decision", "depends_on", "keys", "Send an idempotency key"))
    turn = send(desk, answers={"vague:lost": answer, "vague:keys": answer})
    assert turn["weak"].keys() == {"lost", "keys"}


def test_asking_for_help_or_leaving_is_not_taken_for_an_answer(desk):
    start(desk)
    said = desk("interview", "resume", "retries", stdin="/help\n/EXIT\n")
    assert said.count("Enter skips a question") == 2
    assert desk.json("interview", "status", "retries")["answers"] == []
