"""The planning graph in one clone."""

import json
from datetime import date

import pytest

from agentgit.errors import AgentGitError
from agentgit.mcp.calls import Connection
from agentgit.planning.graph import open_graph
from agentgit.planning.graph_batch import Batch


def add(desk, node_type, name, *flags):
    return desk.json("graph", "add", node_type, name, "--title", name.title(), *flags)["id"]


def node(desk, name, *flags):
    return desk.json("graph", "show", name, *flags)


def edges(desk, name, *flags):
    return {(edge["type"], edge["target"]) for edge in node(desk, name, *flags)["edges"]}


def test_a_node_keeps_its_id_and_edges_through_edits_and_a_rename(desk):
    cards = add(desk, "Feature", "Cards", "--owner", "ann")
    add(desk, "persona", "shopper")
    desk("graph", "link", "shopper", "served-by", "cards")
    assert "Already linked" in desk("graph", "link", "cards", "serves", "shopper")
    desk(
        "graph", "edit", "cards", "--status", "Active", "--body", "-", stdin="\ufeffOne\r\nTwo\r\n"
    )
    desk("graph", "rename", "cards", "wallet")
    shown = node(desk, "wallet")
    wanted = {"id": cards, "name": "wallet", "type": "feature", "title": "Cards", "owner": "ann"}
    wanted |= {"body": "One\nTwo", "status": "active", "conflicts": []}
    assert shown | wanted == shown
    assert shown["edges"] == [{"type": "serves", "target": "shopper"}]
    assert edges(desk, "shopper") == {("served_by", "wallet")}
    assert "it is now 'wallet'" in desk.refused("graph", "show", "cards")
    assert add(desk, "note", "cards") != cards

    desk("graph", "unlink", "wallet", "serves", "shopper", "--dry-run")
    assert edges(desk, "shopper")
    desk("graph", "unlink", "wallet", "serves", "shopper")
    assert not edges(desk, "shopper")
    assert desk.ids("graph", "list", "--type", "feature", "--owner", "ANN") == [cards]


def test_bad_input_is_refused_with_what_is_allowed(desk):
    add(desk, "feature", "cards")
    add(desk, "metric", "sales")
    before = desk.git("rev-parse", "refs/agent/journals")
    for said, *arguments in [
        ("use one of epic, feature", "add", "story", "x", "--title", "X"),
        ("use one of draft, active", "edit", "cards", "--status", "done"),
        ("use measured_by", "link", "cards", "serves", "sales"),
        ("is taken by the feature", "add", "note", "CARDS", "--title", "X"),
        ("is taken by the metric", "rename", "cards", "sales"),
        ("as in 'two-words'", "add", "note", "two words", "--title", "X"),
        ("needs a title", "add", "note", "x", "--title", " "),
        ("to itself", "link", "cards", "depends_on", "cards"),
        ("not a clear date", "link", "cards", "measured_by", "sales", "--from", "3/4/26"),
        ("never hold", "link", "cards", "measured_by", "sales", "--from=today", "--until=today"),
        ("is not an edge", "walk", "cards", "--edge", "likes"),
        ("is not a status", "list", "--status", "finished"),
    ]:
        assert said in desk.refused("graph", *arguments)
    assert desk.git("rev-parse", "refs/agent/journals") == before


def test_two_names_for_one_link_make_one_edge(desk):
    add(desk, "feature", "cards")
    add(desk, "task", "form")
    add(desk, "note", "one")
    add(desk, "note", "two")
    desk("graph", "link", "cards", "parent_of", "form")
    desk("graph", "link", "form", "child_of", "cards")
    desk("graph", "link", "one", "relates_to", "two")
    desk("graph", "link", "two", "relates_to", "one")
    assert node(desk, "cards")["edges"] == [{"type": "decomposes_to", "target": "form"}]
    assert node(desk, "one")["edges"] == [{"type": "relates_to", "target": "two"}]


def test_an_edge_holds_from_its_first_day_to_the_eve_of_its_last(desk):
    add(desk, "feature", "cards")
    add(desk, "constraint", "pci")
    dates = ("--from", "2020/03/01", "--until", "2020-06-01")
    desk("graph", "link", "cards", "constrained_by", "pci", *dates)
    days = ("2020-02-29", "2020-03-01", "2020-05-31", "2020-06-01", date.today())
    assert [bool(edges(desk, "pci", "--as-of", day)) for day in days] == [0, 1, 1, 0, 0]


def test_statuses_and_edges_have_a_history(desk):
    old = {"kind": "decision", "summary": "Poll", "name": "poll", "time": "2020-01-01T12:00:00Z"}
    task = {"kind": "task", "summary": "Build", "name": "build", "time": "2020-01-01T12:00:00Z"}
    desk.plant(old, task)
    add(desk, "decision", "push", "--status", "decided")
    desk("graph", "link", "push", "supersedes", "poll")
    desk("graph", "link", "build", "blocked_by", "poll")
    desk("task", "edit", "build", "--title", "Ship", "--status", "done")
    then = ("--as-of", "2020-06-01")
    assert [node(desk, "poll", *when)["status"] for when in (then, ())] == ["decided", "superseded"]
    assert not edges(desk, "poll", *then)
    assert edges(desk, "poll") == {("superseded_by", "push"), ("blocks", "build")}
    listed = desk.rows("graph", "list", *then)
    assert {(each["title"], each["status"]) for each in listed} == {
        ("Poll", "decided"),
        ("Build", "todo"),
    }
    assert "Poll" not in desk("brief")
    assert "for good" in desk.refused("graph", "unlink", "push", "supersedes", "poll")


def test_tasks_are_nodes_and_wait_on_what_blocks_them(desk):
    def ready():
        return [task["summary"] for task in desk.rows("task", "list", "--ready")]

    desk("task", "add", "Keys", "--ticket", "PAY-1", "--owner", "ann")
    refunds = desk.json("task", "add", "Refunds", "--depends-on", "PAY-1")["id"]
    assert edges(desk, "PAY-1") == {("blocks", refunds)}
    add(desk, "question", "currency")
    desk("graph", "link", "currency", "blocks", "PAY-1")
    desk("graph", "unlink", refunds[:8], "blocked_by", "PAY-1")
    assert ready() == ["Refunds"]
    assert "waits on" in desk.refused("task", "start", "PAY-1")
    desk("graph", "edit", "currency", "--status", "answered")
    desk("task", "edit", "Refunds", "--title", "Money back", "--owner", "bo")
    assert ready() == ["Keys", "Money back"]
    assert not desk.rows("log", "--open")

    desk("task", "done", "money back")
    assert node(desk, refunds)["status"] == "done"
    desk("graph", "edit", refunds, "--status", "todo")
    assert desk.ids("task", "list", "--ready", "--owner", "bo") == [refunds]
    started = desk.json("task", "start", refunds)
    assert started["clash"] == []
    # Release 0.1 knows no reset, so it must see the start come after the finish.
    assert started["moves"][0]["id"] in desk.json("show", started["written"])["links"]["after"]
    kinds = [record["kind"] for record in desk.rows("log", "--task", refunds[:8])]
    assert kinds == ["plan", "plan", "outcome", "edit", "task"]
    desk("graph", "edit", "PAY-1", "--status", "dropped")
    assert not ready()


def test_a_confirmed_decision_is_the_same_node(desk):
    add(desk, "feature", "cards")
    decision = desk.note("decision", "Retry thrice", "--at", "pay.py:1-3")
    desk("graph", "link", decision[:8], "decision_for", "cards")
    confirmation = desk.json("confirm", decision)["id"]
    shown = node(desk, confirmation)
    assert (shown["id"], shown["status"]) == (decision, "decided")
    assert desk.ids("graph", "list", "--type", "decision") == [decision]
    later = desk.note("decision", "Never retry", "--supersedes", confirmation)
    assert edges(desk, decision) == {("depended_on_by", "cards"), ("superseded_by", later)}
    assert node(desk, decision)["status"] == "superseded"


def test_validate_finds_cycles_and_what_the_schema_lacks(desk):
    schema = "types:\n  Spike: {statuses: [open, shut]}\nedges:\n"
    schema += "  - {from: spike, name: explores, to: [feature, task], reverse: explored_by}\n"
    desk.write(".agentgit/schema.yaml", "\ufeff" + schema.replace("\n", "\r\n"))
    for name in ("one", "two", "three"):
        add(desk, "task", name)
    add(desk, "spike", "try")
    add(desk, "feature", "cards")
    desk("graph", "link", "one", "explored_by", "try")
    desk("graph", "link", "one", "blocked_by", "two")
    desk("graph", "link", "three", "blocks", "two")
    assert "the feature cards has no owner" in desk("graph", "validate")
    desk("graph", "link", "three", "blocked_by", "one")
    assert "closes a cycle" in desk.stderr
    desk.write(".agentgit/schema.yaml", "")
    found = {each["code"]: each for each in desk.rows("graph", "validate", code=1)}
    assert found.keys() == {"cycle", "wrong-type", "wrong-edge", "no-owner"}
    assert "two -> three" in found["cycle"]["message"] or "one -> two" in found["cycle"]["message"]
    assert len(found["cycle"]["nodes"]) == 3
    desk("graph", "unlink", "try", "explores", "one")
    desk("graph", "unlink", "one", "blocks", "three")
    codes = [each["code"] for each in desk.rows("graph", "validate", code=1)]
    assert codes == ["wrong-type", "no-owner"]


def test_a_broken_schema_gets_its_file_and_line(desk):
    for text, said in [
        ("types:\n  spike:\n    statusses: [a]\n", ":3: types.spike.statusses: unknown key"),
        ("edges:\n  - {from: nope, name: a, to: task, reverse: b}\n", ":2: edges.0.from: not a"),
        ("edges:\n  - {from: task, name: a, to: task}\n", ":2: edges.0.reverse: it is missing"),
        ("types:\n  task: {statuses: [review]}\n", ":2: types.task.statuses: a task's"),
        ("types: [a]\n", ":1: types: wrong type"),
    ]:
        desk.write(".agentgit/schema.yaml", text)
        assert f".agentgit/schema.yaml{said}" in desk.refused("graph", "list")


def test_edit_opens_the_editor_and_keeps_text_that_is_refused(desk):
    add(desk, "feature", "cards", "--body", "# Problem\n\ntitle: not a field")
    editor = {"GIT_EDITOR": "sed -i.old -e 's/^status:.*/Status: active/' -e 's/Problem/Why/'"}
    desk("graph", "edit", "cards", env=editor)
    shown = node(desk, "cards")
    assert (shown["status"], shown["body"]) == ("active", "# Why\n\ntitle: not a field")
    assert "Nothing changed" in desk("graph", "edit", "cards", env={"GIT_EDITOR": "true"})
    assert "failed" in desk.refused("graph", "edit", "cards", env={"GIT_EDITOR": "false"})
    editor = {"GIT_EDITOR": "sed -i.old -e 's/^status:.*/status: soon/'"}
    kept = desk.refused("graph", "edit", "cards", env=editor).rpartition(" in ")[2].rstrip(")")
    assert "status: soon" in (desk.clone.path / kept).read_text()


def test_a_walk_goes_as_deep_as_asked_and_its_diagram_holds_only_text(desk):
    add(desk, "epic", "pay")
    desk("graph", "add", "feature", "cards", "--title", '"]; click n0 <script>')
    add(desk, "task", "form")
    desk("graph", "link", "cards", "child_of", "pay")
    desk("graph", "link", "form", "child_of", "cards")
    assert "form" not in desk("graph", "walk", "pay", "--depth", "1")
    assert "\n    decomposes_to  task form (todo): Form\n" in desk("graph", "walk", "pay")
    diagram = desk("graph", "walk", "pay", "--format", "mermaid").splitlines()
    assert diagram[2] == '    n1["feature cards<br/>#34;#93;#59; click n0 #60;script#62;"]'
    assert diagram[4:] == ['    n0 -->|"parent_of"| n1', '    n1 -->|"decomposes_to"| n2']


def test_a_batch_is_one_commit_and_loses_a_race_for_a_name_whole(desk):
    with open_graph(desk.index()) as graph:
        batch = Batch(graph)
        cards = batch.add("feature", "cards", "Cards")
        batch.link(batch.add("task", "form", "Form", status="done"), "child_of", cards)
        batch.record({"kind": "finding", "summary": "Extra", "about": {cards.id: [cards.id]}})
        written = batch.commit()
    real = written.ids[cards.id]
    assert written.records[-1].fields["about"] == {real: [real]}
    assert desk.git("rev-list", "--count", "refs/agent/journals") == "1"

    with open_graph(desk.index()) as graph:
        batch = Batch(graph)
        batch.add("note", "other", "Other")
        batch.add("note", "late", "Mine")
        add(desk, "note", "late")
        with pytest.raises(AgentGitError, match="is taken"):
            batch.commit()
    assert "other" not in desk("graph", "list")


def test_a_strangers_odd_records_break_nothing(desk):
    cards = add(desk, "feature", "cards", "--owner", "ann")
    desk.plant(
        {"kind": "node", "summary": "No type", "name": 7},
        {"kind": "edit", "summary": "Odd", "title": ["x"], "links": {"edits": [cards]}},
        {"kind": "edit", "summary": "Empty", "name": "cards", "links": {"edits": []}},
        {"kind": "link", "summary": "Half", "edge": "serves", "links": {"from": [cards]}},
        {"kind": "node", "summary": "\x1b[2J", "type": "note", "status": {"a": 1}},
    )
    assert (node(desk, "cards")["title"], edges(desk, "cards")) == ("Cards", set())
    assert "\x1b" not in desk("graph", "list")
    assert "No errors in 2 nodes" in desk("graph", "validate")
    assert json.loads(desk("graph", "walk", "cards", "--json"))["edges"] == []


@pytest.mark.parametrize("name", ["Cafe\u0301", "किताब", "Straße"])
def test_a_name_in_any_script_finds_its_node_as_it_was_typed(desk, name):
    added = add(desk, "task", name)
    assert node(desk, name)["id"] == added
    assert desk.json("task", "start", name)["id"] == added


def test_a_cycle_is_warned_of_only_if_it_holds_today_and_even_if_one_write_makes_it(desk):
    for name in "abcd":
        add(desk, "task", name)
    desk("graph", "link", "a", "blocked_by", "b")
    desk("graph", "link", "b", "blocked_by", "a", "--until", "2020-01-01")
    assert desk.stderr == ""
    both = [{"from": "c", "type": name, "to": "d"} for name in ("blocks", "blocked_by")]
    reply = Connection("dev").call("graph_edit", {"edges": both}, "claude-code", {})
    assert "c blocks d closes a cycle" in reply.text


def test_commands_outside_the_graph_go_by_its_names(desk):
    add(desk, "task", "form")
    add(desk, "question", "which-bank")
    desk("graph", "link", "form", "blocked_by", "which-bank")
    assert "waits on which-bank" in desk.refused("task", "start", "form")
    assert "waits on which-bank" in desk("task", "list", "--status", "TODO")
    assert "has the type open_question" in desk.refused("task", "start", "which-bank")
    desk("retire", "which-bank")
    assert node(desk, "which-bank")["status"] == "dropped"
    assert "no record starts with" in desk.refused("retire", "nothing")


def test_slips_lose_no_name_leave_no_file_and_get_no_silent_answer(desk):
    add(desk, "feature", "cards")
    assert "the new name is empty" in desk.refused("graph", "rename", "cards", "")
    assert "your text" not in desk.refused("graph", "edit", "cards", env={"GIT_EDITOR": "false"})
    assert not list(desk.clone.path.glob(".git/agentgit/NODE_EDIT*"))
    desk("graph", "walk", "cards", "--as-of", "2020-01-01")
    assert "was added later" in desk.stderr
