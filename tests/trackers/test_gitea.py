"""A real Gitea."""

import json

import httpx2
import pytest
from stand_in_support import add_nodes, edges, node, synced


@pytest.fixture
def shop(gitea, monkeypatch):
    """Connects a clone to a new repository, and calls the API below that."""
    user = gitea.user()
    repository = user.create_repository()
    monkeypatch.setenv("GITEA_TOKEN", user.token)

    def call(method, path, **fields):
        return user.api(method, f"repos/{repository}/{path}", **fields)

    call.user = user.name
    call.connect = ("tracker", "connect", "gitea", "--repo", repository, "--url", gitea.url)
    return call


def issues_by_title(shop):
    return {issue["title"]: issue for issue in shop("GET", "issues?state=all&limit=50")}


def test_from_an_interview_to_a_task_done_in_a_second_clone(pair, shop):
    ours, theirs = pair
    idea = "Customers lose orders when the gateway times out, so retry a failed charge"
    interview = ours.json("interview", "start", idea, "--name", "retries")["interview"]
    nodes = [
        {"type": "persona", "name": "shopper", "title": "A shopper on a slow connection"},
        {"type": "task", "name": "backoff", "title": "Retry with backoff", "body": "Three tries."},
    ]
    links = [
        {"from": "retries", "type": "serves", "to": "shopper"},
        {"from": "retries", "type": "decomposes_to", "to": "backoff"},
    ]
    ours("interview", "answer", interview, "-", stdin=json.dumps({"nodes": nodes, "edges": links}))
    ours("interview", "commit", interview)
    prd = ours("render", "prd", "retries")
    assert "A shopper on a slow connection" in prd and "Retry with backoff" in prd

    ours(*shop.connect)
    assert synced(ours)[:2] == ["create retries", "create backoff"]
    ours("push")
    issue = issues_by_title(shop)["Retry with backoff"]
    assert issue["body"].startswith("Three tries.\n\nPart of #1")
    shop("PATCH", f"issues/{issue['number']}", state="closed")

    theirs("fetch")
    assert node(theirs, "backoff")["status"] == "todo"
    theirs(*shop.connect)
    assert synced(theirs) == ["pull backoff status"]
    assert [task["status"] for task in theirs.rows("task", "list")] == ["done"]
    theirs("push")
    ours("fetch")
    assert node(ours, "backoff")["status"] == "done"
    assert len(issues_by_title(shop)) == 2


def test_blockers_parents_owners_labels_and_comments(desk, shop, monkeypatch):
    links = ("form blocked_by api", "form blocked_by spec")
    add_nodes(desk, "feature pay", "task form", "task api", "task spec", links=links)
    desk("graph", "edit", "form", "--owner", shop.user)
    desk(*shop.connect, "--label", "plan")
    synced(desk)
    form = issues_by_title(shop)["Form"]
    assert (form["assignee"]["login"], form["labels"][0]["name"]) == (shop.user, "plan")
    assert {issue["title"] for issue in shop("GET", "issues/2/dependencies")} == {"Api", "Spec"}

    shop("POST", "issues/4/dependencies", owner=shop.user, repo="shop", index=3)
    shop(
        "POST",
        "issues",
        title="Audit",
        body="Yearly\r\n\r\nPart of #1",
        labels=[form["labels"][0]["id"]],
    )
    shop("POST", "issues", title="Unlabelled")
    desk("graph", "unlink", "form", "blocked_by", "spec")
    desk("graph", "link", "form", "child_of", "pay")
    desk("graph", "edit", "form", "--owner", "", "--body", "Two fields")
    desk("task", "done", "api")
    desk("task", "done", "form", f"thanks, @{shop.user}")
    synced(desk)
    form = issues_by_title(shop)["Form"]
    assert (form["state"], form["assignees"], form["comments"]) == ("closed", None, 1)
    assert form["body"].startswith("Two fields\n\nPart of #1\n\n<!--")
    assert (edges(desk, "spec"), edges(desk, "audit")) == ({"blocked_by api"}, {"child_of pay"})
    assert len(desk.rows("graph", "list")) == 5

    refs = desk.git("for-each-ref")
    methods = []
    send = httpx2.Client.send
    monkeypatch.setattr(
        httpx2.Client, "send", lambda c, r, **k: methods.append(r.method) or send(c, r, **k)
    )
    assert (synced(desk), methods, desk.git("for-each-ref")) == ([], ["GET"], refs)
    shop("DELETE", "issues/4")
    assert synced(desk, "sync", "--full") == ["gone spec"]
