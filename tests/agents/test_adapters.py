import json
import sys

import pytest

from agentgit.agents.entry import ADAPTERS, adapter_for
from agentgit.clients.catalog import CLIENTS
from agentgit.model.client_events import AfterEdit, BeforeMcpCall, Effect, Reply, Stopping

HEAVY_MODULES = "argparse dataclasses pygit2 rich shutil sqlite3 subprocess tree_sitter yaml"


def event_of(client, event_name, **fields):
    payload = {"hook_event_name": event_name, "cwd": "/project", **fields}
    return adapter_for(client, payload).event()


def test_every_client_has_an_adapter():
    assert list(ADAPTERS) == [*CLIENTS, "generic"]


@pytest.mark.parametrize(
    ("client", "event_name", "tool", "arguments", "folder"),
    [
        ("claude", "PreToolUse", "Bash", {}, "/project/"),
        ("codex", "PreToolUse", "Bash", {"workdir": "src"}, "/project/src"),
        ("gemini", "BeforeTool", "run_shell_command", {"dir_path": "src"}, "/project/src"),
        ("cursor", "preToolUse", "Shell", {"working_directory": "/other"}, "/other"),
        ("opencode", "tool.execute.before", "bash", {"workdir": "src"}, "/project/src"),
        ("claude", "PreToolUse", "Monitor", {}, "/project/"),
        ("claude", "PreToolUse", "PowerShell", {}, "/project/"),
    ],
)
def test_a_command_starts_where_its_client_says(client, event_name, tool, arguments, folder):
    event = event_of(client, event_name, tool_name=tool, tool_input={"command": "ls", **arguments})
    assert (event.command, event.folder) == ("ls", folder)


def test_a_codex_patch_names_its_files_and_the_lines_that_it_replaces():
    patch = "*** Update File: a.py\n@@\n kept\n-old\n+new\n*** Add File: b.py\n+more\n"
    event = event_of("codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert event.files == ["/project/a.py", "/project/b.py"]
    assert event.old_lines == ("kept", "old")


@pytest.mark.parametrize(
    ("client", "event_name", "tool", "field"),
    [
        ("cursor", "preToolUse", "ApplyPatch", None),
        ("cursor", "preToolUse", "ApplyPatch", "patch"),
        ("copilot", "PreToolUse", "Edit", None),
        ("opencode", "tool.execute.before", "apply_patch", "patchText"),
    ],
)
def test_other_clients_send_patches_too(client, event_name, tool, field):
    patch = "*** Begin Patch\n*** Add File: b.py\n+more\n*** End Patch\n"
    arguments = {field: patch} if field else patch
    event = event_of(client, event_name, tool_name=tool, tool_input=arguments)
    assert [(edit.file, edit.content) for edit in event.edits] == [("/project/b.py", "more\n")]


def test_a_codex_command_starts_where_its_transcript_says(tmp_path):
    def line(**item):
        return json.dumps({"payload": item}, separators=(",", ":")) + "\n"

    transcript = tmp_path / "rollout.jsonl"
    calls = [line(arguments=json.dumps({"workdir": name}), call_id=name) for name in "ab"]
    transcript.write_text("".join(calls) + line(call_id="a", output="") + '{"torn')
    call = {"tool_name": "Bash", "transcript_path": str(transcript)}
    events = [event_of("codex", "PreToolUse", **call, tool_use_id=name) for name in "abc"]
    assert [event.folder for event in events] == ["/project/a", "/project/b", "/project/"]


def test_a_reply_too_long_for_codex_keeps_its_opening_and_its_last_line():
    reply = Reply(Effect.SEND_BACK, "Première ligne.\n" * 2000 + "Call again.")
    text = adapter_for("codex", {}).render(reply)["reason"]
    assert 8_000 < len(text.encode()) <= 9_000
    assert text.startswith("Première") and text.endswith("has the rest.]\nCall again.")


def test_a_copilot_subagent_works_for_its_parents_session():
    payload = {"hook_event_name": "Stop", "session_id": "b", "agent_id": "b"}
    adapter = adapter_for("copilot", payload | {"parent_agent_id": "a"})
    assert (adapter.session().id, adapter.session().subagent) == ("a", "b")
    assert adapter.event() == Stopping(may_be_sent_back=False)


def test_gemini_tells_the_original_and_whether_the_person_amended_the_edit():
    shown = {"originalContent": "old\n", "diffStat": {"user_added_lines": 1}}
    call = {"tool_name": "replace", "tool_input": {"file_path": "a.py"}}
    before = event_of("gemini", "BeforeTool", **call)
    after = event_of("gemini", "AfterTool", **call, tool_response={"returnDisplay": shown})
    assert after == AfterEdit(before.call_id, ["/project/a.py"], b"old\n", amended_by_user=True)


@pytest.mark.parametrize(
    ("fields", "may_be_sent_back"),
    [({"status": "completed"}, True), ({"status": "aborted"}, False), ({"loop_count": 1}, False)],
)
def test_cursor_is_sent_back_only_from_its_own_first_stop(fields, may_be_sent_back):
    assert event_of("cursor", "stop", **fields) == Stopping(may_be_sent_back)


def test_only_known_events_and_tools_make_events():
    assert event_of("claude", "Notification") is None
    assert event_of("claude", "PreToolUse", tool_name="mcp__other__search") is None
    own = event_of("claude", "PreToolUse", tool_name="mcp__agentgit__show", tool_input={"id": "a"})
    assert own == BeforeMcpCall("show", {"id": "a"})


def test_an_unknown_client_is_refused(repo):
    assert "claude, codex" in repo.refused("client-hook", "emacs", stdin="{}")


@pytest.mark.parametrize("event_name", ["PreToolUse", "PostToolUse"])
def test_the_hooks_around_an_edit_load_nothing_heavy(repo, agent, event_name):
    bot = agent(repo)
    bot.read("app.py")  # the first sight of a file does open the index
    payload = {"hook_event_name": event_name, "session_id": bot.session, "cwd": str(repo.path)}
    payload |= bot.call("edit", {"file_path": "app.py"})
    command = (sys.executable, "-X", "importtime", "-m", "agentgit", "client-hook", "claude")
    report = repo.run(*command, stdin=json.dumps(payload)).stderr.decode()
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "agentgit.authorship.edit_watch" in loaded
    assert not loaded & {f"agentgit.agents.{name}" for name in ADAPTERS if name != "claude"}
    assert not loaded.intersection(HEAVY_MODULES.split())
