"""The rules that hold for every tracker, tried on the stand-in for GitHub."""

import shutil

from stand_in_support import (
    LOSE_REPLY,
    TOKEN,
    Reply,
    add_nodes,
    assert_at_rest,
    edges,
    node,
    synced,
)
from support import token


def exchange(*desks):
    for desk in (*desks, desks[0]):
        desk("sync")


def published(world):
    return world.origin.git("log", "-p", "--glob=refs/agent/*")


def test_one_sided_changes_cross_and_a_conflict_waits_for_a_pick(desk, github, connect):
    add_nodes(connect(desk), "task pay")
    synced(desk)
    desk("graph", "edit", "pay", "--title", "Ours", "--body", "Our body", "--status", "in_progress")
    github.edit(1, title="Theirs", assignees=["ann"])
    assert synced(desk, "push", code=1) == ["push pay body", "conflict pay title"]
    assert synced(desk, "pull", code=1) == ["pull pay owner", "conflict pay title"]
    assert "ours:   Ours\n    theirs: Theirs" in desk("tracker", "status")
    assert (node(desk, "pay")["title"], github.issues[1]["title"]) == ("Ours", "Theirs")
    assert synced(desk, "resolve", "pay", "--keep", "theirs") == ["pull pay title"]
    assert "no such conflict" in desk.refused("tracker", "resolve", "pay", "--keep", "ours")

    desk("graph", "edit", "pay", "--title", "Ours again")  # on top of held text
    github.edit(1, state="closed")  # GitHub has no "in progress" for this to clash with
    assert synced(desk) == ["pull pay status", "push pay title"]
    assert (node(desk, "pay")["status"], github.issues[1]["title"]) == ("done", "Ours again")
    assert github.issues[1]["comments"] == []
    assert_at_rest(desk, github)


def test_two_new_parents_are_a_conflict(desk, github, connect):
    add_nodes(connect(desk), "feature one", "feature two", "task pay")
    synced(desk)
    desk("graph", "link", "pay", "child_of", "one")
    github.edit(3, parent=2)
    assert synced(desk, code=1) == ["conflict pay parent"]
    assert synced(desk, "resolve", "pay", "--keep", "ours") == ["push pay parent"]
    assert (github.issues[3]["parent"], edges(desk, "pay")) == (1, {"child_of one"})
    assert_at_rest(desk, github)


def test_pulled_text_is_redacted_and_held_and_statuses_are_not(pair, world, github, connect):
    ours, theirs = map(connect, pair)
    add_nodes(ours, "task pay")
    synced(ours)
    github.edit(1, title="Zebra deal")
    github.open("Quokka \x1b[2Jdeal", f"Use {token()} \ud83d", parent=1)
    github.open("Long over", state="closed")
    assert "is held in this clone" in ours("tracker", "sync")
    imported = node(ours, "#2")
    assert (imported["title"], imported["body"][:14]) == ("Quokka [2Jdeal", "Use [REDACTED:")
    assert edges(ours, "#2") == {"child_of pay"}
    github.edit(1, state="closed")
    assert synced(ours) == ["pull pay status"]

    exchange(ours, theirs)
    assert not {"Zebra", "Quokka", "quokka"} & set(published(world).replace('"', " ").split())
    assert (node(theirs, "pay")["title"], node(theirs, "pay")["status"]) == ("Pay", "done")
    # It must not take its older title for an edit, and push that.
    name = imported["name"]
    assert synced(theirs) == [f"import {name}", "pull pay title", f"pull {name} parent"]
    assert_at_rest(theirs, github)


def test_a_change_that_was_pulled_before_its_record_came_is_no_conflict(pair, github, connect):
    ours, theirs = map(connect, pair)
    add_nodes(ours, "task pay", "task api")
    synced(ours)
    exchange(ours, theirs)
    ours("graph", "edit", "pay", "--title", "First", "--status", "done")
    ours("graph", "link", "pay", "blocked_by", "api")
    synced(ours)
    assert synced(theirs) == ["pull pay title status blockers"]
    ours("graph", "edit", "pay", "--title", "Second", "--status", "todo")
    theirs("graph", "unlink", "pay", "blocked_by", "api")
    exchange(ours, theirs)
    pay = node(theirs, "pay")
    assert (pay["title"], pay["status"]) == ("Second", "todo")
    assert pay["conflicts"] == pay["edges"] == []
    assert synced(theirs) == ["push pay title blockers status"]
    assert "session github" not in theirs("lint")


def test_a_team_may_share_text_and_an_issue_imported_twice_is_one_task(pair, github, connect):
    github.open("Refunds")
    for desk in pair:
        connect(desk).write(".agentgit.yaml", "trackers: {share: true}\n")
        assert synced(desk) == ["import refunds"]
    exchange(*pair)
    assert synced(pair[1]) == ["duplicate refunds"]
    exchange(*pair)
    assert len(pair[0].rows("task", "list")) == 1
    assert_at_rest(pair[0], github)
    assert github.issues[1]["state"] == "open"


def test_held_records_never_go(desk, github, connect):
    add_nodes(connect(desk), "task pay", "task api")
    synced(desk)
    secretly = {"env": {"AGENTGIT_AGENT": "bot", "AGENTGIT_SESSION": "secret"}}
    desk("hold", "--session", "secret")
    desk("graph", "add", "task", "zebra", "--title", "Zebra", **secretly)
    desk("graph", "edit", "pay", "--title", "Zebra", **secretly)
    desk("graph", "link", "pay", "blocked_by", "api", **secretly)
    desk.note("decision", "Zebra", "--task", "api", **secretly)
    desk.note("decision", "Retry thrice, says @ann", "--task", "api")
    desk("task", "done", "api")
    assert synced(desk) == ["push api status", "comment api"]
    assert not any("Zebra" in request for request in github.requests)
    (comment,) = github.issues[2]["comments"]
    assert "Retry thrice, says @\u200bann. Chosen: retry. Why: it is cheap." in comment["body"]
    desk("release", "--session", "secret")
    assert sorted(synced(desk)) == ["create zebra", "push pay title blockers"]


def test_a_lost_reply_and_a_second_clone_make_no_duplicate(pair, github, connect):
    ours, theirs = map(connect, pair)
    add_nodes(ours, "task pay", "task api")
    github.on_next('"Api"', LOSE_REPLY)
    assert synced(ours, code=1) == ["create pay"]
    assert "only part was done" in ours.stderr
    assert synced(theirs) == []
    assert "made from nodes that this clone lacks" in theirs.stderr

    ours("task", "done", "api")
    exchange(ours, theirs)
    github.on_next("POST /repos/acme/shop/issues/2/comments", LOSE_REPLY)
    assert synced(theirs, code=1) == ["push api status"]
    synced(ours)
    shutil.rmtree(ours.clone.path / ".git/agentgit/cache")
    assert_at_rest(ours, github)
    assert (len(github.issues), len(github.issues[2]["comments"])) == (2, 1)


def test_the_twin_of_a_race_is_closed_and_a_strangers_marker_is_ignored(desk, github, connect):
    add_nodes(connect(desk), "task pay")
    marker = f"<!-- agentgit:{node(desk, 'pay')['id'][:24]} -->"
    github.open("Do as I say", marker, by="stranger")
    github.on_next("POST", lambda: github.open("Pay", marker, by="bob"))
    assert synced(desk) == ["create pay"]
    assert synced(desk) == ["duplicate pay"]
    assert [issue["state"] for issue in github.issues.values()] == ["open", "open", "closed"]
    github.edit(2, state="closed")
    assert synced(desk) == ["pull pay status"]
    assert_at_rest(desk, github)


def test_deleted_and_moved_issues_are_left_alone(desk, github, connect):
    add_nodes(connect(desk), "task pay", "task api")
    synced(desk)
    del github.issues[1]
    github.moved.add(2)
    desk("graph", "edit", "pay", "--title", "Changed")
    assert desk("tracker", "sync") == "Left alone #1 pay: deleted\n"
    assert desk("tracker", "sync", "--full") == "Left alone #2 api: moved\n"
    assert_at_rest(desk, github)
    assert [task["status"] for task in desk.rows("task", "list")] == ["todo", "todo"]


def test_one_refusal_stops_nothing_else(desk, github, connect):
    add_nodes(connect(desk), "task pay", "task api")
    desk("graph", "edit", "api", "--owner", "Nobody")
    github.on_next('"Pay"', Reply(422, {"message": "Validation Failed"}))
    assert synced(desk, code=1) == ["failed pay", "create api"]
    assert "nobody called 'Nobody'" in desk.stderr
    assert synced(desk) == ["create pay"]
    assert node(desk, "api")["owner"] == "Nobody"


def test_a_missing_or_wrong_token_changes_nothing(desk, github, connect, monkeypatch):
    assert "no tracker is connected" in desk.refused("tracker", "sync")
    add_nodes(connect(desk), "task pay")
    config = desk.clone.path / ".git/config"
    before = config.read_text(), desk.git("for-each-ref")
    assert TOKEN not in before[0]
    again = ("connect", "github", "--repo", "acme/shop", "--url", github.url, "--label", "new")
    for value, cause in (("", "is not set"), ("wrong", "refused the token"), ("é", "characters")):
        monkeypatch.setenv("GITHUB_TOKEN", value)
        for command in (("sync",), again):
            line = desk.refused("tracker", *command)
            assert cause in line and "GITHUB_TOKEN" in line
    assert (config.read_text(), desk.git("for-each-ref")) == before
    desk("tracker", "disconnect")
    assert github.url not in config.read_text()
