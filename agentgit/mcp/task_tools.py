"""The MCP tools that list tasks, and add or move one."""

from agentgit.errors import AgentGitError
from agentgit.mcp.replies import json_line, listing, task_row
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.tasks import add_task, list_tasks, move_task

_NEEDED_BY_ACTION = {
    "add": ["title"],
    "start": ["task"],
    "block": ["task", "note"],
    "done": ["task"],
}


def tasks_tool(caller: Caller, arguments: Json, budget: int) -> str:
    tasks = list_tasks(caller, arguments.get("ready", False))
    rows = [task_row(task) for task in sorted(tasks, key=lambda task: task.is_over)]
    return listing(rows, budget, "give ready, or raise budget")


def task_tool(caller: Caller, arguments: Json, _budget: int) -> str:
    action = arguments["action"]
    if missing := [name for name in _NEEDED_BY_ACTION[action] if not arguments.get(name)]:
        raise AgentGitError(f"{action} needs {' and '.join(missing)}; add that")
    note = arguments.get("note", "")
    if action == "add":
        depends_on = arguments.get("depends_on", ())
        task = add_task(caller, arguments["title"], depends_on, arguments.get("ticket", ""), note)
    else:
        force = arguments.get("force", False)
        task = move_task(caller, arguments["task"], action, note, force).task
    return json_line(task_row(task))
