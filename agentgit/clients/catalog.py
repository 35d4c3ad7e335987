"""The coding clients: where each keeps its settings, and what it calls its events and tools."""

from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.record import Json

# The moments in a session at which a client runs a hook.
START = "start"
SUBAGENT = "subagent"  # one starts
PROMPT = "prompt"
MODEL_CALL = "model call"
COMPACT = "compact"
BEFORE = "before"  # a tool runs
AFTER = "after"
FAILED = "failed"  # in place of AFTER
STOP = "stop"

# What a tool does.
READ = "read"
EDIT = "edit"
SHELL = "shell"

HOOK_COMMAND = "git-agent client-hook"
SERVER_NAME = "agentgit"
_SERVER: Json = {"command": "git", "args": ["agent", "mcp"]}


class Client(NamedTuple):
    """All that differs between clients, except their payloads, which `agents/` reads."""

    name: str
    title: str
    runtime: str  # as records name it
    programs: tuple[str, ...]
    hooks_file: str
    mcp_file: str
    events: dict[str, str]  # the moment that each of its events stands for
    tools: dict[str, str]  # what each of its tools does
    mcp_prefix: str  # what it puts before the names of agentgit's MCP tools
    approval: str  # what the person must do after `connect`
    note: str = ""  # a limit that the person should know of
    other_files: tuple[str, ...] = ()  # that show it is in use, besides `.NAME` and `NAME.md`

    # The form of its settings.
    servers_key: str = "mcpServers"
    server_entry: Json = _SERVER
    timeout_units_per_second: int = 1
    has_hook_groups: bool = True  # whether hooks are listed under a matcher, or each holds its own
    has_hook_names: bool = False
    has_hooks_version: bool = False
    plugin: str = ""  # where it has no command hooks: our file that `hooks_file` is a copy of


_COMMON_EVENTS = {
    "SessionStart": START,
    "SubagentStart": SUBAGENT,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    "Stop": STOP,
}
# Settings that an earlier release wrote lack these, and work without them.
OPTIONAL_EVENTS = ("UserPromptSubmit", "SubagentStart")
OPTIONAL_TOOLS = ("Monitor", "PowerShell", "StrReplace", "ApplyPatch")

CLIENTS = {
    "claude": Client(
        name="claude",
        title="Claude Code",
        runtime="claude-code",
        programs=("claude",),
        hooks_file=".claude/settings.json",
        mcp_file=".mcp.json",
        events=_COMMON_EVENTS | {"PostToolUseFailure": FAILED},
        tools={
            "Read": READ,
            "Bash": SHELL,
            "Edit": EDIT,
            "MultiEdit": EDIT,
            "Write": EDIT,
            "NotebookEdit": EDIT,
            "Monitor": SHELL,
            "PowerShell": SHELL,
        },
        mcp_prefix=f"mcp__{SERVER_NAME}__",
        approval="start it again, and approve the agentgit MCP server when it asks",
    ),
    "codex": Client(
        name="codex",
        title="Codex",
        runtime="codex-cli",
        programs=("codex",),
        hooks_file=".codex/hooks.json",
        mcp_file=".codex/config.toml",
        events=_COMMON_EVENTS,
        tools={"apply_patch": EDIT, "Bash": SHELL},
        mcp_prefix=f"mcp__{SERVER_NAME}__",
        approval="start it again, trust this folder, and trust the agentgit hooks in /hooks",
        servers_key="mcp_servers",
        # It starts a server with almost no environment, but for the variables named.
        server_entry={
            **_SERVER,
            "env_vars": [
                "AGENTGIT_AGENT",
                "AGENTGIT_SESSION",
                "AGENTGIT_READ_ONLY",
                "SSH_AUTH_SOCK",
            ],
        },
    ),
    "gemini": Client(
        name="gemini",
        title="Gemini CLI",
        runtime="gemini-cli",
        programs=("gemini",),
        hooks_file=".gemini/settings.json",
        mcp_file=".gemini/settings.json",
        # Its PreCompress comes before every model call, compacted or not. BeforeModel shows which.
        events={
            "SessionStart": START,
            "BeforeAgent": PROMPT,
            "BeforeModel": MODEL_CALL,
            "BeforeTool": BEFORE,
            "AfterTool": AFTER,
            "AfterAgent": STOP,
        },
        tools={"read_file": READ, "replace": EDIT, "write_file": EDIT, "run_shell_command": SHELL},
        mcp_prefix=f"mcp_{SERVER_NAME}_",
        approval="start it again, and trust this folder",
        note="Gemini CLI turns git hooks off in its shell, so the guard and publishing do not run "
        "on its own git commands; its records are published when it stops",
        timeout_units_per_second=1000,
        has_hook_names=True,
    ),
    "cursor": Client(
        name="cursor",
        title="Cursor",
        runtime="cursor",
        programs=("cursor", "cursor-agent"),
        hooks_file=".cursor/hooks.json",
        mcp_file=".cursor/mcp.json",
        events={
            "sessionStart": START,
            "preCompact": COMPACT,
            "preToolUse": BEFORE,
            "postToolUse": AFTER,
            "postToolUseFailure": FAILED,
            "stop": STOP,
        },
        tools={
            "Read": READ,
            "Write": EDIT,
            "Delete": EDIT,
            "Shell": SHELL,
            "StrReplace": EDIT,
            "ApplyPatch": EDIT,
        },
        mcp_prefix="MCP:",
        approval="trust this workspace, and enable the agentgit MCP server in its settings",
        note="Cursor support is written from its documentation and has not been run against it",
        # It does not start a server in the project's folder.
        server_entry={"command": "git", "args": ["-C", "${workspaceFolder}", "agent", "mcp"]},
        has_hook_groups=False,
        has_hooks_version=True,
    ),
    "opencode": Client(
        name="opencode",
        title="OpenCode",
        runtime="opencode",
        programs=("opencode",),
        hooks_file=".opencode/plugins/agentgit.js",
        mcp_file="opencode.json",
        events={
            "session.created": START,
            "subagent.created": SUBAGENT,  # the plugin's name for a session that has a parent
            "chat.message": PROMPT,
            "session.compacted": COMPACT,
            "tool.execute.before": BEFORE,
            "tool.execute.after": AFTER,
            "session.idle": STOP,
        },
        tools={"read": READ, "edit": EDIT, "write": EDIT, "apply_patch": EDIT, "bash": SHELL},
        mcp_prefix=f"{SERVER_NAME}_",
        approval="start it again",
        other_files=("opencode.json", "opencode.jsonc"),
        servers_key="mcp",
        server_entry={"type": "local", "command": [_SERVER["command"], *_SERVER["args"]]},
        plugin="opencode_plugin.js",
    ),
    "copilot": Client(
        name="copilot",
        title="GitHub Copilot CLI",
        runtime="copilot-cli",
        programs=("copilot",),
        hooks_file=".github/hooks/agentgit.json",
        mcp_file=".github/mcp.json",
        # Only under Claude Code's names do its payloads say which event they are.
        events={
            "SessionStart": START,
            "subagentStart": SUBAGENT,
            "userPromptTransformed": PROMPT,  # it drops the reply to `userPromptSubmitted`
            "PreCompact": COMPACT,
            "PreToolUse": BEFORE,
            "PostToolUse": AFTER,
            "PostToolUseFailure": FAILED,
            "Stop": STOP,
        },
        tools={"Read": READ, "Edit": EDIT, "Write": EDIT, "Bash": SHELL},
        mcp_prefix=f"{SERVER_NAME}-",
        approval="start it again, and trust this folder",
        other_files=(".github/copilot", ".github/hooks/agentgit.json"),
        has_hook_groups=False,
        has_hooks_version=True,
    ),
}


def client_name(typed: str) -> str:
    """Returns a client's name in this catalog, from any name that it goes by."""
    for name, client in CLIENTS.items():
        if typed.strip().lower() in (name, client.runtime, client.title.lower(), *client.programs):
            return name
    raise AgentGitError(f"{typed!r} is not a client; use one of {', '.join(CLIENTS)}")
