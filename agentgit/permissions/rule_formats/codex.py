"""Compiles a policy to Codex's prefix rules and sandbox mode."""

import json

from agentgit.clients.catalog import SERVER_NAME
from agentgit.permissions import client_rules
from agentgit.permissions.client_rules import ClientRule
from agentgit.permissions.invocation import GIT
from agentgit.permissions.policy import ALLOW, ASK, DENY, Policy
from agentgit.permissions.profiles import EXTERNAL, FULL, LOCAL
from agentgit.permissions.rule_formats import common
from agentgit.permissions.rule_formats.common import CompiledRules, Entries, RuleFormat

RULES_SLOT = ".codex/rules/agentgit.rules#"
SANDBOX_SLOT = ".codex/config.toml#sandbox_mode"  # it holds one value, and not a list
_HOOK_SLOT = ".codex/hooks.json#hooks.PreToolUse"
_HOOKED_TOOLS = ["Bash", "apply_patch", f"mcp__{SERVER_NAME}__.*"]
_DECISION_NAMES = {ALLOW: "allow", ASK: "prompt", DENY: "forbidden"}
_USUAL_REMOTES = ["origin", "upstream"]
_USUAL_BRANCHES = ["main", "master", "HEAD"]


def _compile(policy: Policy) -> CompiledRules:
    lines = []
    limits = []
    for rule in client_rules.command_rules(policy):
        parts = [_without_wildcards(choices) for choices in rule.pattern.parts]
        if all(parts) and not rule.pattern.is_exact:
            lines += _prefix_rules(rule, parts)
        elif rule.level is None and rule.decision == ALLOW:
            limits.append(f"its rules have no wildcards, so it cannot express {rule.reason}")
    if policy.level == FULL:
        limits.append("its sandbox and approval mode stay as you set them")
    else:
        limits.append("its rules see only how a command starts; the rest needs the hook trusted")
        limits.append("an allowed command runs outside its sandbox; builds and tests stay inside")
    entries: Entries = {
        RULES_SLOT: lines,
        _HOOK_SLOT: common.hook_entries(policy, "codex", _HOOKED_TOOLS, common.HOOK_SECONDS),
        SANDBOX_SLOT: ["read-only"] if client_rules.forbids_all_edits(policy) else [],
    }
    return CompiledRules(entries, limits + common.limits_on_asking(policy))


def _without_wildcards(choices: tuple[str, ...]) -> list[str]:
    return [choice for choice in choices if "*" not in choice]


def _prefix_rules(rule: ClientRule, parts: list[list[str]]) -> list[str]:
    if rule.decision == ALLOW and not _needs_to_leave_the_sandbox(rule):
        return []
    lines = [_prefix_rule(rule, parts)]
    # A prefix cannot skip operands, so the usual ones before `--force` are spelled out.
    if rule.decision == DENY and rule.words == [GIT, "push"] and rule.pattern.flags:
        lines.append(_prefix_rule(rule, [*parts[:2], _USUAL_REMOTES, *parts[2:]]))
        lines.append(_prefix_rule(rule, [*parts[:2], _USUAL_REMOTES, _USUAL_BRANCHES, *parts[2:]]))
    return lines


def _needs_to_leave_the_sandbox(rule: ClientRule) -> bool:
    """An allow lifts Codex's sandbox, in which `.git` is read-only and there is no network."""
    if rule.level in (None, EXTERNAL):
        return True
    if rule.level != LOCAL or rule.words[0] != GIT or rule.pattern.flags:
        return False
    return rule.words[1:2] not in (["rebase"], ["bisect"])  # these can run any command


def _prefix_rule(rule: ClientRule, parts: list[list[str]]) -> str:
    fields = {
        "pattern": [choices[0] if len(choices) == 1 else choices for choices in parts],
        "decision": _DECISION_NAMES[rule.decision],
        "justification": rule.reason,
    }
    arguments = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
    return f"prefix_rule({', '.join(arguments)})"


FORMAT = RuleFormat(
    slots=(RULES_SLOT, _HOOK_SLOT, SANDBOX_SLOT),
    compile=_compile,
    restart_advice="restart a running session, and trust this folder and its hooks when it asks",
)
