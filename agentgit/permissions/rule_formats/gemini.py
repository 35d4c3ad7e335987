"""Compiles a policy to the rules of Gemini CLI's policy engine."""

import json
import re
from itertools import groupby

from agentgit.clients.catalog import SERVER_NAME
from agentgit.model.record import Json
from agentgit.permissions import client_rules
from agentgit.permissions.client_rules import ClientRule
from agentgit.permissions.patterns import FORCING_REFSPEC
from agentgit.permissions.policy import ALLOW, ASK, DENY, Policy
from agentgit.permissions.profiles import FULL, READ, guard_reason
from agentgit.permissions.rule_formats import common
from agentgit.permissions.rule_formats.common import CompiledRules, Entries, RuleFormat

_RULES_FILE = ".gemini/policies/agentgit.toml"
RULES_SLOT = f"{_RULES_FILE}#rule"
_PATHS_SLOT = ".gemini/settings.json#policyPaths"
_HOOK_SLOT = ".gemini/settings.json#hooks.BeforeTool"
_SHELL_TOOL = "run_shell_command"
_EDIT_TOOLS = ["replace", "write_file"]

_MAX_REGEX_LENGTH = 1000  # it skips a rule that compiles to over 2,000 instructions
_REST_OF_WORD = r"""[^ "'\\;&|]*"""
# Not a repeated group of words, since Gemini skips such a rule as unsafe.
_SPACE_OR_OTHER_WORDS = r"""(?: | [^"'\\;&|]* )"""


def _compile(policy: Policy) -> CompiledRules:
    rules = _shell_rules(policy) + _tool_rules(policy) + _guarded_file_rules(policy)
    for rule in rules:
        if policy.level > READ and rule["decision"] == "allow":
            rule["allowRedirection"] = True  # or Gemini asks about a command with `>`
    tools = [_SHELL_TOOL, *_EDIT_TOOLS]
    if policy.file_rules_for("Read"):
        tools.append("read_file")
    entries: Entries = {
        RULES_SLOT: rules,
        # Gemini reads a project's policies only from here, and then drops the user's unless named.
        _PATHS_SLOT: ["~/.gemini/policies", _RULES_FILE],
        _HOOK_SLOT: common.hook_entries(policy, "gemini", tools, common.HOOK_SECONDS * 1000),
    }
    limits = common.limits_on_asking(policy)
    if any(rule.decision == ALLOW for rule in policy.file_rules):
        limits.append("it cannot allow by path, so its own mode decides about those files")
    return CompiledRules(entries, limits)


def _shell_rules(policy: Policy) -> list[Json]:
    """Returns one rule for all the spellings of a pattern, unless that would be too long."""
    rules = []
    for _, group in groupby(client_rules.command_rules(policy), lambda rule: rule.pattern.original):
        spellings = list(group)
        regexes = [_command_regex(spelling) for spelling in spellings]
        joined = "|".join(regexes)
        if len(joined) < _MAX_REGEX_LENGTH:
            regexes = [joined]
        first = spellings[0]
        for regex in regexes:
            match = {"toolName": _SHELL_TOOL, "commandRegex": regex}
            rules.append(_rule(match, first.decision, first.reason))
    return rules


def _tool_rules(policy: Policy) -> list[Json]:
    rules = []
    if policy.level == FULL:
        rules.append(_rule({"toolName": "*"}, ALLOW))
    elif policy.level > READ:
        rules.append(_rule({"toolName": _EDIT_TOOLS}, ALLOW))
    elif client_rules.forbids_all_edits(policy):
        rules.append(_rule({"toolName": _EDIT_TOOLS}, DENY, "it needs local-changes"))
    for tool, decision in client_rules.mcp_decisions(policy).items():
        match = {"toolName": f"mcp_{SERVER_NAME}_{tool}"}
        rules.append(_rule(match, decision, "it needs a wider profile"))
    return rules


def _guarded_file_rules(policy: Policy) -> list[Json]:
    if policy.level == FULL:
        return []
    rules = []
    for guard, names in client_rules.guarded_files(policy).items():
        for name in names:
            path = re.escape(json.dumps(name)[1:-1]).replace(r"\*", '[^"]*')
            regex = rf'\x00"file_path":"(?:|[^"]*/){path}"'
            match = {"toolName": _EDIT_TOOLS, "argsPattern": regex}
            rules.append(_rule(match, DENY, guard_reason(guard)))
    return rules


def _rule(match: Json, decision: str, reason: str = "") -> Json:
    # The highest priority wins: the user's own policies beat our allow and ask, never our deny.
    if decision == DENY:
        return match | {"decision": "deny", "priority": 999, "denyMessage": f"agentgit: {reason}"}
    if decision == ASK:
        return match | {"decision": "ask_user", "priority": 1}
    return match | {"decision": "allow", "priority": 0, "modes": ["default", "autoEdit", "yolo"]}


def _command_regex(rule: ClientRule) -> str:
    """Returns an RE2 expression over the command, which Gemini holds as a JSON string."""
    regex = ""
    for choices in rule.pattern.parts:
        may_stand_anywhere = choices in rule.pattern.flags or choices == FORCING_REFSPEC
        if may_stand_anywhere and rule.decision != ALLOW:
            regex += _SPACE_OR_OTHER_WORDS
        elif regex:
            regex += " "
        alternatives = "|".join(map(_word_regex, choices))
        regex += f"(?:{alternatives})" if len(choices) > 1 else alternatives
    end = '"' if rule.pattern.is_exact else '[ "]'
    return regex + end


def _word_regex(word: str) -> str:
    as_in_json = json.dumps(word, ensure_ascii=False)[1:-1]
    return re.escape(as_in_json).replace(r"\*", _REST_OF_WORD).replace(r"\-", "-")


FORMAT = RuleFormat(
    slots=(RULES_SLOT, _PATHS_SLOT, _HOOK_SLOT),
    compile=_compile,
    restart_advice=(
        "restart a running session, at the top of the project, and trust this folder when it asks"
    ),
)
