"""Every kind of request that goes to GitHub, held against its OpenAPI description."""

import pytest
from github_support import DESCRIPTION, check_request, described_issue_fields
from jsonschema import ValidationError
from stand_in_support import add_nodes, assert_at_rest, edges, node, synced

pytestmark = pytest.mark.skipif(
    not DESCRIPTION.exists(), reason="GitHub's OpenAPI description is absent; run `make tools`"
)


def test_the_check_knows_a_wrong_request(github):
    issue = "/repos/acme/shop/issues/1"
    for wrong in ({"state": "done"}, {"name": "A title"}):
        with pytest.raises(ValidationError):
            check_request("PATCH", issue, {}, wrong)
    with pytest.raises(KeyError):
        check_request("GET", f"{issue}/comments", {"limit": "50"}, None)
    assert set(github.shown(github.open("A title"))) <= described_issue_fields()


def test_a_plan_goes_there_and_back(desk, github, connect):
    links = ("pay child_of shop", "api child_of pay", "form child_of pay", "form blocked_by api")
    add_nodes(desk, "epic shop", "feature pay", "task api", "task form", links=links)
    desk("graph", "edit", "api", "--owner", "Bob", "--body", "Ask @ann")
    connect(desk, "--label", "plan")
    assert synced(desk, "sync", "--dry-run") == [
        f"create {n}" for n in ["shop", "pay", "api", "form"]
    ]
    assert not github.issues

    synced(desk)
    _, pay, api, form = github.issues.values()
    assert (pay["parent"], api["parent"], form["parent"], form["blockers"]) == (1, 2, 2, [3])
    assert (api["assignees"], api["labels"]) == (["bob"], ["plan"])
    assert api["body"].startswith("Ask @\u200bann")
    assert_at_rest(desk, github)

    desk("graph", "unlink", "form", "blocked_by", "api")
    desk("graph", "unlink", "api", "child_of", "pay")
    desk("task", "done", "api", "it answers")
    github.edit(4, state="closed", state_reason="not_planned", parent=3)
    github.open("Out of scope")
    github.open("A pull request", labels=["plan"], pull_request={"url": ""})
    github.open("A second copy", api["body"], labels=["plan"])
    github.page_size = 2
    synced(desk)
    assert (api["state_reason"], api["parent"], form["blockers"]) == ("completed", None, [])
    assert "it answers" in api["comments"][0]["body"]
    assert github.issues[7]["state_reason"] == "duplicate"
    assert (node(desk, "form")["status"], edges(desk, "form")) == ("dropped", {"child_of api"})
    assert len(desk.rows("graph", "list")) == 3  # nothing was imported
    assert_at_rest(desk, github)
