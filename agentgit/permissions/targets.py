"""Each client's own files and rule format."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from agentgit.clients.catalog import SERVER_NAME
from agentgit.permissions import native
from agentgit.permissions.native import Native
from agentgit.permissions.policy import ALLOW, ASK, DECISIONS, DENY, Policy
from agentgit.permissions.profiles import EXTERNAL, FULL, LOCAL, READ

# What to put where. A slot is `FILE#KEY.KEY`, or `FILE#` for the lines of a text file.
Entries = dict[str, list[Any]]

CODEX_RULES = ".codex/rules/agentgit.rules"
GEMINI_RULES = ".gemini/policies/agentgit.toml"
CODEX_SANDBOX = ".codex/config.toml#sandbox_mode"
_HOOK_SECONDS = 10
_USUAL_PUSH = (["origin", "upstream"], ["main", "master", "HEAD"])
_GEMINI_REGEX_LENGTH = 1000  # it skips a rule that compiles to over 2,000 instructions
_ASKS_PLAINLY = (
    "it asks only about a lone command that starts as an ask rule does; the hook denies others"
)


@dataclass(frozen=True)
class Target:
    slots: tuple[str, ...]
    compile: Callable[[Policy], tuple[Entries, list[str]]]  # with what it cannot express
    restart: str


def hook_command(client: str) -> str:
    """It succeeds quietly where agentgit is missing, too old or broken."""
    otherwise = "echo '{}'" if client == "cursor" else "cat >/dev/null"
    return f"git-agent permissions enforce {client} 2>/dev/null || {otherwise}"


def _needs_hook(policy: Policy) -> bool:
    return policy.level < FULL or bool(policy.own)


def _hooks(policy: Policy, client: str, tools: str, read_tool: str, timeout: int) -> list[Any]:
    if not _needs_hook(policy):
        return []
    if read_tool and any(rule.tool == "Read" for rule in policy.own):
        tools += f"|{read_tool}"
    hook = {"type": "command", "command": hook_command(client), "timeout": timeout}
    return [{"matcher": f"^({tools})$", "hooks": [hook]}]


def _claude(policy: Policy) -> tuple[Entries, list[str]]:
    rules: dict[str, list[str]] = {decision: [] for decision in DECISIONS}
    if policy.level == FULL:
        rules[ALLOW] += ["Bash", "Edit", "Write", "NotebookEdit", "Read", "WebFetch", "WebSearch"]
    elif policy.level >= LOCAL:
        rules[ALLOW].append("Edit(/**)")
    elif native.forbids_edits(policy):
        rules[DENY] += ["Edit", "Write", "NotebookEdit"]
    for rule in native.command_rules(policy):
        rules[rule.decision] += [f"Bash({glob})" for glob in native.globs(rule)]
    for tool in ("Edit", "Read"):
        for decision, globs in native.file_rules(policy, tool).items():
            rules[decision] += [f"{tool}({_anchored(glob, '/')})" for glob in globs]
    for tool, decision in native.mcp_rules(policy).items():
        rules[decision].append(f"mcp__{SERVER_NAME}__{tool}")
    entries: Entries = {f".claude/settings.json#permissions.{key}": rules[key] for key in rules}
    entries[".claude/settings.json#hooks.PreToolUse"] = _hooks(
        policy, "claude", "Bash|Edit|Write|NotebookEdit", "Read", _HOOK_SECONDS
    )
    return entries, []


def _anchored(glob: str, top: str) -> str:
    """A gitignore pattern, for a client that marks the top of the project with `top`."""
    anywhere = "/" not in glob.rstrip("/")
    return top + "**/" * anywhere + glob.lstrip("/") + "**" * glob.endswith("/")


def _codex(policy: Policy) -> tuple[Entries, list[str]]:
    lines, limits = [], []
    for rule in native.command_rules(policy):
        parts = [[choice for choice in part if "*" not in choice] for part in rule.pattern.parts]
        if rule.pattern.closed or not all(parts):
            if rule.level is None and rule.decision == ALLOW:
                limits.append(f"its rules have no wildcards, so it cannot express {rule.reason}")
        elif rule.decision != ALLOW or _needs_to_leave_the_sandbox(rule):
            lines.append(_prefix_rule(parts, rule))
            if rule.decision == DENY and rule.words == ["git", "push"] and rule.pattern.flags:
                for usual in (_USUAL_PUSH[:1], _USUAL_PUSH):
                    lines.append(_prefix_rule([*parts[:2], *usual, *parts[2:]], rule))
    if policy.level == FULL:
        limits.append("its sandbox and approval mode stay as you set them")
    else:
        limits.append("its rules see only how a command starts; the rest needs the hook trusted")
        limits.append("an allowed command runs outside its sandbox; builds and tests stay inside")
    limits += _limit_on_asking(policy)
    tools = f"Bash|apply_patch|mcp__{SERVER_NAME}__.*"
    return {
        f"{CODEX_RULES}#": lines,
        ".codex/hooks.json#hooks.PreToolUse": _hooks(policy, "codex", tools, "", _HOOK_SECONDS),
        CODEX_SANDBOX: ["read-only"] if native.forbids_edits(policy) else [],
    }, limits


def _limit_on_asking(policy: Policy) -> list[str]:
    return [_ASKS_PLAINLY] if any(rule.decision == ASK for rule in policy.own) else []


def _needs_to_leave_the_sandbox(rule: Native) -> bool:
    """An allow lifts Codex's sandbox, in which `.git` is read-only and there is no network."""
    runs_anything = rule.words[1:2] in (["rebase"], ["bisect"])
    writes_to_git = rule.level == LOCAL and rule.words[0] == "git" and not runs_anything
    return rule.level in (None, EXTERNAL) or (writes_to_git and not rule.pattern.flags)


def _prefix_rule(parts: list[list[str]], rule: Native) -> str:
    fields = {
        "pattern": [part[0] if len(part) == 1 else part for part in parts],
        "decision": {ALLOW: "allow", ASK: "prompt", DENY: "forbidden"}[rule.decision],
        "justification": rule.reason,
    }
    listed = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
    return f"prefix_rule({', '.join(listed)})"


def _gemini(policy: Policy) -> tuple[Entries, list[str]]:
    shell, edits = "run_shell_command", ["replace", "write_file"]
    rules = []
    for _, group in groupby(native.command_rules(policy), lambda rule: rule.pattern.source):
        same = list(group)
        regexes = [_regex(rule) for rule in same]
        joined = "|".join(regexes)
        rules += [
            _gemini_rule(same[0].decision, same[0].reason, toolName=shell, commandRegex=regex)
            for regex in ([joined] if len(joined) < _GEMINI_REGEX_LENGTH else regexes)
        ]
    if policy.level == FULL:
        rules.append(_gemini_rule(ALLOW, "", toolName="*"))
    elif policy.level > READ:
        rules.append(_gemini_rule(ALLOW, "", toolName=edits))
    elif native.forbids_edits(policy):
        rules.append(_gemini_rule(DENY, "it needs local-changes", toolName=edits))
    for tool, decision in native.mcp_rules(policy).items():
        reason = "it needs a wider profile"
        rules.append(_gemini_rule(decision, reason, toolName=f"mcp_{SERVER_NAME}_{tool}"))
    if policy.level < FULL:
        for why, names in native.guarded_files(policy).items():
            for name in names:
                path = re.escape(json.dumps(name)[1:-1]).replace(r"\*", '[^"]*')
                pattern = rf'\x00"file_path":"(?:|[^"]*/){path}"'
                reason = f"{why} is denied below full-access"
                rules.append(_gemini_rule(DENY, reason, toolName=edits, argsPattern=pattern))
    if policy.level > READ:  # or Gemini turns an allow into an ask for a command with `>`
        rules = [r | {"allowRedirection": True} if r["decision"] == "allow" else r for r in rules]
    limits = _limit_on_asking(policy)
    if any(rule.glob and rule.decision == ALLOW for rule in policy.own):
        limits.append("it cannot allow by path, so its own mode decides about those files")
    tools = "|".join([shell, *edits])
    return {
        f"{GEMINI_RULES}#rule": rules,
        # Gemini reads a project's policies only from here, and then drops the user's unless named.
        ".gemini/settings.json#policyPaths": ["~/.gemini/policies", GEMINI_RULES],
        ".gemini/settings.json#hooks.BeforeTool": _hooks(
            policy, "gemini", tools, "read_file", _HOOK_SECONDS * 1000
        ),
    }, limits


def _gemini_rule(decision: str, reason: str, **match: Any) -> dict[str, Any]:
    # The highest priority wins: the user's own policies beat our allow and ask, never our deny.
    if decision == DENY:
        return match | {"decision": "deny", "priority": 999, "denyMessage": f"agentgit: {reason}"}
    if decision == ASK:
        return match | {"decision": "ask_user", "priority": 1}
    return match | {"decision": "allow", "priority": 0, "modes": ["default", "autoEdit", "yolo"]}


def _regex(rule: Native) -> str:
    """RE2, over the command as a JSON string."""
    plain = r"""[^ "'\\;&|]"""
    # Gemini skips a rule with a repeated group, as unsafe.
    gap = " " if rule.decision == ALLOW else r"""(?: | [^"'\\;&|]* )"""
    regex = ""
    for part in rule.pattern.parts:
        spelled = (re.escape(json.dumps(choice, ensure_ascii=False)[1:-1]) for choice in part)
        choices = "|".join(spelled).replace(r"\*", f"{plain}*").replace(r"\-", "-")
        roams = part in rule.pattern.flags or part == ("+*",)
        regex += gap if roams else " " if regex else ""
        regex += f"(?:{choices})" if len(part) > 1 else choices
    return regex + ('"' if rule.pattern.closed else '[ "]')


def _cursor(policy: Policy) -> tuple[Entries, list[str]]:
    rules: dict[str, list[str]] = {decision: [] for decision in DECISIONS}
    rules[ALLOW].append("Read(**)")
    if policy.level == FULL:
        rules[ALLOW] += ["Shell(*)", "WebFetch(*)"]
    if policy.level > READ:
        rules[ALLOW].append("Write(**)")
    elif native.forbids_edits(policy):
        rules[DENY].append("Write(**)")
    for rule in native.command_rules(policy):
        for glob in native.globs(rule):
            program, _, rest = glob.partition(" ")
            forms = [rest] if rule.pattern.closed else [rest.removesuffix(" *"), rest]
            rules[rule.decision] += [
                f"Shell({program}:{form})" if form != "*" else f"Shell({program})" for form in forms
            ]
    for tool, name in (("Edit", "Write"), ("Read", "Read")):
        for decision, globs in native.file_rules(policy, tool).items():
            rules[decision] += [f"{name}({_anchored(glob, '')})" for glob in globs]
    for tool, decision in native.mcp_rules(policy).items():
        rules[decision].append(f"Mcp({SERVER_NAME}:{tool})")
    limits = ["its rules are written from its documentation, and have not been run"]
    if rules[ASK]:
        limits.append("it has no ask rules: the hook asks about commands, and denies such files")
    hook = {"command": hook_command("cursor"), "timeout": _HOOK_SECONDS}
    hooks = [hook] if _needs_hook(policy) else []
    file_hooks = [each | {"matcher": "Read|Write|Delete"} for each in hooks]
    return {
        ".cursor/cli.json#permissions.allow": rules[ALLOW],
        ".cursor/cli.json#permissions.deny": rules[DENY],
        ".cursor/hooks.json#hooks.beforeShellExecution": hooks,
        ".cursor/hooks.json#hooks.preToolUse": file_hooks,
    }, limits


def _slots(file: str, *keys: str) -> tuple[str, ...]:
    return tuple(f"{file}#{key}" for key in keys)


TARGETS = {
    "claude": Target(
        _slots(
            ".claude/settings.json",
            *(f"permissions.{key}" for key in DECISIONS),
            "hooks.PreToolUse",
        ),
        _claude,
        "restart a running session, so that it rereads its hooks",
    ),
    "codex": Target(
        (f"{CODEX_RULES}#", ".codex/hooks.json#hooks.PreToolUse", CODEX_SANDBOX),
        _codex,
        "restart a running session, and trust this folder and its hooks when it asks",
    ),
    "gemini": Target(
        (
            f"{GEMINI_RULES}#rule",
            *_slots(".gemini/settings.json", "policyPaths", "hooks.BeforeTool"),
        ),
        _gemini,
        "restart a running session, at the top of the project, and trust this folder when it asks",
    ),
    "cursor": Target(
        _slots(".cursor/cli.json", "permissions.allow", "permissions.deny")
        + _slots(".cursor/hooks.json", "hooks.beforeShellExecution", "hooks.preToolUse"),
        _cursor,
        "restart a running session",
    ),
}
