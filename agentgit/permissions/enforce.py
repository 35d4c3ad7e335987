"""The pre-tool hook. It only ever tightens: what it does not object to is left to the client."""

from __future__ import annotations

import json
import os
import re

from agentgit.clients import catalog
from agentgit.errors import AgentGitError
from agentgit.model.codex_patch import patched_files
from agentgit.permissions import state
from agentgit.permissions.judge import Judge, Verdict, strictest
from agentgit.permissions.policy import ASK, DENY, Policy
from agentgit.permissions.profiles import STATE_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TOOLS = {tool: does for c in catalog.CLIENTS.values() for tool, does in c.tools.items()}
_SHOWN = 200


def answer(client: str, payload: bytes) -> dict[str, Any]:
    """The hook's reply, which is empty if there is no objection."""
    try:
        event = json.loads(payload)
    except (ValueError, RecursionError):
        return {}
    if not isinstance(event, dict):
        return {}
    folder = os.path.realpath(_text(event, "cwd") or ".")
    root = _project(os.environ.get(f"{client.upper()}_PROJECT_DIR"), os.getcwd(), folder)
    if not root:
        return {}
    policy = state.load(root).policy()
    try:
        verdicts = _verdicts(policy, root, folder, event)
    except AgentGitError as error:  # past a limit: what was not read must not pass
        verdicts = [Verdict(DENY, "this call", str(error))]
    verdict = strictest(verdicts)
    if verdict.decision not in (ASK, DENY):
        return {}
    reason = f"agentgit's {policy.profile} profile: {verdict.subject[:_SHOWN]}: {verdict.reason}."
    decision = verdict.decision
    if decision == ASK and not _can_ask(client, event):
        if client != "cursor" and _asks_by_itself(policy, event):
            return {}
        decision = DENY
        reason += " The user can be asked only about a command that starts as the rule does."
    elif decision == DENY:
        reason += " Do not work around this; if it is needed, ask the user."
    if client == "gemini":
        return {"decision": decision, "reason": reason}
    if client == "cursor":
        return {"permission": decision, "user_message": reason, "agent_message": reason}
    reply = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **reply}}


def _text(values: dict[str, Any], *keys: str) -> str:
    found = (values.get(key) for key in keys)
    return next((v.replace("\0", "") for v in found if isinstance(v, str) and v), "")


def _project(*starts: str | None) -> str | None:
    for start in filter(None, starts):
        folder = os.path.realpath(start)
        while not os.path.isfile(os.path.join(folder, STATE_FILE)) and folder != "/":
            folder = os.path.dirname(folder)
        if os.path.isfile(os.path.join(folder, STATE_FILE)):
            return folder
    return None


def _given(event: dict[str, Any]) -> dict[str, Any]:
    given = event.get("tool_input")
    return given if isinstance(given, dict) else event  # Cursor's shell event is flat


def _verdicts(policy: Policy, root: str, folder: str, event: dict[str, Any]) -> list[Verdict]:
    tool, given = _text(event, "tool_name") or "Shell", _given(event)
    judge = Judge(policy, root, os.path.join(folder, _text(given, "dir_path", "workdir")))
    path = _text(given, "file_path", "notebook_path", "path")
    if _TOOLS.get(tool) == catalog.SHELL:
        return judge.command(_text(given, "command"))
    if tool == "apply_patch":
        return [judge.edit(name) for name in patched_files(_text(given, "command"))]
    if _TOOLS.get(tool) == catalog.EDIT and path:
        return [judge.edit(path)]
    if _TOOLS.get(tool) == catalog.READ and path:
        return [judge.read(path)]
    if tool.startswith(f"mcp__{catalog.SERVER_NAME}__"):
        return [judge.mcp_tool(tool.rpartition("__")[2])]
    return []


def _can_ask(client: str, event: dict[str, Any]) -> bool:
    """Codex ignores a hook that asks, and a headless Gemini waits for the answer for ever."""
    return client == "claude" or (client == "cursor" and "tool_name" not in event)


def _asks_by_itself(policy: Policy, event: dict[str, Any]) -> bool:
    """Whether the command is so plain that the client's own prefix rule will prompt for it."""
    command = _text(_given(event), "command")
    if not re.fullmatch(r"""(?:[\w ./:@,+=-]|'[^'\n]*'|"[^"$`\\\n]*")*""", command):
        return False
    words = command.split()
    return any(
        len(words) >= len(rule.pattern.parts)
        and all(word in part for word, part in zip(words, rule.pattern.parts, strict=False))
        for rule in policy.own
        if rule.pattern and rule.decision == ASK and not rule.pattern.closed
    )
