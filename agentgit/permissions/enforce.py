"""The hook that runs before a tool. It only tightens: what it passes is left to the client."""

import os
import re

from agentgit.clients import catalog
from agentgit.errors import AgentGitError
from agentgit.model.codex_patch import patched_files
from agentgit.permissions.hook_protocol import Objection, ToolCall
from agentgit.permissions.patterns import Pattern
from agentgit.permissions.policy import ASK, DENY, Policy
from agentgit.permissions.profiles import STATE_FILE
from agentgit.permissions.state import load_state
from agentgit.permissions.tool_checker import Checker, Verdict, strictest

_MAX_SUBJECT_SHOWN = 200
# Words and quoted text, with no chain, redirection or expansion.
_PLAIN_COMMAND = r"""(?:[\w ./:@,+=-]|'[^'\n]*'|"[^"$`\\\n]*")*"""


def objection_to(call: ToolCall, client: str, hook_folder: str) -> Objection | None:
    """Returns None if the project has no profile, or its policy does not object."""
    client_project = os.environ.get(f"{client.upper()}_PROJECT_DIR")
    root = _project_with_profile(client_project, hook_folder, call.session_folder)
    if not root:
        return None
    try:
        return _policys_objection(call, client, root)
    except Exception as error:  # a client takes a hook that fails for one that has no objection
        cause = str(error) if isinstance(error, AgentGitError | OSError) else repr(error)
        reason = f"agentgit cannot check this call against the permission profile: {cause}."
        advice = "The user can run `git agent doctor` for the remedy."
        return Objection(client, ASK if call.hook_can_ask else DENY, f"{reason} {advice}")


def check_shell_parser() -> None:
    """Raises `AgentGitError` if the hook could not read any command."""
    try:
        # Imported late: it loads tree-sitter, which the hook before an edit does not need.
        from agentgit.shell.parse import Script

        Script("true")
    except Exception as error:  # a missing library, or one too old for the grammar
        raise AgentGitError(
            f"the shell parser does not load ({str(error)[:200]}); "
            "reinstall agentgit, with tree-sitter 0.25 or later"
        ) from None


def _policys_objection(call: ToolCall, client: str, root: str) -> Objection | None:
    policy = load_state(root).policy()
    if _kind_of_tool(call.tool) == catalog.SHELL:
        check_shell_parser()
    try:
        verdict = strictest(_verdicts(policy, root, call))
    except AgentGitError as error:  # past a limit: what was not read must not pass
        verdict = Verdict(DENY, "this call", str(error))

    subject = verdict.subject[:_MAX_SUBJECT_SHOWN]
    reason = f"agentgit's {policy.profile} profile: {subject}: {verdict.reason}."
    if verdict.decision == DENY:
        advice = "Do not work around this; if it is needed, ask the user."
        return Objection(client, DENY, f"{reason} {advice}")
    if verdict.decision != ASK:
        return None
    if call.hook_can_ask:
        return Objection(client, ASK, reason)
    if client == "opencode":
        return Objection(client, DENY, f"{reason} Ask the user to do it.")
    if client != "cursor" and _client_will_ask(policy, call.command):  # Cursor has no ask rules
        return None
    advice = "The user can be asked only about a command that starts as the rule does."
    return Objection(client, DENY, f"{reason} {advice}")


def _project_with_profile(*starts: str | None) -> str | None:
    """Returns the first folder with a profile, looking upwards from each start in turn."""
    for start in filter(None, starts):
        folder = os.path.realpath(start)
        while not _has_profile(folder) and folder != "/":
            folder = os.path.dirname(folder)
        if _has_profile(folder):
            return folder
    return None


def _has_profile(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, STATE_FILE))


def _kind_of_tool(tool: str) -> str | None:
    for client in catalog.CLIENTS.values():
        if tool in client.tools:
            return client.tools[tool]
    return None


def _verdicts(policy: Policy, root: str, call: ToolCall) -> list[Verdict]:
    kind = _kind_of_tool(call.tool)
    if kind == catalog.SHELL:
        # Imported late: it loads tree-sitter, which the hook before an edit does not need.
        from agentgit.permissions.command_checker import CommandChecker

        return CommandChecker(policy, root, call.folder).check_command(call.command)
    checker = Checker(policy, root, call.folder)
    if call.tool == "apply_patch":
        return [checker.check_edit(path) for path in patched_files(call.command)]
    if kind == catalog.EDIT and call.path:
        return [checker.check_edit(call.path)]
    if kind == catalog.READ and call.path:
        return [checker.check_read(call.path)]
    if call.tool.startswith(f"mcp__{catalog.SERVER_NAME}__"):
        return [checker.check_mcp_tool(call.tool.rpartition("__")[2])]
    return []


def _client_will_ask(policy: Policy, command: str) -> bool:
    """Tells whether the command is so plain that the client's own prefix rule prompts for it."""
    if not re.fullmatch(_PLAIN_COMMAND, command):
        return False
    asking = (rule.pattern for rule in policy.command_rules if rule.decision == ASK)
    return any(_is_prefix(pattern, command.split()) for pattern in asking)


def _is_prefix(pattern: Pattern, words: list[str]) -> bool:
    if pattern.is_exact or len(words) < len(pattern.parts):
        return False
    return all(word in choices for word, choices in zip(words, pattern.parts, strict=False))
