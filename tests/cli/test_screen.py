"""The views for a person at a terminal."""

import re
from unittest import mock

import pytest
from desk_support import PAY, Desk
from rich.cells import cell_len
from support import AGENT

HOSTILE = "[bold red]x[/] [link=https://example.com]y[/link] :tada: \x1b[2J\u202e"
LONG_LINE = "NOTE = '" + "長い行 " * 30 + "end'"


@pytest.fixture
def screen(desk):
    """Runs a command as a person would, at 80 columns."""

    def run(*args, **env):
        with mock.patch("agentgit.cli.output.on_terminal", return_value=True):
            return desk(*args, env={"COLUMNS": "80", "GIT_PAGER": "cat"} | env)

    return run


def test_each_view_fits_80_columns_and_shows_records_as_text(desk, screen):
    desk.commit({"pay.py": f"{PAY}{LONG_LINE}\n"})
    summary = f"{HOSTILE} " + "and many more words " * 8
    decision = desk.note("decision", summary, "--at", "pay.py:1-3")
    desk.note("dead_end", "Queue the charges", "--at", "pay.py")
    debrief = desk.debrief(f"# Handoff\n\n- {HOSTILE} " + "word " * 40 + "\n")
    views = {
        ("brief",): ["Standing decisions", "it lost orders", "Last handoff"],
        ("show", decision): ["it is cheap", "pay.py:1-3", "fresh"],
        ("show", debrief): ["# Handoff"],
        ("why", "pay.py:2"): ["attempts = count_attempts", "Reasons", "Dead ends"],
        ("why", "pay.py:1-9"): ["lines 1-8", "line 9"],
        ("blame", "pay.py"): ["1 [1] def charge(order):", "end'", "Queue the charges"],
    }
    for command, expected in views.items():
        shown = screen(*command)
        assert [words for words in expected if words not in shown] == [], shown
        assert "[bold red]x[/]" in shown and ":tada:" in shown
        assert not re.search("[\x1b\u202e]", shown)
        assert max(map(cell_len, shown.splitlines())) <= 80
    assert re.search(r"dead end +1 +█", screen("stats"))
    assert re.search(r"(?m)^Records +\d+, of which", screen("status"))


def test_blame_leaves_most_of_the_width_to_the_code_and_loses_none(desk, screen):
    desk.commit({"pay.py": f"{LONG_LINE}\n"})
    rows = screen("blame", "pay.py").splitlines()
    gutter = rows[0].index("NOTE")
    assert gutter <= 20
    assert "".join(row[gutter:].removeprefix("  ") for row in rows) == LONG_LINE


def test_the_drawn_brief_has_the_plan(desk, screen):
    desk("graph", "add", "feature", "refunds", "--title", "Refund in one step")
    assert re.search("About feature refunds.*Refund in one", screen("brief", "--task", "refunds"))


def test_a_revert_does_not_count_as_a_stale_record(desk):
    desk.note("finding", "Totals are sums", "--at", "cart.py:1-2")
    desk.commit({"tried.py": PAY.replace("order", "basket")})
    desk.git("revert", "--no-edit", "HEAD")
    stats = desk.json("stats")
    assert (stats["kinds"]["dead_end"], stats["stale_share"]) == (1, 0)


def test_colour_follows_git(desk, screen):
    desk.git("config", "color.ui", "always")
    assert "\x1b[2m" in screen("status")


def test_an_agent_in_a_terminal_still_gets_the_quoted_brief(desk, screen):
    desk.note("dead_end", "Queue the charges", "--at", "pay.py")
    assert screen("brief", **AGENT) == desk("brief") != screen("brief")


def test_show_says_when_a_commit_has_no_records(desk):
    assert desk("show", "HEAD") == ""
    assert "no record is behind HEAD" in desk.stderr


def test_why_credits_no_person_before_records_are_fetched(world):
    world.start({"pay.py": PAY}, init=False)
    reader = Desk(world.clone("reader", init=False))
    assert "Session: not known until" in reader("why", "pay.py:1")
    reader("fetch")
    assert "a person's line" in reader("why", "pay.py:1")
