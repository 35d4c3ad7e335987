"""What a brief spends its tokens on, and what people are told of a dead end."""

from desk_support import PAY
from support import OTHER_AGENT

from agentgit.recall.opening_brief import opening_brief
from agentgit.workspace.workspace import Workspace


def on(path, summary, year):
    anchors = [{"scheme": 1, "path": path, "unmeasured": "planted"}]
    time = f"{1950 + year}-01-01T00:00:00Z"
    return {"kind": "decision", "summary": summary, "anchors": anchors, "time": time}


def test_what_the_branch_touches_comes_before_what_is_new(desk):
    for number in range(3):
        desk.commit({"recent.py": f"x = {number}\n"})
    *near, _ = desk.plant(
        on("pay.py", "Committed on the branch", 2),
        on("cart.py", "Uncommitted", 1),
        on("recent.py", "In a recent commit", 3),
        on("far.py", "Far", 4),
    )
    desk.plant(*(on("far.py", f"Newer {number}", 9 + number) for number in range(60)))
    desk.git("switch", "-qc", "work")
    desk.commit({"pay.py": PAY + "# more\n"})
    desk.write("cart.py", "changed = True\n")
    told = desk.json("brief", "--budget", "400")
    assert [record["id"] for record in told["records"][:3]] == near
    assert len(told["records"]) + told["left_out"] == 64


def test_the_opening_brief_has_only_the_reverts_that_the_work_meets(desk):
    desk.commit({"pay.py": PAY + "def cached(order):\n    return CACHE[order.id].price\n"})
    desk.git("revert", "-n", "HEAD")
    desk.git(
        "commit", "-qm", f"Revert\n\nThis reverts commit {desk.git('rev-parse', 'HEAD')}.\n\nStale."
    )
    for number in range(3):
        desk.git("commit", "--allow-empty", "-qm", f"Go on {number}\n\nA body that gives a reason.")
    desk("learn")
    assert "Stale." not in opening_brief(Workspace("dev"))
    assert "from a revert" in desk("brief") and "A body" not in desk("brief")
    desk.write("pay.py", PAY + "# more\n")
    assert "Stale." in opening_brief(Workspace("dev"))


def test_unmerged_work_has_no_standing_decision_but_its_dead_end_stands(desk):
    desk.git("switch", "-qc", "side")
    desk.commit({"pay.py": PAY.replace("gateway.charge(order, retries=3)", "queue.put(order)")})
    desk.note("decision", "Queue it", "--at", "pay.py:3")
    dropped = desk.note("dead_end", "A queue", "--at", "pay.py:3")
    desk.git("switch", "-q", "main")
    text = desk("brief", "pay.py")
    assert "Standing decisions" not in text
    assert text.index("A queue") < text.index("not merged") < text.index("Queue it")
    assert desk.json("show", dropped)["merged"] is False
    assert "not merged" not in desk("show", dropped) + desk("search", "queue", "--kind", "dead_end")


def test_people_are_not_told_that_a_dead_end_is_stale(desk):
    record = desk.note("dead_end", "Three retries", "--at", "pay.py:1-3")
    desk.commit({"pay.py": PAY.replace("=3", "=0")})
    assert desk.json("show", record)["state"] == "stale"
    for command in (f"show {record}", "blame pay.py", "why pay.py:1", "search retries", "brief"):
        text = desk(*command.split())
        assert "Three retries" in text and "stale" not in text.lower(), command


def test_a_task_brings_its_detail_requirements_assumptions_and_findings(desk):
    detail = {"kind": "task", "summary": "Refunds", "ticket": "PAY-7", "detail": "Partial ones too"}
    desk.plant(detail)
    of_task = ("--task", "PAY-7")
    desk.note("plan", "Within a day", "--tag", "requirement", *of_task)
    desk.note("assumption", "One currency", "--polarity", "unknown", *of_task)
    wrong = desk.note("finding", "The API is free", *of_task)
    desk.note("finding", "The API costs", "--supersedes", wrong, *of_task)
    desk.note("finding", "Of other work", env=OTHER_AGENT)
    lines = [line.rpartition(": ")[2] for line in desk("brief", *of_task).splitlines()[2:]]
    assert lines == [
        '"Partial ones too"',
        *("Requirements:", '"Within a day"'),
        *("Assumptions:", '"One currency"'),
        *("Findings:", '"The API costs"'),
    ]


def test_imported_notes_on_how_a_pull_request_stood_are_left_out(desk):
    chatter = ["PR #12 is still open", "Waiting for CI", "Branch ann/keys has not been pushed"]
    risks = ["Refunds race, which this PR leaves open", "The else branch is not reviewed by lint"]
    imported = {"kind": "risk", "imported_from": "entire"}
    desk.plant(*(imported | {"summary": text} for text in chatter))
    kept = desk.plant(
        *(imported | {"summary": text} for text in risks), {"kind": "risk", "summary": chatter[0]}
    )
    assert {record["id"] for record in desk.json("brief")["records"]} == set(kept)
