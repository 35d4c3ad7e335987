"""What a hook has to tell."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from agentgit.model.record import Json
    from agentgit.workspace.workspace import Workspace

FIXED, WARN, ERROR = "FIXED", "WARN", "ERROR"
_MOST_NAMED = 8


class Finding:
    """`mend` holds the commands that put it right, each as its arguments."""

    def __init__(
        self,
        level: str,
        name: str,
        message: str,
        mend: Sequence[Sequence[str]] = (),
        note: str = "",
    ) -> None:
        self.level, self.name, self.message = level, name, message
        self.mend, self.note = mend, note
        self.output = ""  # what a failed command printed

    @property
    def commands(self) -> list[str]:
        import shlex

        return [shlex.join(command) for command in self.mend]

    def as_json(self) -> Json:
        about = {"level": self.level.lower(), "name": self.name, "message": self.message}
        return about | {"output": self.output, "note": self.note, "mend": self.commands}


def blocks(findings: Iterable[Finding]) -> bool:
    return any(finding.level == ERROR for finding in findings)


def listed(paths: Sequence[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def is_skipped(workspace: Workspace, name: str, findings: list[Finding]) -> bool:
    """Whether AGENTGIT_SKIP names it. If so, that joins the findings."""
    named = workspace.repo.env.get("AGENTGIT_SKIP", "").lower().split(",")
    if skipped := name.lower() in map(str.strip, named):
        findings.append(Finding(WARN, name, "skipped, as AGENTGIT_SKIP asks"))
    return skipped
