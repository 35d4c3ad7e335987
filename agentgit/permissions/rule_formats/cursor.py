"""Compiles a policy to Cursor's permission rules."""

from agentgit.clients.catalog import SERVER_NAME
from agentgit.permissions import client_rules
from agentgit.permissions.client_rules import ClientRule
from agentgit.permissions.policy import ALLOW, ASK, DECISIONS, DENY, Policy
from agentgit.permissions.profiles import FULL, READ
from agentgit.permissions.rule_formats import common
from agentgit.permissions.rule_formats.common import CompiledRules, Entries, RuleFormat

RULES_FILE = ".cursor/cli.json"
HOOKS_FILE = ".cursor/hooks.json"
ALLOW_SLOT = f"{RULES_FILE}#permissions.allow"
_DENY_SLOT = f"{RULES_FILE}#permissions.deny"
_SHELL_HOOK_SLOT = f"{HOOKS_FILE}#hooks.beforeShellExecution"
_FILE_HOOK_SLOT = f"{HOOKS_FILE}#hooks.preToolUse"


def _compile(policy: Policy) -> CompiledRules:
    rules = _rules_by_decision(policy)
    entries: Entries = {
        ALLOW_SLOT: rules[ALLOW],
        _DENY_SLOT: rules[DENY],
        _SHELL_HOOK_SLOT: [],
        _FILE_HOOK_SLOT: [],
    }
    if common.needs_hook(policy):
        hook = {"command": common.hook_command("cursor"), "timeout": common.HOOK_SECONDS}
        entries[_SHELL_HOOK_SLOT].append(hook)
        entries[_FILE_HOOK_SLOT].append(
            hook | {"matcher": "Read|Write|Delete|StrReplace|ApplyPatch"}
        )
    limits = ["its rules are written from its documentation, and have not been run"]
    if rules[ASK]:
        limits.append("it has no ask rules: the hook asks about commands, and denies such files")
    return CompiledRules(entries, limits)


def _rules_by_decision(policy: Policy) -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {decision: [] for decision in DECISIONS}
    rules[ALLOW].append("Read(**)")
    if policy.level == FULL:
        rules[ALLOW] += ["Shell(*)", "WebFetch(*)"]
    if policy.level > READ:
        rules[ALLOW].append("Write(**)")
    elif client_rules.forbids_all_edits(policy):
        rules[DENY].append("Write(**)")
    for rule in client_rules.command_rules(policy):
        rules[rule.decision] += _shell_rules(rule)
    for tool, cursor_tool in (("Edit", "Write"), ("Read", "Read")):
        for decision, globs in client_rules.file_globs(policy, tool).items():
            rules[decision] += [f"{cursor_tool}({common.glob_from_top(glob)})" for glob in globs]
    for tool, decision in client_rules.mcp_decisions(policy).items():
        rules[decision].append(f"Mcp({SERVER_NAME}:{tool})")
    return rules


def _shell_rules(rule: ClientRule) -> list[str]:
    rules = []
    for glob in rule.globs():
        program, _, arguments = glob.partition(" ")
        if not rule.pattern.is_exact:  # for Cursor, `push *` does not match a bare `push`
            rules.append(_shell_rule(program, arguments.removesuffix(" *")))
        rules.append(_shell_rule(program, arguments))
    return rules


def _shell_rule(program: str, arguments: str) -> str:
    return f"Shell({program})" if arguments == "*" else f"Shell({program}:{arguments})"


FORMAT = RuleFormat(
    slots=(ALLOW_SLOT, _DENY_SLOT, _SHELL_HOOK_SLOT, _FILE_HOOK_SLOT),
    compile=_compile,
    restart_advice="restart a running session",
)
