"""agentgit's entries in one client's settings: its hooks, and its MCP server."""

import copy
from pathlib import Path
from typing import Any, NamedTuple

from agentgit.clients import catalog
from agentgit.clients.catalog import HOOK_COMMAND, SERVER_NAME, Client
from agentgit.clients.project_files import ProjectFiles
from agentgit.clients.settings_file import SettingsFile
from agentgit.errors import AgentGitError
from agentgit.model.record import Json

# A new clone fetches and indexes at the start, and a stop publishes.
_TIMEOUTS_S = {catalog.START: 120, catalog.STOP: 60}
_USUAL_TIMEOUT_S = 30
_WATCHED_TOOLS = {
    catalog.BEFORE: (catalog.EDIT, catalog.SHELL),
    catalog.AFTER: (catalog.READ, catalog.EDIT, catalog.SHELL),
    catalog.FAILED: (catalog.SHELL,),
}


class _OwnHook(NamedTuple):
    """One of agentgit's hooks in the settings. Where hooks have no groups, both are one object."""

    hook: Json
    group: Json  # it holds the matcher, which says for which tools the hook runs


def has_entries(files: ProjectFiles, client: Client) -> bool:
    """Tells whether the settings hold any of agentgit's entries."""
    if client.plugin:
        has_hook = HOOK_COMMAND in files.text(client.hooks_file).text
    else:
        events = _hooks_by_event(files.settings(client.hooks_file))
        has_hook = any(_own_hooks(groups) for groups in events.values())
    has_server = bool(files.settings(client.mcp_file).get(client.servers_key, SERVER_NAME))
    return has_hook or has_server


def add_entries(files: ProjectFiles, client: Client, optional: bool = True) -> None:
    """Adds what is missing. An entry that the user has adjusted stays.

    Without `optional`, what an earlier release wrote is left as it is.
    """
    if client.plugin:
        _add_plugin(files, client, optional)
    else:
        _add_hooks(files.settings(client.hooks_file), client, optional)
    servers = files.settings(client.mcp_file).at(client.servers_key)
    servers.setdefault(SERVER_NAME, copy.deepcopy(client.server_entry))


def remove_entries(files: ProjectFiles, client: Client) -> None:
    """Removes the entries, and the lists and mappings that this leaves empty."""
    if not client.plugin:
        _remove_hooks(files.settings(client.hooks_file), client)
    elif HOOK_COMMAND in files.text(client.hooks_file).text:
        files.text(client.hooks_file).text = ""
    settings = files.settings(client.mcp_file)
    if settings.get(client.servers_key, SERVER_NAME) is not None:
        del settings.values[client.servers_key][SERVER_NAME]
        settings.prune(client.servers_key)


def _add_plugin(files: ProjectFiles, client: Client, renew: bool) -> None:
    file = files.text(client.hooks_file)
    if file.text and HOOK_COMMAND not in file.text:
        raise AgentGitError(f"{file.name} is not agentgit's plugin; rename it")
    if renew or not file.text:
        file.text = Path(__file__).with_name(client.plugin).read_text()


def _add_hooks(settings: SettingsFile, client: Client, optional: bool) -> None:
    old_tools = {
        tool: action for tool, action in client.tools.items() if tool not in catalog.OPTIONAL_TOOLS
    }
    for event, moment in client.events.items():
        if event in catalog.OPTIONAL_EVENTS and not optional:
            continue
        groups = settings.at("hooks", event, kind=list)
        wanted = _hook_group(client, moment)
        earlier = _hook_group(client._replace(tools=old_tools), moment)
        matchers = [own.group.get("matcher") for own in _own_hooks(groups)]
        if matchers not in ([wanted.get("matcher")], [earlier.get("matcher")]):
            _remove_own_hooks(groups)  # it is missing, repeated, or runs for other tools
            groups.append(wanted)
        elif optional:
            _bring_up_to_date(groups, wanted, client)
    if client.has_hooks_version:
        update_hooks_version(settings)


def _bring_up_to_date(groups: list[Any], wanted: Json, client: Client) -> None:
    """Gives our one hook today's matcher and command. The user's other adjustments stay."""
    ((hook, group),) = _own_hooks(groups)
    if hook.get("command") == _quiet_command(client):
        hook["command"] = wanted.get("command", hook["command"])
    if group.get("matcher") == wanted.get("matcher"):
        return
    if len(group.get("hooks", [hook])) == 1:
        group["matcher"] = wanted["matcher"]
    else:  # the user's hooks in this group must not run for more tools
        _remove_own_hooks(groups)
        groups.append(wanted | {"hooks": [hook]})


def _remove_hooks(settings: SettingsFile, client: Client) -> None:
    for event, groups in list(_hooks_by_event(settings).items()):
        if _own_hooks(groups):
            _remove_own_hooks(groups)
            settings.prune("hooks", event)
    if client.has_hooks_version:
        update_hooks_version(settings)


def update_hooks_version(settings: SettingsFile) -> None:
    """Adds the version that a client requires beside its hooks, or removes it with the last one."""
    if not settings.changed:
        return
    if settings.get("hooks"):
        settings.values.setdefault("version", 1)
    elif settings.values == {"version": 1}:
        settings.values.clear()


def copilot_hook(command: str, seconds: int) -> Json:
    """Copilot denies a tool if its hook fails, as this command would in PowerShell."""
    return {"type": "command", "bash": command, "powershell": "exit 0", "timeoutSec": seconds}


def failing_if_silent(command: str) -> str:
    """Returns a command for Cursor's hook before a tool, which exits 1 unless it has a verdict.

    Cursor documents that the tool then runs. Success with no output is reported to block the tool,
    and `allow` might skip the person's approval.
    """
    return f"({command}) | grep permission"


def _quiet_command(client: Client) -> str:
    """Where agentgit is missing or broken, this takes the input, says nothing, and succeeds."""
    return f"{HOOK_COMMAND} {client.name} 2>/dev/null || cat >/dev/null"


def _hook_group(client: Client, moment: str) -> Json:
    """Returns the entry that runs agentgit at `moment`, in the client's form."""
    group: Json = {}
    if tools := _watched_tools(client, moment):
        group["matcher"] = f"^({'|'.join(tools)})$"
    command = _quiet_command(client)
    timeout = _TIMEOUTS_S.get(moment, _USUAL_TIMEOUT_S) * client.timeout_units_per_second
    if client.name == "copilot":
        return group | copilot_hook(command, timeout)
    if client.name == "cursor" and moment == catalog.BEFORE:
        command = failing_if_silent(command)
    hook: Json = {"command": command, "timeout": timeout}
    if not client.has_hook_groups:
        return group | hook
    hook = {"type": "command"} | hook
    if client.has_hook_names:
        hook = {"name": SERVER_NAME} | hook
    return group | {"hooks": [hook]}


def _watched_tools(client: Client, moment: str) -> list[str]:
    """Returns a pattern for each tool that the hook at `moment` is to run for."""
    actions = _WATCHED_TOOLS.get(moment, ())
    tools = [tool for tool, action in client.tools.items() if action in actions]
    if moment == catalog.BEFORE:
        tools.append(f"{client.mcp_prefix}.*")
    return tools


def _hooks_by_event(settings: SettingsFile) -> Json:
    events = settings.get("hooks")
    return events if isinstance(events, dict) else {}


def _own_hooks(groups: object) -> list[_OwnHook]:
    """Returns agentgit's hooks among those of one event, which may be in any shape."""
    found = []
    for group in _objects_in(groups):
        for hook in _objects_in(group.get("hooks", [group])):
            if HOOK_COMMAND in str(hook.get("command") or hook.get("bash")):
                found.append(_OwnHook(hook, group))
    return found


def _objects_in(value: object) -> list[Json]:
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def _remove_own_hooks(groups: list[Any]) -> None:
    for hook, group in _own_hooks(groups):
        if hook is not group:
            group["hooks"].remove(hook)
        if not group.get("hooks"):
            groups.remove(group)
