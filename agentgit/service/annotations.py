"""What a change does to earlier reasons, each on the line where a reviewer should see it."""

from typing import NamedTuple

from agentgit.blame.touched_reasons import ChangedLine, Touched, on_changed_lines, touched
from agentgit.lessons.find_repeats import repeats_in_change
from agentgit.lessons.repeat import Repeat
from agentgit.lessons.switch import warns_of_repeats
from agentgit.lessons.warning_text import quoted, warning
from agentgit.model.ids import RecordId, RepoPath
from agentgit.model.kinds import REASON_KINDS
from agentgit.service.caller import Caller
from agentgit.service.check import ends_of_change, learn_first
from agentgit.service.exportable_index import open_outgoing_index
from agentgit.status.view import RevisionView
from agentgit.tracking.placement import STALE

__all__ = ["RULES", "Annotation", "Rule", "annotations"]

_MAX_SUMMARY = 200
_MAX_RATIONALE = 400


class Rule(NamedTuple):
    id: str
    title: str
    meaning: str
    is_warning: bool = True


_STALE = Rule(
    "stale-reason",
    "A recorded reason goes stale",
    "The change alters code that a decision or an assumption explains.",
)
_UNMEASURED = Rule(
    "touched-reason",
    "A recorded reason may go stale",
    "The change touches code that a decision or an assumption explains, with an unknown effect.",
    is_warning=False,
)
_REPEAT = Rule(
    "repeated-dead-end",
    "A dead end is repeated",
    "The change brings back code that was tried before, and failed.",
)
RULES = (_STALE, _UNMEASURED, _REPEAT)


class Annotation(NamedTuple):
    rule: Rule
    record: RecordId
    path: RepoPath
    first: int  # line, counted from 1
    last: int
    message: str  # a few lines, in which the record's own words are quoted


def annotations(
    caller: Caller,
    commits: str | None = None,
    staged: bool = False,
    only_dead_ends: bool = False,
    with_held: bool = False,
) -> list[Annotation]:
    """The repeated dead ends and the touched reasons of a change, as `check_change` takes it.

    They are made to be uploaded, so held records are left out, unless `with_held`.
    """
    learn_first(caller)
    index = open_outgoing_index(caller, with_held)
    old, new = ends_of_change(index, commits, staged)
    found: list[Annotation] = []
    if only_dead_ends or warns_of_repeats(index.workspace):
        found += map(_of_repeat, repeats_in_change(index, old, new))
    if not only_dead_ends and (reasons := touched(index, old, new)):
        with RevisionView(index, new) as view:
            found += _of_reasons(reasons, on_changed_lines(view, old, REASON_KINDS))
    return found


def _of_repeat(repeat: Repeat) -> Annotation:
    message = warning(repeat.record, go_on="")
    return Annotation(_REPEAT, repeat.record.id, repeat.path, repeat.line, repeat.line, message)


def _of_reasons(reasons: list[Touched], changed: dict[RecordId, ChangedLine]) -> list[Annotation]:
    """One that has no code of its own stands beside the reason that it depends on."""
    found: dict[RecordId | None, Annotation] = {}
    for reason in reasons:
        record, freshness = reason.record, reason.freshness
        path = reason.path
        where_it_was = changed[record.id].number if record.id in changed else 1
        lines = dict(freshness.places).get(path) or (where_it_was,)
        if not path:
            cause = found.get(freshness.root_cause) or next(iter(found.values()))
            path, lines = cause.path, (cause.first, cause.last)
        rule = _STALE if freshness.state == STALE else _UNMEASURED
        found[record.id] = Annotation(rule, record.id, path, lines[0], lines[-1], _message(reason))
    return list(found.values())


def _message(reason: Touched) -> str:
    record, freshness = reason.record, reason.freshness
    name = record.short_id
    lines = [f"{record.kind.capitalize()} {name}: {quoted(record.summary, _MAX_SUMMARY)}"]
    if rationale := record.field_text("rationale").strip():
        lines.append(f"  Because: {quoted(rationale, _MAX_RATIONALE)}")
    lines.append(f"  Now {freshness.state}: {freshness.reason or 'its code changed'}")
    lines.append(f"  If it still holds: git agent confirm {name}. If not: git agent retire {name}")
    return "\n".join(lines)
