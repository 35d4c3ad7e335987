"""One thing that is wrong, and its remedy."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentgit.model.record import Json

ERROR, WARNING = "error", "warning"
FIX = "run `git agent doctor --fix`"
_MOST_NAMED = 3


@dataclass
class Finding:
    """An error needs action here. A warning is something to know, or for someone else to mend."""

    severity: str
    problem: str
    remedy: str = FIX
    mend: Callable[[], object] | None = None
    check: str = ""
    fixed: bool = False

    @classmethod
    def from_error(cls, message: str) -> Finding:
        problem, _, remedy = message.rpartition("; ")
        return cls(ERROR, problem, remedy) if problem else cls(ERROR, message, "mend that")

    def as_json(self) -> Json:
        told = {name: value for name, value in vars(self).items() if name != "mend"}
        return told | {"fixable": self.mend is not None}


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
