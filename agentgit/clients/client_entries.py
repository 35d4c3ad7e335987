"""agentgit's entries in one client's settings: its hooks, and its MCP server."""

import copy
from typing import Any, NamedTuple

from agentgit.clients import catalog
from agentgit.clients.catalog import SERVER_NAME, Client
from agentgit.clients.project_files import ProjectFiles
from agentgit.clients.settings_file import SettingsFile
from agentgit.model.record import Json

_COMMAND = "git-agent client-hook"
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
    events = _hooks_by_event(files.settings(client.hooks_file))
    has_hook = any(_own_hooks(groups) for groups in events.values())
    has_server = bool(files.settings(client.mcp_file).get(client.servers_key, SERVER_NAME))
    return has_hook or has_server


def add_entries(files: ProjectFiles, client: Client, optional: bool = True) -> None:
    """Adds what is missing. An entry that the user has adjusted stays."""
    settings = files.settings(client.hooks_file)
    for event, moment in client.events.items():
        if event in catalog.OPTIONAL_EVENTS and not optional:
            continue
        groups = settings.at("hooks", event, kind=list)
        wanted = _hook_group(client, moment)
        matchers = [own.group.get("matcher") for own in _own_hooks(groups)]
        if matchers != [wanted.get("matcher")]:  # it is missing, repeated, or runs for other tools
            _remove_own_hooks(groups)
            groups.append(wanted)
    if client.has_hooks_version:
        update_hooks_version(settings)
    servers = files.settings(client.mcp_file).at(client.servers_key)
    servers.setdefault(SERVER_NAME, copy.deepcopy(client.server_entry))


def remove_entries(files: ProjectFiles, client: Client) -> None:
    """Removes the entries, and the lists and mappings that this leaves empty."""
    settings = files.settings(client.hooks_file)
    for event, groups in list(_hooks_by_event(settings).items()):
        if _own_hooks(groups):
            _remove_own_hooks(groups)
            settings.prune("hooks", event)
    if client.has_hooks_version:
        update_hooks_version(settings)
    settings = files.settings(client.mcp_file)
    if settings.get(client.servers_key, SERVER_NAME) is not None:
        del settings.values[client.servers_key][SERVER_NAME]
        settings.prune(client.servers_key)


def update_hooks_version(settings: SettingsFile) -> None:
    """Adds the version that Cursor requires beside its hooks, or removes it with the last one."""
    if not settings.changed:
        return
    if settings.get("hooks"):
        settings.values.setdefault("version", 1)
    elif settings.values == {"version": 1}:
        settings.values.clear()


def _hook_group(client: Client, moment: str) -> Json:
    """Returns the entry that runs agentgit at `moment`, in the client's form."""
    group: Json = {}
    if tools := _watched_tools(client, moment):
        group["matcher"] = f"^({'|'.join(tools)})$"
    hook: Json = {
        # Where agentgit is missing or broken, this takes the input, says nothing, and succeeds.
        "command": f"{_COMMAND} {client.name} 2>/dev/null || cat >/dev/null",
        "timeout": _TIMEOUTS_S.get(moment, _USUAL_TIMEOUT_S) * client.timeout_units_per_second,
    }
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
            if _COMMAND in str(hook.get("command")):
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
