"""Optional extras, and what to tell someone who lacks one."""

from importlib.util import find_spec

from agentgit.errors import AgentGitError


def how_to_install(extra: str) -> str:
    """By bare name, pip would install whatever a registry has under that name."""
    command = f"pip install 'PATH[{extra}]'"
    return f"install agentgit[{extra}] from its source, as in `{command}`, never by bare name"


def require_extra(extra: str, module: str, needed_by: str) -> None:
    if not find_spec(module):
        raise AgentGitError(f"{needed_by} needs {module}; {how_to_install(extra)}")
