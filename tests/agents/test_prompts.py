import fcntl
import json

import pytest
from desk_support import write_journal
from support import LONG

from agentgit.clients.catalog import CLIENTS
from agentgit.clients.connect import connect
from agentgit.index import building
from agentgit.workspace.workspace import Workspace

OWN_FIELDS = {
    "dead_end": {"approach": "a queue", "failure_mode": "it lost orders", "detail": LONG},
    "decision": {"chosen": "retry", "rationale": "cheap", "reversible": True, "detail": LONG},
}


def note(kind, summary, place="app.py:2", **more):
    entry = {"kind": kind, "summary": summary, "at": place} | OWN_FIELDS.get(kind, {}) | more
    return write_journal(Workspace("dev"), entry).id


def test_a_new_clone_fetches_and_briefs_but_publishes_nothing(world, repo, agent):
    note("dead_end", "Queues lose orders")
    repo.agent("push")
    bot = agent(world.clone("new", init=False))
    answer = bot.send("start", source="startup")["hookSpecificOutput"]
    assert answer["hookEventName"] == "SessionStart"
    assert "Queues lose orders" in answer["additionalContext"]
    tip = world.origin.git("rev-parse", "refs/agent/journals")
    bot.edit("new.py", "", "print('a line that the agent wrote')\n")
    bot.stop()
    assert world.origin.git("rev-parse", "refs/agent/journals") == tip


def test_an_unreachable_remote_is_said_and_does_not_stop_the_brief(world, repo, agent):
    new = world.clone("new", init=False)
    new.git("remote", "set-url", "origin", world.root / "gone")
    assert "could not be fetched" in str(agent(new).send("start", may_fail=True))


def test_an_edit_does_not_wait_for_a_long_build_and_a_later_one_is_warned(repo, agent, monkeypatch):
    monkeypatch.setattr(building, "_HOOK_PATIENCE_S", 0)
    note("dead_end", "Queues lose orders")
    bot = agent(repo)
    with open(repo.write(".git/agentgit/jobs/index", ""), "wb") as running_build:
        fcntl.flock(running_build, fcntl.LOCK_EX)
        assert bot.edit("app.py", "Hello", "Hi") is None
        assert bot.stop() is None
    assert "Queues lose orders" in str(bot.edit("app.py", "Hi", "Hey"))


def test_gemini_is_briefed_again_only_after_a_real_compaction(repo, agent):
    note("finding", "Unrelated")
    note("dead_end", "Queues lose orders")
    bot = agent(repo, "gemini")
    bot.send("model call", llm_request={"messages": [{"content": "Hello"}]})
    assert bot.send("prompt") is None
    for expected in (True, False):
        bot.send("model call", llm_request={"messages": [{"content": "<state_snapshot>..."}]})
        assert ("Queues lose orders" in str(bot.shell("pwd"))) is expected


def test_cursor_is_briefed_again_with_the_next_tool_result(repo, agent):
    note("dead_end", "Queues lose orders")
    bot = agent(repo, "cursor")
    bot.send("compact")
    assert "Queues lose orders" in bot.shell("pwd")["additional_context"]


@pytest.mark.parametrize("client", CLIENTS)
def test_the_first_edit_is_held_back_once_a_session(repo, agent, client):
    note("dead_end", "Queues lose orders")
    bot = agent(repo, client)
    answer = bot.edit("app.py", "Hello", "Hi")
    inner = answer.get("hookSpecificOutput", answer)
    verdict, reason = {
        "gemini": ("decision", "reason"),
        "cursor": ("permission", "agent_message"),
        "opencode": ("action", "text"),
    }.get(client, ("permissionDecision", "permissionDecisionReason"))
    assert inner[verdict] == "deny"
    assert "Queues lose orders" in inner[reason]
    assert bot.edit("app.py", "Hello", "Hi") is None
    bot.stop()
    assert bot.edit("app.py", "Hi", "Hey") is None
    assert agent(repo, client, "another").edit("app.py", "Hey", "Ho")


def test_reading_shows_what_stands_and_spares_the_edit(repo, agent):
    replaced = note("decision", "Greet in French")
    note("decision", "Greet in English", supersedes=replaced)
    note("finding", "Names can be empty")
    note("decision", "Call it greet", "app.py:1")
    note("dead_end", "A class was too heavy", "app.py:1")
    repo.commit({"app.py": repo.read("app.py").replace("def greet(name)", "def hail(who, name)")})
    repo.git("mv", "app.py", "hail.py")
    repo.commit()
    bot = agent(repo)
    text = bot.read("hail.py")["hookSpecificOutput"]["additionalContext"]
    assert "English" in text
    assert "too heavy" in text
    assert not [words for words in ("French", "empty", "Call it") if words in text]
    assert bot.edit("hail.py", "Hello", "Hi") is None
    assert "too heavy" in str(bot.read("hail.py", agent_id="a subagent"))


def test_a_decision_is_shown_once_its_branch_is_merged(repo, agent):
    repo.git("checkout", "-qb", "side")
    repo.commit({"app.py": repo.read("app.py") + "FAREWELL = 'Goodbye, and come again'\n"})
    note("decision", "Say goodbye politely", "app.py:3")
    repo.git("checkout", "-q", "main")
    bot = agent(repo)
    assert bot.read("app.py") is None
    bot.shell("git merge -q side")
    assert "Say goodbye politely" in str(bot.read("app.py"))


def test_the_shell_is_shown_records_too(repo, agent):
    note("dead_end", "Queues lose orders")
    assert "additionalContext" in str(agent(repo, "codex").shell("sed -n 1,9p app.py 2>&1"))
    assert "deny" in str(agent(repo, "codex", "two").shell("cd .. && sed -i s/Hello/Hi/ dev/*.py"))
    assert "Hello" in repo.read("app.py")


def test_a_crowded_file_shows_the_rest_as_edits_reach_them(repo, agent):
    text = "".join(f"setting_number_{n} = look_up_setting({n})\n" for n in range(1, 10))
    repo.commit({"many.py": text})
    for n in range(1, 10):
        note("decision", f"Reason {n}.", f"many.py:{n}")
    bot = agent(repo)
    first = str(bot.read("many.py"))
    assert first.count("Reason") == 6
    assert "Reason 1." not in first
    bot.stop()
    note("dead_end", "Came later", "many.py:9")
    later = str(bot.read("many.py"))
    assert "Came later" in later
    assert "Reason" not in later
    assert bot.edit("many.py", "look_up_setting(9)", "9") is None
    assert str(bot.edit("many.py", "look_up_setting(1)", "1")).count("Reason 1.") == 1
    assert bot.edit("many.py", "look_up_setting(1)", "1") is None


@pytest.mark.parametrize("client", CLIENTS)
def test_a_stop_publishes_and_asks_once(world, repo, agent, client):
    bot = agent(repo, client)
    assert bot.stop() is None
    bot.edit("app.py", "Hello", "Good morning")
    assert bot.stop(stop_hook_active=True) is None
    assert world.origin.git("rev-parse", "refs/agent/journals")
    answer = bot.stop()
    field = {"cursor": "followup_message", "opencode": "text"}.get(client, "reason")
    assert "recorded nothing" in answer[field]
    bot.edit("app.py", "Good morning", "Good evening")
    assert bot.stop() is None


@pytest.mark.parametrize("client", ["claude", "gemini"])
def test_a_record_from_the_shell_joins_the_session_and_spares_the_question(repo, agent, client):
    bot = agent(repo, client)
    bot.edit("app.py", "Hello", "Good morning", model="model-1")
    bot.shell("git agent journal finding 'People like it'")
    assert bot.stop() is None
    (record,) = repo.rows("log")
    assert (record["agent"], record["session"], record["model"]) == (client, "one", "model-1")


def test_each_prompt_can_be_switched_off_by_the_team_or_a_person(repo, agent):
    note("dead_end", "Queues lose orders")
    repo.write(".agentgit.yaml", "clients: {brief: false, warn: false}\n")
    repo.git("config", "agent.remind", "false")
    bot = agent(repo)
    assert [bot.send("start"), bot.edit("app.py", "Hello", "Hi"), bot.stop()] == [None] * 3
    repo.git("config", "agent.brief", "true")
    assert bot.send("start")


def test_a_failure_blocks_nothing_and_shows_in_status(repo, agent):
    note("dead_end", "Queues lose orders")
    connect(Workspace("dev"), ["gemini"])
    repo.write(".agentgit.yaml", "clients: {wran: false}\n")
    bot = agent(repo)
    call = bot.call("edit", {"file_path": "app.py"})
    assert bot.send("before", may_fail=True, **call) is None
    said = repo.agent("status")
    assert "did you mean 'warn'" in said
    assert "Clients:     gemini" in said
    assert "turns git hooks off" in said


def test_read_only_mode_briefs_and_writes_nothing(repo, agent, monkeypatch):
    note("dead_end", "Queues lose orders")
    monkeypatch.setenv("AGENTGIT_READ_ONLY", "1")
    before, bot = set((repo.path / ".git").rglob("*")), agent(repo)
    assert "Queues lose orders" in str(bot.send("start"))
    assert [bot.edit("app.py", "Hello", "Hi"), bot.stop()] == [None] * 2
    assert set((repo.path / ".git").rglob("*")) == before


def test_odd_payloads_are_passed_over(world, repo, agent):
    bot = agent(repo)
    for moment in ("before", "after"):
        for arguments in (None, [], {"file_path": 3}, {"file_path": "a\0b"}, {"file_path": "."}):
            for action in ("edit", "read", "shell"):
                assert bot.send(moment, **bot.call(action, arguments), tool_response=7) is None
        for command in ("'", "> ", "git", "sed -i", "a\0b > c\0d", "X=1", "cat " + "x" * 9000):
            assert bot.send(moment, **bot.call("shell", {"command": command})) is None
    assert bot.send("start", cwd=str(world.root)) is None
    assert "not a JSON object" in repo.refused("client-hook", "claude", stdin="[")


def test_the_command_that_connect_writes_answers_on_stdout(repo):
    note("dead_end", "Queues lose orders")
    connect(Workspace("dev"), ["codex"])
    (group,) = json.loads(repo.read(".codex/hooks.json"))["hooks"]["SessionStart"]
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": "."})
    done = repo.run("sh", "-c", group["hooks"][0]["command"], stdin=payload)
    assert "Queues" in json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
