"""Lists and loads the commands.

A command is a module in `agentgit.cli.commands`. Its docstring is its help, and it defines
`configure(parser)` and `run(call)`. It may set:

- `WRITES = True`, to get `--dry-run` (every command gets `--json`)
- `TAKES_PATHS = True`, to get whatever follows `--` as `call.paths`
- `COMPLETIONS = {dest: words}`, for the shell to offer where an argument has no `choices`
- `HIDDEN = True`, to stay out of the help and the man page

`git agent -h` names it by itself. `agentgit.cli.help_page` says which get a line of their own.
"""

import os
from importlib import import_module
from types import ModuleType

from agentgit.errors import AgentGitError

USAGE = "git agent [-C DIR] COMMAND [ARGS]"
_FOLDER = os.path.join(os.path.dirname(__file__), "commands")


def command_names() -> list[str]:
    """Return the name of every command, hidden ones included."""
    files = (name for name in os.listdir(_FOLDER) if name.endswith(".py") and name[0] != "_")
    return sorted(name.removesuffix(".py").replace("_", "-") for name in files)


def load_command(name: str) -> ModuleType:
    """Import a command's module, or refuse a name that is no command."""
    if name in command_names():
        return import_module(f"agentgit.cli.commands.{_module_name(name)}")
    # Imported late: only a mistyped command needs it.
    from difflib import get_close_matches

    near = get_close_matches(name, public_commands(), n=1)
    remedy = f"did you mean {near[0]!r}?" if near else "see `git agent -h`"
    raise AgentGitError(f"{name!r} is not a command; {remedy}")


def public_commands() -> dict[str, str]:
    """Return each command that is not hidden, with the first line of its docstring.

    It reads their source, since importing them all would load every library that agentgit uses.
    """
    summaries = {}
    for name in command_names():
        with open(os.path.join(_FOLDER, f"{_module_name(name)}.py"), encoding="utf-8") as file:
            lines = file.read().splitlines()
        if not any(line.startswith("HIDDEN = ") for line in lines):
            summaries[name] = lines[0].strip('"').rstrip(".")
    return summaries


def _module_name(command: str) -> str:
    return command.replace("-", "_")
