"""Compiles a policy to Claude Code's permission rules."""

from agentgit.clients.catalog import SERVER_NAME
from agentgit.permissions import client_rules
from agentgit.permissions.policy import ALLOW, DECISIONS, DENY, Policy
from agentgit.permissions.profiles import FULL, LOCAL
from agentgit.permissions.rule_formats import common
from agentgit.permissions.rule_formats.common import CompiledRules, Entries, RuleFormat

_RULE_SLOTS = {decision: f".claude/settings.json#permissions.{decision}" for decision in DECISIONS}
_HOOK_SLOT = ".claude/settings.json#hooks.PreToolUse"
_EDIT_TOOLS = ["Edit", "Write", "NotebookEdit"]


def _compile(policy: Policy) -> CompiledRules:
    rules = _rules_by_decision(policy)
    entries: Entries = {slot: rules[decision] for decision, slot in _RULE_SLOTS.items()}
    tools = ["Bash", "Monitor", "PowerShell", *_EDIT_TOOLS]
    if policy.file_rules_for("Read"):
        tools.append("Read")
    entries[_HOOK_SLOT] = common.hook_entries(policy, "claude", tools, common.HOOK_SECONDS)
    return CompiledRules(entries, limits=[])


def _rules_by_decision(policy: Policy) -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {decision: [] for decision in DECISIONS}
    if policy.level == FULL:
        rules[ALLOW] += ["Bash", *_EDIT_TOOLS, "Read", "WebFetch", "WebSearch"]
    elif policy.level >= LOCAL:
        rules[ALLOW].append("Edit(/**)")
    elif client_rules.forbids_all_edits(policy):
        rules[DENY] += _EDIT_TOOLS
    for rule in client_rules.command_rules(policy):
        rules[rule.decision] += [f"Bash({glob})" for glob in rule.globs()]
    for tool in ("Edit", "Read"):
        for decision, globs in client_rules.file_globs(policy, tool).items():
            rules[decision] += [f"{tool}(/{common.glob_from_top(glob)})" for glob in globs]
    for tool, decision in client_rules.mcp_decisions(policy).items():
        rules[decision].append(f"mcp__{SERVER_NAME}__{tool}")
    return rules


FORMAT = RuleFormat(
    slots=(*_RULE_SLOTS.values(), _HOOK_SLOT),
    compile=_compile,
    restart_advice="restart a running session, so that it rereads its hooks",
)
