import json
import unicodedata

import pytest

from agentgit.permissions.profiles import STATE_FILE
from agentgit.permissions.state import State
from agentgit.permissions.tool_checker import Checker

LIST = json.dumps({"tool_name": "Bash", "tool_input": {"command": "ls"}})


@pytest.fixture
def guarded(desk):
    desk("permissions", "apply", "local-changes", "--client", "claude")
    return desk


def decision(desk, client):
    reply = json.loads(desk("permissions", "enforce", client, stdin=LIST))
    return reply["hookSpecificOutput"]["permissionDecision"]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "<<<<<<< HEAD\n",
        '{"version": 99}',
        '{"version": 1, "profile": "read-only", "rules": {"deny": ["Edit("]}}',
        None,
    ],
)
def test_a_damaged_profile_lets_nothing_pass(guarded, content):
    file = guarded.clone.path / STATE_FILE
    file.unlink()
    if content is None:
        file.symlink_to("gone")
    else:
        file.write_text(content)
    assert [decision(guarded, client) for client in ("claude", "codex")] == ["ask", "deny"]
    assert "permissions" in [row["check"] for row in guarded.rows("doctor", code=1)]


@pytest.mark.parametrize("stub", ["raise ImportError('gone')", "def language(): return 'too new'"])
def test_a_parser_that_does_not_load_lets_no_command_pass(guarded, tmp_path, stub):
    (tmp_path / "tree_sitter_bash.py").write_text(stub)
    broken = {"PYTHONPATH": str(tmp_path)}
    reply = guarded.clone.run(
        "git-agent", "permissions", "enforce", "claude", stdin=LIST, env=broken
    )
    assert b'"ask"' in reply.stdout and b"parser does not load" in reply.stdout
    doctor = guarded.clone.run("git-agent", "doctor", env=broken, check=False)
    assert b"parser does not load" in doctor.stdout


def test_a_files_other_spellings_are_denied_but_not_allowed():
    state = State()
    state.profile = "read-only"
    state.rules = {"deny": ["Read(.env)", "Read(clés/*)"], "allow": ["Edit(notes.md)"]}
    checker = Checker(state.policy(), "/shop", "/shop")
    for path in (".ENV", "/SHOP/.env", unicodedata.normalize("NFD", "CLÉS/a")):
        assert checker.check_read(path).decision == "deny", path
    edits = [checker.check_edit(path).decision for path in ("notes.md", "NOTES.md")]
    assert edits == ["allow", "deny"]


@pytest.mark.parametrize("odd", ["\ud800", "\0"], ids=["surrogate", "nul"])
def test_a_folder_that_cannot_exist_does_not_silence_the_hook(guarded, odd):
    call = {"cwd": odd, "tool_name": "Bash", "tool_input": {"command": f"git push -f {odd}"}}
    assert "force-push" in guarded("permissions", "enforce", "claude", stdin=json.dumps(call))
