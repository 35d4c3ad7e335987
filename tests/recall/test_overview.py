from support import OTHER_AGENT

from agentgit.model.times import now


def test_sessions_says_who_ran_what_and_how_it_ended(desk):
    desk.plant({"summary": "Long ago", "agent": "old", "time": "2020-01-01T00:00:00Z"})
    desk.note("plan", "Stop double charges", "--at", "pay.py:1")
    desk.note("outcome", "Tests fail", "--failed", "--final")
    debrief = desk.debrief("Gave up\n")
    desk.note("dead_end", "A queue", env=OTHER_AGENT)
    aide, bot = desk.rows("sessions", "--since", "yesterday")
    assert (aide["agent"], aide["ending"], aide["kinds"]) == ("aide", "open", {"dead_end": 1})
    assert (bot["session"], bot["author"]) == ("s1", "Test Author <author@example.com>")
    assert (bot["subject"], bot["branches"]) == ("Stop double charges", ["main"])
    assert (bot["ending"], bot["debrief"]["id"]) == ("debriefed", debrief)
    assert bot["outcome"]["passed"] is False and "Failed: Tests fail" in desk("sessions")
    assert len(desk.rows("sessions")) == 3
    assert desk.json("sessions", "--", "pay.py")["agent"] == "bot"
    desk("session", "close", env=OTHER_AGENT)
    assert desk.json("sessions", "-n", "1")["ending"] == "closed"


def test_lint_warns_of_silent_tasks_and_open_sessions_and_strict_fails_on_them(desk):
    task = desk.json("task", "add", "Refunds", env={})["id"]
    desk.note("finding", "A person need not close", env={})
    desk("task", "start", task, env=OTHER_AGENT)
    assert [row["rule"] for row in desk.rows("lint")] == ["silent-task", "open-session"]
    desk("lint", "--strict", code=1)
    desk.note("finding", "Written while on the task", env=OTHER_AGENT)
    desk("lint", "--strict", env=OTHER_AGENT)
    desk("session", "close", env=OTHER_AGENT)
    desk("lint", "--strict")


def test_a_link_dangles_unless_its_target_was_forgotten(desk):
    missing = "ab" * 32
    (key,) = desk.plant({"summary": "Rests on nothing", "links": {"depends_on": [missing]}})
    problem = desk.json("lint", code=1)
    assert (problem["rule"], problem["records"]) == ("dangling-link", [key])
    desk.plant({"kind": "tombstone", "summary": "Forgot", "links": {"forgets": [missing]}})
    desk("lint")


def test_two_debriefs_under_one_path_conflict_until_one_is_retired(pair):
    dev, other = pair
    named = ("--session", "same", "--started", "2026-03-01T09:00:00Z")
    ids = {dev.debrief("One\n", *named), other.debrief("Two\n", *named)}
    other("sync")
    assert set(other.json("lint", code=1)["records"]) == ids
    other("retire", ids.pop())
    other("lint")


def test_stats(desk):
    assert desk.json("stats")["stale_share"] is None and "0 records" in desk("stats")
    for lines in ("1-3", "6-8", "7"):
        desk.note("decision", f"On {lines}", "--at", f"pay.py:{lines}")
    desk.note("dead_end", "A queue", "--at", "cart.py:1", env=OTHER_AGENT)
    desk.commit({"pay.py": desk.clone.read("pay.py").replace("=3", "=0")})
    figures = desk.json("stats")
    assert (figures["records"], figures["sessions"]) == (4, 2)
    assert figures["kinds"] == {"decision": 3, "dead_end": 1}
    assert figures["agents"] == {"bot": 3, "aide": 1}
    assert list(figures["files"].items()) == [("pay.py", 3), ("cart.py", 1)]
    assert figures["dead_end_rate"] == figures["stale_share"] == 0.25
    assert figures["activity"] == {now()[:10]: 4}
    assert desk.json("stats", "--agent", "aide")["dead_end_rate"] == 1
    desk.plant({"summary": "Long ago", "time": "2020-01-15T00:00:00Z"})
    assert desk.json("stats")["activity"] == {"2020-01": 1, now()[:7]: 4}


def test_every_command_that_takes_paths_follows_a_rename(desk):
    risk = desk.note("risk", "Slow gateway", "--at", "pay.py:1-3")
    desk.note("risk", "Slow cart", "--at", "cart.py:1", env=OTHER_AGENT)
    desk.git("mv", "pay.py", "billing.py")
    desk.commit(env={})
    on_file = ("--", "billing.py")
    assert desk.ids("log", *on_file) == desk.ids("log", "billing.py") == [risk]
    assert desk.ids("search", "slow", *on_file) == [risk]
    assert [record["id"] for record in desk.json("brief", *on_file)["records"]] == [risk]
    assert desk.json("stats", *on_file)["records"] == 1
    assert desk.json("sessions", *on_file)["agent"] == "bot"


def test_what_only_unmerged_work_ended_still_counts(desk):
    risk = desk.note("risk", "Slow gateway", "--at", "pay.py:1-3")
    desk.git("switch", "-qc", "faster")
    desk.commit({"cache.py": "def cached(price):\n    return remembered[price]\n"}, env=OTHER_AGENT)
    desk("retire", risk, env=OTHER_AGENT)
    assert desk.ids("log", "--open") == []
    assert desk.json("stats")["states"]["fresh"] == 0
    desk.git("switch", "-q", "main")
    assert desk.ids("log", "--open") == [risk]
    assert desk.json("stats")["states"]["fresh"] == 1
