"""Several entries at once, places by default and by name, and the warning at a plan."""

import json
import os

import pytest
from desk_support import PAY
from support import AGENT

from agentgit.api import AgentGitError, Repository
from agentgit.authorship import edit_log
from agentgit.authorship.hook_state import HookState
from agentgit.workspace.workspace import Workspace

TWO = [{"kind": "finding", "summary": "One"}, {"Kind": "risk", "summary": "Two"}]
RETRY = PAY.replace("retries=3", "retries=5")


def starts(desk, kind="finding", *flags, **options):
    record = desk.json("show", desk.note(kind, "Why", *flags, **options))
    return [f"{anchor['path']}:{anchor['start']}" for anchor in record.get("anchors", ())]


@pytest.mark.parametrize(
    "text",
    [json.dumps(TWO, indent=2), "\ufeff" + "\r\n\r\n".join(map(json.dumps, TWO)) + "\r\n"],
    ids=["list", "lines"],
)
def test_several_entries_are_one_write(desk, text):
    first, second = desk.ids("journal", "-", "--tag", "both", stdin=text)
    assert desk.ids("log", "--tag", "both") == [second, first]
    assert desk.git("rev-list", "--count", "refs/agent/journals") == "1"


def test_one_bad_entry_stores_none(desk):
    good = json.dumps(TWO[0])
    final = json.dumps({"kind": "outcome", "summary": "Over", "passed": True, "final": True})
    for text, complaint in {
        f'[{good}, {{"kind": "decision", "summary": "x"}}]': "entry 2: the kind decision needs",
        f"{good}\n\n{{oops": "on line 3",
        f"[{final}, {good}]": "put it last",
        f"[{good}, 3]": "not one JSON object",
        "[]": "not one JSON object",
        f"{good}\n" * 101: "give 1 to 100",
    }.items():
        assert complaint in desk.refused("journal", "-", stdin=text)
    api = Repository(desk.clone.path)
    with pytest.raises(AgentGitError, match="entry 2"):
        api.journal_all([TWO[0], {"kind": "risk", "summary": "x", "at": "gone.py"}])
    assert not desk.ids("log")
    assert [record.summary for record in api.journal_all([TWO[0], TWO[0]])] == ["One", "One"]


def test_a_reason_is_anchored_on_what_changed_since_the_last_one(desk):
    assert starts(desk) == []
    desk.write("pay.py", RETRY)
    assert starts(desk) == starts(desk, "decision") == ["pay.py:3"]
    desk.write("pay.py", "import gateway\n\n\n\n" + RETRY)
    desk.write("yarn.lock", "generated\n")
    desk.write("old.py", "written = 'yesterday'\n")
    os.utime(desk.clone.path / "old.py", (0, 0))
    desk("journal", "finding", "Only tried", "--dry-run")
    desk("journal", "finding", "Imported")
    assert desk.stderr.endswith("just changed, at pay.py:1\n")
    assert starts(desk, "finding", "--no-at") == starts(desk, "dead_end") == []
    assert starts(desk, env={}) == []  # a person's
    assert "give one" in desk.refused("journal", "risk", "x", "--no-at", "--at", "pay.py")
    for number in range(21):
        desk.write(f"new{number}.py", "x = 1\n")
    assert desk.json("journal", "finding", "Sweeping").keys() == {"id"}
    assert "over 20 places" in desk.stderr


def test_with_hooks_only_the_sessions_own_lines_count_even_once_committed(desk, monkeypatch):
    for name, value in AGENT.items():
        monkeypatch.setenv(name, value)
    workspace = Workspace(str(desk.clone.path))
    state = HookState(workspace)
    state.begin_watching()
    head = workspace.repo.head()
    edit = edit_log.LoggedEdit("pay.py", PAY.encode(), RETRY.encode(), head, workspace.writer)
    edit_log.add_waiting(workspace, state.session_key, edit)
    desk.commit({"pay.py": "import by_a_person\n" + RETRY})
    desk.write("cart.py", "also = 'by a person'\n")
    assert starts(desk) == ["pay.py:4"]
    assert starts(desk, env=AGENT | {"AGENTGIT_SESSION": "another"}) == []


def test_a_function_is_anchored_by_its_name(desk):
    record = desk.note("decision", "Why", "--at", "pay.py::refund")
    assert "pay.py:6-8" in desk("show", record)
    for place, complaint in {
        "pay.py::void": "defines no function or class void",
        "pay.py::": "names nothing",
        "gone.py::refund": "there is no file gone.py",
    }.items():
        assert complaint in desk.refused("journal", "risk", "x", "--at", place)


def test_a_plan_that_is_like_a_dead_end_is_stored_with_a_warning(desk):
    record = desk.note("dead_end", "Queue the charges overnight")
    plan = ("journal", "plan", "Put charges in an overnight queue")
    stored = desk.json(*plan)["id"]
    assert record[:10] in desk.stderr and "it lost orders" in desk.stderr
    assert stored in desk.ids("log")
    desk(*plan, "--contradicts", record)
    assert not desk.stderr
    desk.git("config", "agent.repeats", "false")
    desk(*plan)
    assert not desk.stderr


def test_a_file_whose_name_is_not_utf_8_does_not_stop_a_reason(desk):
    desk.write("pay.py", RETRY)
    try:
        desk.write(os.fsdecode(b"caf\xe9 menu.py"), "price = look_up(menu)\n")
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    assert sorted(starts(desk)) == ["caf\ufffd menu.py:1", "pay.py:3"]
