"""Small things that a new user meets."""

import re

import pytest
from desk_support import PAY, Desk
from markdown_it import MarkdownIt

from agentgit.model.ids import short_session
from agentgit.model.markdown import inline_with_paths, path_name

FIRST = "2026-01-13-3f2a9c1b-7d41-4c0e-9a55-0b1c2d3e4f50"
SECOND = "2026-01-14-77e0d2aa-1c3b-4f6d-8e21-5a6b7c8d9e0f"


def as_session(session):
    return {"AGENTGIT_AGENT": "bot", "AGENTGIT_SESSION": session}


@pytest.mark.parametrize(
    ("session", "shown"),
    [
        (FIRST, "3f2a9c1b"),
        (FIRST[11:], "3f2a9c1b"),
        ("rollout-2026-01-13T10-30-00-019b7a3c-aaaa", "019b7a3c"),
        ("20260113_103000_9c1b3f2a", "9c1b3f2a"),
        ("2026-01-13-morning", "2026-01-13-morning"),
        ("s1", "s1"),
    ],
)
def test_a_short_session_id_tells_sessions_apart(session, shown):
    assert short_session(session) == shown


def test_a_session_is_found_by_a_prefix_or_as_it_is_listed(desk):
    first, second, s1, s10 = (
        desk.note("finding", "x", "--no-at", env=as_session(s))
        for s in (FIRST, SECOND, "s1", "s10")
    )
    assert "(bot/3f2a9c1b)" in desk("log")
    for name in ("2026-01-13", "3f2a", "bot/3f2a9c1b", FIRST):
        assert desk.ids("log", "--session", name) == [first]
    assert desk.ids("log", "--session", "2026") == [second, first]
    assert desk.ids("log", "--session", "s1") == desk.ids("log", "--session", "bot/s1") == [s1]
    assert desk.ids("log", "--session", "s") == [s10, s1]
    assert desk.ids("log", "--session", "absent") == []


def test_open_sessions_are_one_warning_and_are_closed_by_id(pair):
    ours, theirs = pair
    theirs.note("finding", "x", "--no-at", env=as_session(FIRST))
    theirs("push")
    ours("fetch")
    ours.note("finding", "y", "--no-at", env=as_session(SECOND))
    ours.note("finding", "mine", "--no-at")
    (warning,) = ours("lint").splitlines()
    assert "2 sessions never closed: bot/77e0d2aa, bot/3f2a9c1b" in warning
    assert len(ours.rows("lint")) == 2
    assert "names 2 sessions" in ours.refused("session", "close", "2026")
    assert "no session's id" in ours.refused("session", "close", "3f2a", "absent")
    assert "Would close" in ours("session", "close", "3f2a", "--dry-run")
    assert len(ours.rows("lint")) == 2
    closed = ours.rows("session", "close", "bot/3f2a9c1b", "77e0")
    assert [row["session"] for row in closed] == [FIRST, SECOND]
    assert ours("lint") == "No loose ends\n"
    assert ours.json("status")["session"]["open"]
    assert not ours.json("status", env=as_session(SECOND))["session"]["open"]
    assert "closed already" in ours("session", "close", "3f2a")


def test_fetched_records_are_not_unpublished_before_init(world):
    author = Desk(world.start({"pay.py": PAY}, "--no-guard"))
    author.note("finding", "x", "--no-at")
    author("push")
    reader = Desk(world.clone("reader", init=False))
    reader("fetch")
    assert reader.json("status")["unpublished"] == 0
    reader.note("finding", "y", "--no-at")
    assert reader.json("status")["unpublished"] == 1


@pytest.mark.parametrize(
    "path", ["src/__init__.py", "app/[id]/_page.tsx", "~/a*.py", "__main__.py"]
)
def test_paths_in_markdown_can_be_copied(path):
    assert path_name(path) == f"`{path}`"
    assert inline_with_paths(f"See {path}, *now*") == f"See `{path}`, \\*now\\*"


@pytest.mark.parametrize("text", ["`a/_b [x](y/z) `<i>/_a_", "![a](b/c) ``a/_b_`", "a/_b_` *c*"])
def test_what_looks_like_a_path_is_still_only_text(text):
    for markdown in (inline_with_paths(text), path_name(text)):
        assert set(re.findall(r"<(\w+)", MarkdownIt().renderInline(markdown))) <= {"code"}


def test_a_drafted_debrief_names_paths_plainly(desk):
    desk.write("__init__.py", "VERSION = 2\n")
    desk.note("finding", "The version is in pkg/__init__.py", "--at", "__init__.py:1")
    draft = desk.json("debrief", "--draft")["draft"]
    assert "`pkg/__init__.py`" in draft
    assert "\\" not in draft


def test_uninit_leaves_the_clone_as_it_was_with_its_records(world):
    desk = Desk(world.start({"pay.py": PAY}, init=False))
    desk.clone.script(".git/hooks/pre-commit", "echo mine")
    git_folder = desk.clone.path / ".git"

    def state():
        files = [git_folder / "config", *(git_folder / "hooks").rglob("*")]
        return {path: path.read_bytes() for path in files if path.is_file()}

    before = state()
    desk("init")
    record = desk.note("finding", "Kept", "--no-at")
    set_up = state()
    assert "Hooks to remove: pre-commit" in desk("uninit", "--dry-run")
    assert state() == set_up != before
    assert "1 record, of which 1 unpublished" in desk("uninit")
    assert state() == before
    assert desk.ids("log") == [record]
    assert "nothing to undo" in desk("uninit")
    desk("init")
    assert state() == set_up
