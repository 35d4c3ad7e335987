"""Opens a file in the editor that git would use."""

from agentgit.errors import AgentGitError
from agentgit.git.repo import Repo
from agentgit.system.interactive import run_interactively


def edit_file(repo: Repo, path: str) -> None:
    """Return once the editor has ended."""
    editor = repo.git("var", "GIT_EDITOR", check=False).text
    if not editor:
        raise AgentGitError("git has no editor here; set core.editor, or give the values as flags")
    if run_interactively(["sh", "-c", f'{editor} "$@"', editor, path]):
        raise AgentGitError(f"the editor {editor!r} failed, so nothing changed; check core.editor")
