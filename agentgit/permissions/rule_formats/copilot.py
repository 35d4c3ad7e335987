"""Gives Copilot CLI a hook that holds its tools to a policy."""

from agentgit.clients.catalog import CLIENTS
from agentgit.clients.client_entries import copilot_hook
from agentgit.permissions.policy import Policy
from agentgit.permissions.rule_formats import common
from agentgit.permissions.rule_formats.common import CompiledRules, RuleFormat

_CLIENT = CLIENTS["copilot"]
HOOKS_FILE = _CLIENT.hooks_file
_HOOK_SLOT = f"{HOOKS_FILE}#hooks.PreToolUse"


def _compile(policy: Policy) -> CompiledRules:
    if not common.needs_hook(policy):
        return CompiledRules({}, limits=[])
    tools = ["Bash", "Edit", "Write", f"{_CLIENT.mcp_prefix}.*"]
    if policy.file_rules_for("Read"):
        tools.append("Read")
    hook = copilot_hook(common.hook_command("copilot"), common.HOOK_SECONDS)
    entry = {"matcher": f"^({'|'.join(tools)})$"} | hook
    return CompiledRules({_HOOK_SLOT: [entry]}, [common.HOOK_ONLY])


FORMAT = RuleFormat(
    slots=(_HOOK_SLOT,), compile=_compile, restart_advice="restart a running session"
)
