"""Who is calling the service, and from where. Every service function takes a `Caller` first."""

from collections.abc import Callable
from typing import NamedTuple

from agentgit.authorship.pending_commits import finish_noted_commits
from agentgit.git.output_settings import colour_mode
from agentgit.git.repo import Discovery
from agentgit.system.terminal import ColourMode
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

__all__ = ["Caller", "Progress", "WriterName"]

Progress = Callable[[int, int, str], None]  # how many are done, of how many, and of what


class WriterName(NamedTuple):
    """The agent and session to write as, in place of those that the environment names."""

    agent: str
    runtime: str
    session: str
    model: str = ""


class Caller:
    """It may live as long as its front end does, since each call opens the repository anew.

    With no `folder`, the repository is the one that git would use in the current folder.
    """

    def __init__(
        self,
        folder: str | None = None,
        writer: WriterName | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.folder = folder
        self.writer = writer
        self.progress = progress
        self.warnings: list[str] = []  # what the user should hear, though the work went on
        self.colour: ColourMode | None = None  # git's setting, as the last call found it
        self.unsaved: dict[str, bytes] = {}  # by file name: text to read in place of the disk's
        self._discovery: Discovery | None = None

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def prepare(self) -> None:
        """Let git look for the repository now, while the front end is still starting up."""
        self._discovery = Discovery(self.folder)

    def close(self) -> None:
        """Stop what `prepare` started, if no call came to use it."""
        if self._discovery:
            self._discovery.stop()
            self._discovery = None

    def open_workspace(self) -> Workspace:
        """For the service alone: the repository, with its settings and holds read anew.

        The records of agents' latest commits are written first, so that no call can miss them.
        """
        workspace = self.open_for_hook()
        finish_noted_commits(workspace)
        return workspace

    def open_for_hook(self) -> Workspace:
        """As `open_workspace`, but those records wait on: a commit or an edit has no time."""
        discovery, self._discovery = self._discovery, None
        workspace = Workspace(discovery or self.folder)
        workspace.warnings = self.warnings
        for file, content in self.unsaved.items():
            workspace.unsaved[workspace.repo.relative(file)] = content
        self.colour = colour_mode(workspace.repo)
        if self.writer:
            workspace.writer = Writer(workspace.writer.author, *self.writer)
        return workspace
