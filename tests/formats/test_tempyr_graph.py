"""Importing Tempyr's graph/ folder."""

FEATURE = """\ufeff
---
id: saved-cards-4k2m9x
type: feature
status: active
owner: ann
created: 2024-05-01T09:00:00+02:00
tags: [payments]
edges:
- {target: task-form, type: decomposes_to}
- {target: task-form, type: parent_of}
- {target: hosted-7h3j5k, type: has_decision, valid_from: 2024-05-02, annotation: since the audit}
---

# Saved cards

## Problem
Typing is slow.
""".replace("\n", "\r\n")
TASK = """---
id: task-form
type: task
status: {}
edges: [{{target: saved-cards-4k2m9x, type: child_of}}]
---
No heading.
"""
DECISION = "---\nid: hosted-7h3j5k\ntype: decision\nstatus: superseded\n---\n# Hosted fields\n"


def test_a_graph_comes_in_once_and_what_was_changed_here_stays(desk):
    desk.write("graph/features/cards.md", FEATURE)
    desk.write("graph/tasks/form.md", TASK.format("backlog"))
    desk.write("graph/decisions/hosted.md", DECISION)
    desk("import", "tempyr", "--dry-run")
    assert not desk.rows("graph", "list")
    assert "Imported 3 of 3 items" in desk("import", "tempyr")
    shown = desk.json("graph", "show", "saved-cards-4k2m9x")
    assert (shown["title"], shown["body"]) == ("Saved cards", "## Problem\nTyping is slow.")
    assert (shown["status"], shown["owner"]) == ("active", "ann")
    assert shown["updated"] == "2024-05-01T07:00:00Z"
    dated = {"valid_from": "2024-05-02", "note": "since the audit"}
    assert shown["edges"] == [
        {"type": "decomposes_to", "target": "task-form"},
        {"type": "depends_on", "target": "hosted-7h3j5k"} | dated,
    ]
    assert desk.json("task", "list", "--ready")["summary"] == "task-form"
    assert desk.json("graph", "show", "hosted-7h3j5k")["status"] == "superseded"

    desk("graph", "unlink", "task-form", "child_of", "saved-cards-4k2m9x")
    desk.write("graph/features/cards.md", FEATURE.replace("saved-cards-", "wallet-"))
    assert "Imported 0 of 3 items" in desk("import", "graph")


def test_a_faulty_file_is_named_and_the_rest_come_in(desk):
    desk.write("plan/form.md", TASK.format("cut"))
    desk.write("plan/odd.md", "---\nid: odd\ntype: story\n---\n")
    desk.write("plan/torn.md", "---\nid: torn\ntype: [\n---\n")
    form, odd, torn = desk.rows("import", "tempyr", "plan", code=1)
    assert form["ids"]
    assert "there is no node 'saved-cards-4k2m9x'" in form["reason"]
    assert "'story' is not a type" in odd["reason"]
    assert torn["reason"].startswith("line 4:")
    assert desk.json("graph", "show", "task-form")["status"] == "dropped"
