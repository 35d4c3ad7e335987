"""The list of MCP tools. Each calls what the command of its name does, and gives JSON Lines."""

from collections.abc import Callable
from typing import NamedTuple

from agentgit.mcp import schemas
from agentgit.mcp.code_tools import blame_tool, check_tool, why_tool
from agentgit.mcp.graph_tools import graph_edit_tool, graph_tool
from agentgit.mcp.interview_tool import interview_tool
from agentgit.mcp.recall_tools import brief_tool, search_tool, show_tool
from agentgit.mcp.task_tools import task_tool, tasks_tool
from agentgit.mcp.writing_tools import debrief_tool, journal_tool, review_tool, sync_tool
from agentgit.model.record import Json
from agentgit.service.caller import Caller


class Tool(NamedTuple):
    """One tool. `run` takes the caller, the arguments, and the tokens that its reply may use.

    Unless it `uses_network`, it must neither publish nor download a model.
    """

    description: str
    schema: Json
    run: Callable[[Caller, Json, int], str]
    writes: bool = False
    uses_network: bool = False


TOOLS = {
    "journal": Tool(
        "Record reasoning for whoever next works on this code: a decision, a dead end, a finding "
        "and so on. Give a dead end `at` before you remove its code.",
        schemas.JOURNAL,
        journal_tool,
        writes=True,
    ),
    "debrief": Tool(
        "Leave a handoff when a piece of work ends. It closes the session's run of records. "
        "With no arguments, it returns a draft from your journal, and questions about its gaps.",
        schemas.DEBRIEF,
        debrief_tool,
        writes=True,
    ),
    "search": Tool("Find, list or count records.", schemas.SEARCH, search_tool),
    "brief": Tool(
        "What to know before working on some files or a task: dead ends, standing decisions, "
        "open questions, risks and the last handoff.",
        schemas.BRIEF,
        brief_tool,
    ),
    "blame": Tool(
        "The records about a file, whether each still holds, and who wrote each run of lines.",
        schemas.BLAME,
        blame_tool,
    ),
    "why": Tool("One line's story: its commit, reasons and dead ends.", schemas.WHY, why_tool),
    "check": Tool(
        "The dead ends that a change repeats, and the decisions whose code it touches.",
        schemas.CHECK,
        check_tool,
    ),
    "review": Tool(
        "Confirm that records still hold for the changed code, or retire them.",
        schemas.REVIEW,
        review_tool,
        writes=True,
    ),
    "show": Tool("One record in full, and whether it still holds.", schemas.SHOW, show_tool),
    "sync": Tool(
        "Fetch the team's records from the remote, and publish this clone's.",
        schemas.SYNC,
        sync_tool,
        writes=True,
        uses_network=True,
    ),
    "tasks": Tool("List tasks, the unfinished first.", schemas.TASKS, tasks_tool),
    "task": Tool("Add, start, block or finish a task.", schemas.TASK, task_tool, writes=True),
    "graph": Tool(
        "Read the plan: one node with its edges, code and stale reasons, or else a list of nodes.",
        schemas.GRAPH,
        graph_tool,
    ),
    "graph_edit": Tool(
        "Add, edit and link the plan's nodes. All is stored, or nothing. A wrong type, status or "
        "edge is refused with the allowed ones.",
        schemas.GRAPH_EDIT,
        graph_edit_tool,
        writes=True,
    ),
    "interview": Tool(
        "Plan a feature with the person. It returns questions: ask them, then send the answers "
        "with the nodes and edges they imply. Nothing enters the graph until commit.",
        schemas.INTERVIEW,
        interview_tool,
        writes=True,
    ),
}
