"""A finding: one thing that is wrong with a clone, and its remedy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentgit.model.record import Json

ERROR = "error"  # it needs action here
WARNING = "warning"  # it is something to know, or for someone else to mend
_MOST_NAMED = 3


class Finding(NamedTuple):
    """A check gives the first four fields, and `examine` adds the rest."""

    severity: str
    problem: str
    remedy: str = "run `git agent doctor --fix`"
    fix: Callable[[], object] | None = None  # what `--fix` does about it
    check: str = ""
    fixed: bool = False

    @property
    def is_fixable(self) -> bool:
        return self.fix is not None

    @property
    def is_remaining_error(self) -> bool:
        return self.severity == ERROR and not self.fixed

    def as_json(self) -> Json:
        return {
            "severity": self.severity,
            "problem": self.problem,
            "remedy": self.remedy,
            "check": self.check,
            "fixed": self.fixed,
            "fixable": self.is_fixable,
        }


def finding_from_error(message: str) -> Finding:
    """Splits an error's message, which reads "cause; remedy", into a finding."""
    problem, _, remedy = message.rpartition("; ")
    if not problem:
        return Finding(ERROR, message, "mend that")
    return Finding(ERROR, problem, remedy)


def first_few(names: Sequence[str]) -> str:
    """Returns a list such as "a, b, c and 2 more"."""
    named = ", ".join(names[:_MOST_NAMED])
    if len(names) > _MOST_NAMED:
        return f"{named} and {len(names) - _MOST_NAMED} more"
    return named
