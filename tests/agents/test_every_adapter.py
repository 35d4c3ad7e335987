"""What must hold of every adapter, and of clients that run each other's hooks."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from client_support import Agent, GenericAgent
from desk_support import write_journal
from support import LONG

from agentgit.agents import entry
from agentgit.clients.catalog import CLIENTS
from agentgit.clients.connect import client_states, connect, disconnect, lacking_newer_hooks
from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.index.queries import Filter, select
from agentgit.permissions.apply import apply, reset
from agentgit.permissions.request import ProfileRequest
from agentgit.service.caller import Caller
from agentgit.service.permission_hook import check_tool_call
from agentgit.workspace.workspace import Workspace

SUMMARY = "Queues lose orders"
LINE = "TOTAL = sum_of_all_the_orders(today)\n"


def dead_end(folder="dev"):
    fields = {"approach": "a queue", "failure_mode": "it lost orders", "detail": LONG}
    write_journal(
        Workspace(folder), {"kind": "dead_end", "summary": SUMMARY, "at": "app.py:2"} | fields
    )


def session_of(repo, client, name="one"):
    return GenericAgent(repo, name) if client == "generic" else Agent(repo, client, name)


def credited(folder="dev"):
    records = select(Index(Workspace(folder)), Filter(kinds=["change"]), 100)
    return {(record.agent, record.session, record.model) for record in records}


@pytest.mark.parametrize("client", entry.ADAPTERS)
def test_a_session_is_briefed_warned_credited_asked_and_published(world, repo, client):
    dead_end()
    bot = session_of(repo, client)
    assert SUMMARY in str(bot.send("start"))
    if client == "gemini":  # it names its model only when it calls it
        bot.send("model call", llm_request={"model": "model-1"})
    assert "deny" in str(bot.edit("app.py", "Hello", "Good morning"))
    assert bot.edit("app.py", "Hello", "Good morning") is None
    assert bot.shell(f"printf '{LINE}' > total.py") is None
    assert "recorded nothing" in str(bot.stop())
    assert credited() == {(client, "one", "model-1")}
    assert world.origin.git("rev-parse", "refs/agent/journals")

    reader = session_of(repo, client, "two")
    reader.send("start")
    assert SUMMARY in str(reader.shell("cat app.py"))
    if client not in ("gemini", "cursor"):
        assert SUMMARY in str(reader.send("subagent"))


@pytest.mark.parametrize("client", CLIENTS)
def test_fields_of_the_wrong_type_are_passed_over(client):
    names = "tool_input tool_response tool_result tool_output workspace_roots transcript_path"
    for event in CLIENTS[client].events:
        for tool in CLIENTS[client].tools:
            for odd in (None, 7, "a\0b", [[]], {"command": 1, "patch": []}):
                payload = {"hook_event_name": event, "tool_name": tool, "session_id": "s"}
                adapter = entry.adapter_for(client, payload | dict.fromkeys(names.split(), odd))
                assert adapter.session().id == "s"
                assert not getattr(adapter.event(), "files", [])


@pytest.mark.parametrize("client", ["copilot", "cursor"])
def test_a_client_that_runs_claudes_hooks_is_credited_once_as_itself(repo, client):
    bot = Agent(repo, client)
    bot.hook = "claude"
    bot.edit("total.py", "", LINE)
    bot.stop()
    assert credited() == {(client, "one", "model-1")}

    connect(Workspace("dev"), [client])  # from now on its own hooks get each event
    bot.session = "two"
    assert [bot.send("start"), bot.edit("more.py", "", LINE.lower()), bot.stop()] == [None] * 3
    assert credited() == {(client, "one", "model-1")}


def test_an_agent_that_got_no_start_is_briefed_with_its_first_result(repo):
    bot = Agent(repo, "cursor")
    dead_end()
    bot.session = "in the cloud"
    assert SUMMARY in bot.shell("pwd")["additional_context"]
    assert bot.shell("pwd") is None


def test_each_connected_root_is_briefed_and_credited(world, repo):
    other = world.clone("other")
    dead_end("other")
    for folder in ("dev", "other"):
        connect(Workspace(folder), ["cursor"])
    bot = Agent(repo, "cursor")
    roots = {"workspace_roots": [str(world.root), str(repo.path), str(other.path)]}
    assert SUMMARY in str(bot.send("start", **roots))
    bot.edit("../other/total.py", "", LINE, **roots)
    bot.stop(**roots)
    assert (credited(), credited("other")) == (set(), {("cursor", "one", "model-1")})


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"client": "../up"}, "not a plain name"),
        ({"session": " "}, 'lacks "session"'),
        ({"event": "edit"}, "use one of start"),
        ({"event": "before_edit", "files": ["a.py"]}, 'lacks "path"'),
        ({"event": "after_read"}, 'needs "files"'),
        ({"event": "after_command", "command": "ls", "exit_code": "1"}, "whole number"),
    ],
)
def test_a_wrong_generic_payload_is_named(fields, error):
    with pytest.raises(AgentGitError, match=error):
        entry.answer("generic", {"client": "mine", "session": "s", "event": "stop"} | fields)


def test_the_documented_generic_example_is_held_back(repo):
    dead_end()
    page = (Path(__file__).parents[2] / "docs/clients.md").read_text()
    example = re.search(r"echo '(.*?)' \|\s+git-agent client-hook generic", page, re.S)[1]
    answer = json.loads(repo.run("git-agent", "client-hook", "generic", stdin=example).stdout)
    assert answer["action"] == "deny" and SUMMARY in answer["text"]


@pytest.mark.parametrize(
    ("client", "event", "field", "exit_code"),
    [("copilot", "PreToolUse", "bash", 0), ("cursor", "preToolUse", "command", 1)],
)
def test_a_teammate_without_agentgit_is_not_blocked(
    repo, tmp_path, client, event, field, exit_code
):
    connect(Workspace("dev"), [client])
    apply(Workspace("dev"), ProfileRequest("read-only", [client]), dry_run=False)
    (tmp_path / "few").mkdir()
    for program in ("cat", "grep"):
        (tmp_path / "few" / program).symlink_to(shutil.which(program))
    hooks = json.loads(repo.read(CLIENTS[client].hooks_file))["hooks"][event]
    assert len(hooks) == 2
    for hook in hooks:
        argv, env = ["/bin/sh", "-c", hook[field]], {"PATH": str(tmp_path / "few")}
        done = subprocess.run(argv, input=b"x" * 200_000, env=env, capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (exit_code, b"", b"")


def test_profiles_hold_for_each_clients_tools_and_can_be_taken_out(repo):
    request = ProfileRequest("local-changes", ["opencode", "copilot"], {"deny": ["Edit(*.env)"]})
    assert apply(Workspace("dev"), request, dry_run=False).changes
    assert not apply(Workspace("dev"), request, dry_run=False).changes
    force, patch = {"command": "git push -f"}, "*** Add File: a.env\n+x\n"
    for client, tool, arguments, more, key in [
        ("claude", "Monitor", force, {}, "hookSpecificOutput"),
        ("claude", "PowerShell", force, {}, "hookSpecificOutput"),
        ("claude", "Shell", force, {"cursor_version": "3"}, "permission"),
        ("claude", "Edit", patch, {"timestamp": "now"}, "permissionDecision"),
        ("copilot", "agentgit-sync", {}, {}, "permissionDecision"),
        ("cursor", "StrReplace", {"path": "a.env"}, {}, "permission"),
        ("cursor", "ApplyPatch", {"patch": patch}, {}, "permission"),
        ("opencode", "write", {"filePath": ".opencode/plugins/agentgit.js"}, {}, "decision"),
        ("opencode", "apply_patch", {"patchText": patch}, {}, "decision"),
    ]:
        payload = {"cwd": str(repo.path), "tool_name": tool, "tool_input": arguments} | more
        objection = check_tool_call(Caller(str(repo.path)), client, json.dumps(payload).encode())
        assert objection and "deny" in str(objection.as_json()[key]), (client, tool)
    reset(Workspace("dev"), dry_run=False)
    assert not repo.git("status", "--porcelain")


@pytest.mark.parametrize("client", ["claude", "cursor"])
def test_settings_of_the_first_release_stay_connected_and_can_be_renewed(repo, client):
    workspace, file = Workspace("dev"), CLIENTS[client].hooks_file
    connect(workspace, [client])
    today = repo.read(file)
    earlier = re.sub(r"\|(Monitor|PowerShell|StrReplace|ApplyPatch)", "", today)
    repo.write(file, re.sub(r"\((git-agent .*)\) \| grep permission", r"\1", earlier))
    states = client_states(workspace)
    assert (states[client], lacking_newer_hooks(workspace, states)) == ("connected", [client])
    connect(workspace, [client])
    assert repo.read(file) == today


def test_gemini_gets_the_instructions_in_a_file_that_it_reads(repo):
    connect(Workspace("dev"), ["gemini"])
    assert "agentgit:begin" in repo.read("GEMINI.md")
    disconnect(Workspace("dev"), ["gemini"])
    assert not repo.git("status", "--porcelain")
    repo.write("GEMINI.md", "@AGENTS.md\n")
    assert "GEMINI.md" not in connect(Workspace("dev"), ["gemini"])
