"""Findings: what a check fixed, warns of or refuses, and how the user can mend it."""

import shlex
from collections.abc import Iterable, Sequence
from typing import Final, Literal, NamedTuple

from agentgit.model.record import Json
from agentgit.workspace.workspace import Workspace

Level = Literal["FIXED", "WARN", "ERROR"]
FIXED: Final = "FIXED"
WARN: Final = "WARN"
ERROR: Final = "ERROR"
_MAX_PATHS_NAMED = 8


class Finding(NamedTuple):
    """One thing that a hook has to tell. An `ERROR` stops the commit."""

    level: Level
    name: str  # of the check or the rule
    message: str
    mend: Sequence[Sequence[str]] = ()  # commands for the user to run, each as its arguments
    note: str = ""
    output: str = ""  # what a failed command printed

    @property
    def commands(self) -> list[str]:
        """The commands in `mend`, quoted for a shell."""
        return [shlex.join(command) for command in self.mend]

    def as_json(self) -> Json:
        return {
            "level": self.level.lower(),
            "name": self.name,
            "message": self.message,
            "output": self.output,
            "note": self.note,
            "mend": self.commands,
        }


def suggest_git(*arguments: str) -> tuple[str, ...]:
    """Return a git command to show in a finding. agentgit does not run it."""
    return ("git", *arguments)


def blocks(findings: Iterable[Finding]) -> bool:
    """Whether any of the findings stops the commit."""
    return any(finding.level == ERROR for finding in findings)


def name_paths(paths: Sequence[str]) -> str:
    """Return the first few paths for a message, with a count of the rest."""
    named = ", ".join(paths[:_MAX_PATHS_NAMED])
    if len(paths) > _MAX_PATHS_NAMED:
        return f"{named} and {len(paths) - _MAX_PATHS_NAMED} more"
    return named


def skip_if_asked(workspace: Workspace, name: str, findings: list[Finding]) -> bool:
    """Return whether AGENTGIT_SKIP names a check. If it does, add a finding that says so."""
    skipped = workspace.repo.env.get("AGENTGIT_SKIP", "").lower().split(",")
    if name.lower() not in map(str.strip, skipped):
        return False
    findings.append(Finding(WARN, name, "skipped, as AGENTGIT_SKIP asks"))
    return True
