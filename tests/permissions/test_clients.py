"""The compiled rules, matched as each client matches them, and the hook's replies."""

import json
import os
import re
from fnmatch import fnmatchcase

import pytest

from agentgit.cli.command_list import public_commands
from agentgit.mcp.tools import TOOLS
from agentgit.permissions import profiles
from agentgit.permissions.command_checker import CommandChecker
from agentgit.permissions.policy import Policy
from agentgit.permissions.profiles import PROFILES, STATE_FILE
from agentgit.permissions.rule_formats.codex import RULES_SLOT as CODEX_RULES
from agentgit.permissions.rule_formats.common import hook_command
from agentgit.permissions.rule_formats.gemini import RULES_SLOT as GEMINI_RULES
from agentgit.permissions.rule_formats.registry import RULE_FORMATS
from agentgit.permissions.state import State
from agentgit.permissions.tool_checker import strictest
from agentgit.service.caller import Caller
from agentgit.service.permission_hook import check_tool_call


def answer(client, payload):
    objection = check_tool_call(Caller(), client, payload)
    return objection.as_json() if objection else {}


def by_globs(lists, matches):
    order = ("deny", "ask", "allow")
    return next((d for d in order if any(matches(rule) for rule in lists.get(d, []))), None)


def claude(entries, command):
    def matches(rule):
        glob = "*" if rule == "Bash" else rule.removeprefix("Bash(")[:-1]
        return fnmatchcase(command, glob) or command == glob.removesuffix(" *")

    return by_globs({slot.rpartition(".")[2]: rules for slot, rules in entries.items()}, matches)


def cursor(entries, command):
    program, _, rest = command.partition(" ")

    def matches(rule):
        return any(fnmatchcase(f"Shell({text})", rule) for text in (program, f"{program}:{rest}"))

    return by_globs({slot.rpartition(".")[2]: rules for slot, rules in entries.items()}, matches)


def codex(entries, command):
    names, lists = {"forbidden": "deny", "prompt": "ask", "allow": "allow"}, {}
    for line in entries[CODEX_RULES]:
        rule = eval(line, {"prefix_rule": dict})  # Starlark is a subset of Python
        parts = [[part] if isinstance(part, str) else part for part in rule["pattern"]]
        lists.setdefault(names[rule["decision"]], []).append(parts)
    words = command.split()
    return by_globs(
        lists, lambda parts: len(words) >= len(parts) and all(map(list.count, parts, words))
    )


def gemini(entries, command):
    lists, text = {}, json.dumps(command)[1:]
    for rule in entries[GEMINI_RULES]:
        if regex := rule.get("commandRegex"):
            assert not re.search(r"\)[*+?{]", regex) and len(regex) < 1000  # or Gemini skips it
            lists.setdefault(rule["decision"].removesuffix("_user"), []).append(regex)
    return by_globs(lists, lambda regex: re.match(regex, text))


MATCHERS = {"claude": claude, "codex": codex, "gemini": gemini, "cursor": cursor}


def compiled(client, profile, **rules):
    entries, _ = RULE_FORMATS[client].compile(Policy(profile, rules, []))
    assert set(entries) == set(RULE_FORMATS[client].slots)
    return lambda command: MATCHERS[client](entries, command)


@pytest.mark.parametrize("client", MATCHERS)
def test_own_rules_stop_the_usual_spellings_with_no_hook(client):
    decide = compiled(client, "external-changes", ask=["git tag"], deny=["rm -rf"])
    for command in (
        "git push -f",
        "git push origin main --force",
        "git commit -n -m x",
        "git agent forget --purge abc",
        "git agent permissions reset",
        "rm -rf x",
    ):
        assert decide(command) == "deny", command
    assert decide("git tag v1") == ("allow" if client == "cursor" else "ask")
    assert decide("git push origin main") == decide('git commit -m "no -n here"') == "allow"
    assert compiled(client, "local-changes")("git push origin +main") == "deny"
    assert compiled(client, "local-changes", allow=["git push"])("git push") == "allow"
    assert compiled(client, "read-only")("sed -i s/a/b/ f") == "deny"


@pytest.mark.parametrize("client", MATCHERS)
@pytest.mark.parametrize("profile", PROFILES[:3])
def test_no_client_contradicts_the_definition(client, profile):
    here, decide = os.getcwd(), compiled(client, profile)
    checker = CommandChecker(Policy(profile, {}, []), here, here)
    for rule in profiles.built_in_rules():
        form = rule.pattern.spellings()[-1]
        command = " ".join(part[0].replace("*", "x") for part in form.parts)
        pair = {decide(command), strictest(checker.check_command(command)).decision}
        assert pair != {"allow", "deny"} or (client, command) == ("codex", "git push +x"), command
        assert pair != {"unlisted", "deny"}, command


def test_codex_keeps_builds_in_its_sandbox():
    decide = compiled("codex", "local-changes")
    assert [decide(c) for c in ("make", "cat x", "git commit")] == [None, None, "allow"]


def test_every_command_of_ours_has_a_place():
    here = os.getcwd()
    checker = CommandChecker(Policy("external-changes", {}, []), here, here)
    unlisted = {
        name
        for name in public_commands()
        if strictest(checker.check_command(f"git agent {name}")).decision != "allow"
    }
    assert unlisted <= {"lsp", "mcp", "uninit", "permissions"}
    assert {name: level > profiles.READ for name, level in profiles.MCP_TOOLS.items()} == {
        name: tool.writes for name, tool in TOOLS.items()
    }


@pytest.fixture
def ask(tmp_path):
    chosen = State()
    chosen.profile, chosen.rules = "local-changes", {"ask": ["git tag"], "deny": ["Read(.env)"]}
    (tmp_path / ".agentgit").mkdir()
    (tmp_path / STATE_FILE).write_bytes(chosen.to_bytes())

    def decision(client, tool, **given):
        event = {"tool_name": tool, "tool_input": given} if tool else given
        reply = answer(client, json.dumps(event | {"cwd": str(tmp_path / "sub")}).encode())
        key = {"gemini": "decision", "cursor": "permission"}.get(client)
        return reply and (reply[key] if key else reply["hookSpecificOutput"]["permissionDecision"])

    return decision


@pytest.mark.parametrize(
    ("client", "tool", "plain", "disguised"),
    [
        ("claude", "Bash", "ask", "ask"),
        ("cursor", None, "ask", "ask"),
        ("codex", "Bash", {}, "deny"),
        ("gemini", "run_shell_command", {}, "deny"),
    ],
)
def test_the_hook_only_tightens(ask, client, tool, plain, disguised):
    assert ask(client, tool, command="A=1 git -C .. push origin +main") == "deny"
    assert ask(client, tool, command="eval " * 50 + "ls") == "deny"
    assert ask(client, tool, command="git status") == ask(client, tool, command="frobnicate") == {}
    assert ask(client, tool, command="git tag -m 'a b' v1") == plain
    assert ask(client, tool, command="git -C . tag v1") == disguised


def test_the_hook_sees_edits_reads_and_mcp_tools(ask):
    assert ask("claude", "Edit", file_path="../.claude/settings.json") == "deny"
    assert ask("gemini", "write_file", file_path="app.py") == {}
    assert ask("gemini", "read_file", file_path=".env") == "deny"
    assert (
        ask("gemini", "run_shell_command", command="rm hooks.json", dir_path="../.codex") == "deny"
    )
    patch = "*** Begin Patch\n*** Update File: a\n*** Move to: ../{}\n*** End Patch\n"
    assert ask("codex", "apply_patch", command=patch.format("b")) == {}
    assert ask("codex", "apply_patch", command=patch.format(STATE_FILE)) == "deny"
    assert [ask("codex", f"mcp__agentgit__{tool}") for tool in ("journal", "sync")] == [{}, "deny"]


@pytest.mark.parametrize(
    "payload",
    [
        b"",
        b"\xff",
        b"[]",
        b"[" * 9999,
        b'{"cwd": 1, "tool_name": [], "tool_input": {"command": 2}}',
    ],
    ids=range(5),
)
def test_an_odd_payload_gets_no_objection(ask, payload):
    assert answer("claude", payload) == {}


def test_the_installed_hook_denies_and_never_breaks(world):
    dev = world.start({"a.txt": "a\n"}, init=False)
    dev.agent("permissions", "apply", "external-changes", "--client", "claude")
    (group,) = json.loads(dev.read(".claude/settings.json"))["hooks"]["PreToolUse"]
    assert group["hooks"][0]["command"] == hook_command("claude")
    payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git push -uf"}})

    def run(**env):
        done = dev.run("/bin/sh", "-c", hook_command("claude"), stdin=payload, env=env)
        return done.stdout + done.stderr

    assert b"a force-push is denied" in run()
    assert run(PATH="/bin:/usr/bin") == b""
    dev.write(STATE_FILE, "{")
    assert b"is damaged" in run()


def test_the_hook_loads_the_shell_parser_only_for_a_command(world):
    dev = world.start({"a.txt": "a\n"}, init=False)
    dev.agent("permissions", "apply", "local-changes", "--client", "claude")

    def imports(tool, **arguments):
        payload = json.dumps({"tool_name": tool, "tool_input": arguments})
        hook = ("git-agent", "permissions", "enforce", "claude")
        return dev.run(*hook, stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert b"tree_sitter" in imports("Bash", command="ls")
    assert b"tree_sitter" not in imports("Edit", file_path="a.txt")
