"""The coding clients: where each keeps its settings, and what it calls its events and tools."""

from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.record import Json

# The moments in a session at which a client runs a hook.
START = "start"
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

    # The form of its settings.
    servers_key: str = "mcpServers"
    server_entry: Json = _SERVER
    timeout_units_per_second: int = 1
    has_hook_groups: bool = True  # whether hooks are listed under a matcher, or each holds its own
    has_hook_names: bool = False
    has_hooks_version: bool = False


_COMMON_EVENTS = {
    "SessionStart": START,
    "UserPromptSubmit": PROMPT,
    "PreToolUse": BEFORE,
    "PostToolUse": AFTER,
    "Stop": STOP,
}
# Settings that an earlier release wrote lack these, and work without them.
OPTIONAL_EVENTS = ("UserPromptSubmit",)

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
        tools={"Read": READ, "Write": EDIT, "Delete": EDIT, "Shell": SHELL},
        mcp_prefix="MCP:",
        approval="trust this workspace, and enable the agentgit MCP server in its settings",
        note="Cursor support is written from its documentation and has not been run against it",
        # It does not start a server in the project's folder.
        server_entry={"command": "git", "args": ["-C", "${workspaceFolder}", "agent", "mcp"]},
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
