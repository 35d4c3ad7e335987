"""The text of `git agent -h`, which fits one screen, and of `git agent help --all`."""

import textwrap

from agentgit.cli.command_list import USAGE, public_commands

_WIDTH = 80
_NAME_WIDTH = 13

# The commands that get a line of their own. Every other one is named below them.
_GROUPS = {
    "Every day": {
        "brief": "Say what to know before starting work",
        "why": "Tell the story of a line",
        "blame": "Show who wrote each line, why, and whether that still holds",
        "search": "Find records by their words or meaning",
        "log": "List records, newest first",
        "show": "Show a record in full, or the records behind a commit",
        "journal": "Write down a decision, dead end, finding, risk or plan",
        "debrief": "Store a session's handoff, and close the session",
        "status": "Show the session, unpublished records, hooks and clients",
    },
    "Review": {
        "check": "List the reasons and dead ends that a change touches",
        "confirm": "Say that a reason still holds",
        "retire": "Say that a reason no longer applies",
        "digest": "Write or post the reasoning behind a pull request",
        "report": "Write a static site of the records beside the code",
    },
    "Plan": {
        "task": "Add, start, block, finish and list tasks",
        "graph": "Keep features, requirements and the links between them",
        "interview": "Turn an idea into a plan, by questions",
        "render": "Print a document built from the records",
        "tracker": "Sync tasks with Linear, GitHub or Gitea",
    },
    "Set up": {
        "init": "Set this clone up, and install the hooks",
        "connect": "Connect coding clients, so that their agents use records",
        "learn": "Learn dead ends, reasons and decisions from history",
        "sync": "Fetch records, then publish",
        "doctor": "Check the records, refs, hooks and clients",
        "uninit": "Undo init, and keep the records",
    },
}


def overview() -> str:
    """Return the common commands in groups, and the names of the rest."""
    others = public_commands()
    lines = [f"usage: {USAGE}"]
    for title, commands in _GROUPS.items():
        lines += ["", title]
        for name, summary in commands.items():
            if others.pop(name, None):
                lines += _entry(name, summary)
    lines += ["", *textwrap.wrap(f"Also: {', '.join(others)}", _WIDTH, subsequent_indent=" " * 6)]
    lines.append("See `git agent COMMAND -h`, or `git agent help --all` for every command.")
    return "\n".join([*lines, ""])


def all_commands() -> str:
    """Return every command with its summary, by name."""
    lines = [f"usage: {USAGE}", ""]
    for name, summary in public_commands().items():
        lines += _entry(name, summary)
    lines += ["", "See `git agent COMMAND -h`, or `git agent --help` for the man page."]
    return "\n".join([*lines, ""])


def _entry(name: str, summary: str) -> list[str]:
    label = f"  {name}  ".ljust(_NAME_WIDTH + 2)
    return textwrap.wrap(summary, _WIDTH, initial_indent=label, subsequent_indent=" " * len(label))
