import os
import subprocess

from support import AGENT, OTHER_AGENT


def statuses(desk):
    return {task["summary"]: task["status"] for task in desk.rows("task", "list")}


def test_each_move_writes_its_record_and_the_status_follows(desk):
    task = desk.json("task", "add", "Refunds", "--ticket", "PAY-7")["id"]
    assert statuses(desk) == {"Refunds": "todo"}
    for move, kind, status in (
        (("start", task[:8]), "plan", "in_progress"),
        (("block", "pay-7", "No sandbox key"), "risk", "blocked"),
        (("start", "PAY-7"), "plan", "in_progress"),
        (("done", "PAY-7"), "outcome", "done"),
    ):
        written = desk.json("task", *move)["written"]
        record = desk.json("log", "-n", "1")
        assert (record["id"], record["kind"], record["task"]) == (written, kind, task)
        assert record["provisional"] and statuses(desk) == {"Refunds": status}
        assert desk.ids("log", "--open") == [written] * (status == "blocked")
    assert desk.json("task", "done", "PAY-7")["written"] is None
    assert "--force to reopen" in desk.refused("task", "start", "PAY-7")
    assert desk.json("task", "start", "PAY-7", "--force")["status"] == "in_progress"


def test_a_task_is_ready_once_those_before_it_are_over(desk):
    one, two = (desk.json("task", "add", title)["id"] for title in ("One", "Two"))
    last = desk.json("task", "add", "Last", "--depends-on", one, "--depends-on", two)["id"]
    assert desk.ids("task", "list", "--ready") == [one, two]
    assert f"waits on {min(one, two)[:10]}" in desk.refused("task", "start", last)
    desk("task", "done", one)
    assert desk.ids("task", "list", "--ready") == [two]
    desk("retire", two)
    assert desk.ids("task", "list", "--ready") == [last]
    assert desk.ids("task", "list", "--status", "dropped") == [two]


def test_two_clones_that_start_one_task_see_the_clash(pair):
    dev, other = pair
    task = dev.json("task", "add", "Refunds")["id"]
    dev("push")
    other("fetch")
    dev("task", "start", task)
    other("task", "start", task, env=OTHER_AGENT)
    for desk in (dev, other, dev):
        desk("sync")
    for desk in pair:
        assert {move["agent"] for move in desk.json("task", "list")["clash"]} == {"bot", "aide"}
        assert "has a clash" in desk("task", "list") and "task-clash" in desk("lint", code=1)
        assert "clash" in desk("brief", "--task", task)
    assert "--force" in dev.refused("task", "start", task)
    dev("task", "start", task, "--force")
    assert dev.json("task", "list")["clash"] == []


def test_of_sessions_that_race_in_one_clone_only_one_starts_a_task(desk):
    task = desk.json("task", "add", "Refunds")["id"]
    racers = [
        subprocess.Popen(
            ["git", "agent", "task", "start", task],
            cwd=desk.clone.path,
            env=os.environ | AGENT | {"AGENTGIT_SESSION": f"racer{n}"},
        )
        for n in range(4)
    ]
    assert sorted(racer.wait() for racer in racers) == [0, 1, 1, 1]
    assert len(desk.json("task", "list")["moves"]) == 1


def test_dry_runs_read_only_mode_and_bad_input_write_nothing(desk):
    task = desk.json("task", "add", "Refunds")["id"]
    assert "would be added" in desk("task", "add", "Other", "--dry-run")
    assert "would be in progress" in desk("task", "start", task, "--dry-run")
    for move in (("add", "Other"), ("start", task)):
        assert "read-only" in desk.refused("task", *move, env={"AGENTGIT_READ_ONLY": "1"})
    assert "title" in desk.refused("task", "add", " ")
    assert "what blocks" in desk.refused("task", "block", task)
    assert "no task" in desk.refused("task", "start", "")
    assert "no task" in desk.refused("task", "add", "Other", "--depends-on", "PAY-9")
    assert desk.ids("log") == [task]


def test_a_task_retired_on_an_unmerged_branch_stands_on_the_trunk(desk):
    task = desk.json("task", "add", "Refunds", "--ticket", "PAY-7")["id"]
    desk.git("switch", "-qc", "side")
    desk.commit({"side.py": "x = 1\n"})
    on_side = desk.json("retire", task)["id"]
    assert desk.ids("task", "list") == []

    desk.git("switch", "-q", "-")
    assert desk.json("task", "start", "PAY-7")["status"] == "in_progress"
    on_trunk = desk.json("retire", task)["id"]
    assert on_trunk != on_side
    assert desk.json("retire", task)["id"] == on_trunk
    assert desk.ids("task", "list", "--status", "dropped") == [task]
