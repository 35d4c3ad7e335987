"""The graph in several clones. `GRAPH_SEEDS=50 pytest` tries more random histories."""

import os
import random

import pytest
from desk_support import Desk

from agentgit.errors import AgentGitError
from agentgit.planning.graph import open_graph
from agentgit.planning.graph_batch import Batch

STEPS = 60


def sync(*desks):
    for desk in (*desks, *desks[:-1]):
        desk("sync")


def test_edits_to_different_fields_merge_and_two_to_one_are_both_kept(pair):
    one, two = pair
    one("graph", "add", "feature", "cards", "--title", "Cards")
    one("graph", "add", "persona", "shopper", "--title", "Shopper")
    sync(one, two)
    one("graph", "edit", "cards", "--title", "Mine", "--owner", "ann")
    one("graph", "rename", "shopper", "buyer")
    two("graph", "edit", "cards", "--title", "Theirs", "--status", "active")
    two("graph", "link", "cards", "serves", "shopper")
    for desk in pair:
        desk("graph", "add", "note", "twin", "--title", "Twin")
    sync(one, two)
    shown = one.json("graph", "show", "cards")
    assert shown == two.json("graph", "show", "cards")
    assert (shown["owner"], shown["status"]) == ("ann", "active")
    assert shown["edges"] == [{"type": "serves", "target": "buyer"}]
    (conflict,) = shown["conflicts"]
    assert [version["value"] for version in conflict["versions"]] == ["Mine", "Theirs"]
    assert "    Mine\n" in one("graph", "show", "cards")
    assert "could be the nodes" in one.refused("graph", "show", "twin")
    problems = one.rows("graph", "validate", code=1)
    assert [each["code"] for each in problems] == ["conflict", "shared-name"]

    one("graph", "edit", "cards", "--title", "Theirs")  # the value that is shown settles it too
    one("graph", "rename", problems[1]["nodes"][0][:10], "first")
    sync(one, two)
    assert not two.rows("graph", "validate")


def whole_graph(desk):
    with open_graph(desk.index()) as graph:
        return {
            node.id: node.as_json() | {"edges": [each.as_json() for each in graph.neighbours(node)]}
            for node in graph.nodes()
        }


def act(desk, chance, text):
    """Make one random change. Returns the node and field that `text` went into, if it did."""
    with open_graph(desk.index()) as graph:
        batch = Batch(graph)
        node, other = chance.choices(graph.nodes(), k=2)
        rules = [rule for rule in graph.schema.rules_from(node.type) if rule.target == other.type]
        edge = chance.choice(rules).name if rules else "none"
        field = chance.choice(("title", "body", "owner"))
        wrote = None
        try:
            match chance.choice(("edit", "edit", "status", "rename", "link", "link", "unlink")):
                case "edit":
                    batch.edit(node, **{field: text})
                    wrote = node.id, field
                case "status":
                    batch.edit(node, status=chance.choice(graph.schema.types[node.type].statuses))
                case "rename":
                    batch.edit(node, name=chance.choice("uvwxyz"))
                case "link":
                    batch.link(node, edge, other, chance.choice(("", "2020-01-01", "2021-01-01")))
                case "unlink":
                    for neighbour in graph.neighbours(node)[:1]:
                        batch.unlink(node, neighbour.edge.type, neighbour.node)
        except AgentGitError:  # a name that is taken, or an edge that is not allowed
            assert not len(batch)
        batch.commit()
        return wrote


def values_of(node, field):
    rivals = (each["versions"] for each in node["conflicts"] if each["field"] == field)
    return {version["value"] for versions in rivals for version in versions} or {node[field]}


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRAPH_SEEDS", "1"))))
def test_any_order_of_changes_and_syncs_gives_one_graph_and_loses_no_edit(world, pair, seed):
    chance = random.Random(seed)
    desks = [*pair, Desk(world.clone("third"))]
    for name, node_type in zip("abcd", ("feature", "task", "task", "decision"), strict=True):
        desks[0]("graph", "add", node_type, name, "--title", name)
    sync(*desks)

    # The model: the edits that each clone and the remote have, and those that were written over.
    known = [set() for _ in desks]
    published = set()
    overwritten = set()
    for step in range(STEPS):
        number = chance.randrange(len(desks))
        if chance.random() < 0.15:
            desks[number]("sync")
            published |= known[number]
            known[number] = set(published)
        elif place := act(desks[number], chance, f"text {step}"):
            overwritten.update(edit for edit in known[number] if edit[0] == place)
            known[number].add((place, f"text {step}"))
    sync(*chance.sample(desks, len(desks)))

    first, *others = map(whole_graph, desks)
    assert others == [first, first]
    standing = set.union(*known) - overwritten
    assert standing
    for place in {place for place, _ in standing}:
        node_id, field = place
        assert values_of(first[node_id], field) == {text for at, text in standing if at == place}
