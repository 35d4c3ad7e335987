"""Linear, as a stand-in that runs each request through the real schema."""

import time

import pytest
from linear_support import SCHEMA, Linear
from stand_in_support import (
    LOSE_REPLY,
    TOKEN,
    Reply,
    add_nodes,
    assert_at_rest,
    edges,
    node,
    serving,
    synced,
)

pytestmark = [
    pytest.mark.may_skip,
    pytest.mark.skipif(
        not SCHEMA.exists(),
        reason="Linear's schema is absent; set LINEAR_SCHEMA (docs/trackers.md)",
    ),
]


@pytest.fixture
def linear(monkeypatch, waits):
    monkeypatch.setenv("LINEAR_API_KEY", TOKEN)
    with serving(Linear()) as stand_in:
        yield stand_in


def connecting(linear, *flags):
    return "tracker", "connect", "linear", "--team", "eng", "--url", linear.url, *flags


def test_a_plan_goes_there_and_back(desk, linear):
    links = ("pay child_of shop", "api child_of pay", "form child_of pay", "form blocked_by api")
    add_nodes(desk, "epic shop", "feature pay", "task api", "task form", links=links)
    desk("graph", "edit", "api", "--owner", "Ann Lee", "--body", "- one", "--status", "in_progress")
    desk("graph", "edit", "shop", "--status", "active", "--owner", "ann")
    desk(*connecting(linear))
    synced(desk)
    shop, pay, api, form = map(linear.titled, ("Shop", "Pay", "Api", "Form"))
    assert pay["project"] is api["project"] is shop and form["parent"] is pay
    assert (shop["status"]["type"], api["state"]["type"]) == ("started", "started")
    assert (api["description"], api["assignee"]["displayName"]) == ("* one", "ann")
    (relation,) = linear.relations
    assert relation["issue"] is api and relation["relatedIssue"] is form
    assert_at_rest(desk, linear)

    desk("graph", "unlink", "form", "blocked_by", "api")
    desk("graph", "unlink", "pay", "child_of", "shop")
    desk("task", "done", "api", "it answers")
    linear.edit(form, stateId="i-completed", archivedAt=linear.tick())
    linear.edit(shop, name="Store")
    refunds = linear.open(title="Refunds", projectId=shop["id"])
    steps = [linear.open(title=f"Step {n}", parentId=refunds["id"]) for n in range(22)]
    for step in steps[1:]:
        linear.relate(type="blocks", issueId=step["id"], relatedIssueId=steps[0]["id"])
    linear.page_size = 10
    assert "gone form" in synced(desk)
    assert (pay["project"], api["state"]["type"]) == (None, "completed")
    assert "it answers" in linear.comments[0]["body"]
    assert (node(desk, "form")["status"], node(desk, "shop")["title"]) == ("done", "Store")
    assert (node(desk, "refunds")["type"], len(edges(desk, "step-0"))) == ("feature", 22)

    desk("graph", "unlink", "step-0", "blocked_by", "step-21")
    assert synced(desk) == ["push step-0 blockers"]
    assert "Step 21" not in [relation["issue"]["title"] for relation in linear.relations]
    assert_at_rest(desk, linear)


def test_lost_replies_limits_and_errors(pair, linear, waits):
    ours, theirs = pair
    add_nodes(ours, "task pay", "task api")
    ours("graph", "edit", "pay", "--body", "- one", "--status", "done")
    for desk in pair:
        desk(*connecting(linear))
        desk("sync")
    limit = {"errors": [{"message": "Slow down", "extensions": {"code": "RATELIMITED"}}]}
    reset = int(time.time() + 900) * 1000
    headers = [("X-RateLimit-Requests-Remaining", 0), ("X-RateLimit-Requests-Reset", reset)]
    linear.on_next("CreateIssue", Reply(400, limit, headers), LOSE_REPLY)
    linear.on_next("CreateComment", LOSE_REPLY)
    refusal = {"message": "No", "extensions": {"userPresentableMessage": "Over the plan's limit"}}
    linear.on_next('"Api"', Reply(200, {"data": None, "errors": [refusal]}))
    assert "Could not sync api: " in (printed := ours("tracker", "sync", code=1))
    assert "Over the plan's limit" in printed
    assert waits[0] == pytest.approx(900, abs=60)
    assert "create api" in synced(theirs)
    assert synced(ours) == []
    assert (len(linear.issues), len(linear.comments)) == (2, 1)
    assert_at_rest(ours, linear)


def test_two_clones_that_pull_one_start_do_not_clash(pair, linear):
    ours, theirs = pair
    add_nodes(ours, "task pay")
    for desk in pair:
        desk(*connecting(linear))
        synced(desk)
        desk("sync")
    linear.edit(linear.titled("Pay"), stateId="i-started")
    for desk in pair:
        assert synced(desk) == ["pull pay status"]
    ours("sync")
    theirs("sync")
    (task,) = theirs.rows("task", "list")
    assert (task["status"], len(task["moves"]), task["clash"]) == ("in_progress", 2, [])


def test_a_project_and_a_label_limit_it_and_gone_issues_are_left(desk, linear, monkeypatch):
    assert "has no project" in desk.refused(*connecting(linear, "--project", "Shop"))
    shop = linear.add_project(name="Shop")
    linear.open(title="Ours", projectId=shop["id"], labelIds=["label"])
    linear.open(title="No label", projectId=shop["id"])
    linear.open(title="No project", labelIds=["label"])
    add_nodes(desk, "epic big", "task pay", "task api")
    desk(*connecting(linear, "--project", "shop", "--label", "agents"))
    assert synced(desk) == ["import ours", "create pay", "create api"]

    linear.edit(linear.titled("Ours"), trashed=True, archivedAt=linear.tick())
    linear.edit(linear.titled("Pay"), team={"id": "another"})
    linear.issues.remove(linear.titled("Api"))
    report = desk.json("tracker", "sync", "--full")
    gone = {change["node"]: change["note"] for change in report["changes"]}
    assert gone == {"ours": "deleted", "pay": "moved", "api": "deleted"}
    assert_at_rest(desk, linear)
    monkeypatch.setenv("LINEAR_API_KEY", "wrong")
    assert "refused the token in LINEAR_API_KEY" in desk.refused("tracker", "sync")
