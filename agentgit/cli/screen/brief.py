"""The brief for a person: the records that an agent is given, without the quoting."""

import textwrap

from agentgit.cli.node_line import node_line
from agentgit.cli.screen.canvas import Hanging, Parts, draw, prose, section, text
from agentgit.cli.screen.cards import INDENT, debrief_excerpt, headline, labelled_fields, spaced
from agentgit.service.brief import Brief, brief_reasoning, severity_of
from agentgit.service.caller import Caller
from agentgit.service.statuses import Status

_LONGEST_REASON = 280
_LONGEST_TASK_DETAIL = 2000


def draw_brief(caller: Caller, brief: Brief) -> None:
    draw(caller, _parts(brief))


def _parts(brief: Brief) -> Parts:
    parts: Parts = []
    if task := brief.task:
        notes = [(task.status.replace("_", " "), "cyan")]
        if task.waiting_on:
            notes.append((f"waits on {len(task.waiting_on)} more", "red"))
        if task.clash:
            notes.append((task.clash_text(), "red"))
        detail = prose(task.record.detail[:_LONGEST_TASK_DETAIL], INDENT)
        parts += section("Task", headline(task.record, notes) + detail)
    plan: Parts = [Hanging(f"  {lead_in} ", text(*node_line(node))) for lead_in, node in brief.plan]
    parts += section("Plan", plan)
    for title, statuses in brief.sections.items():
        parts += section(title.removesuffix(":"), spaced([_card(each) for each in statuses]))
    if handoff := brief.handoff:
        card = headline(handoff.debrief, [(label, "red") for label in handoff.status.labels()])
        card += [text((f"    {outranked}", "red")) for outranked in handoff.heading[1:]]
        parts += section("Last handoff", card + debrief_excerpt(handoff.debrief))
    if not parts:
        return [text(brief.text)]
    if brief.caveat:
        parts += [text(), text((f"Partial: {brief.caveat}", "yellow"))]
    if brief.left_out:
        advice = f"Up to {brief.left_out} more: name a file, raise --budget, or `git agent search`"
        parts += [text(), text((advice, "dim"))]
    return parts[1:]


def _card(status: Status) -> Parts:
    record = status.record
    notes = [(note, "red") for note in (severity_of(record), *status.labels()) if note]
    reasons = {
        name: textwrap.shorten(value[: 2 * _LONGEST_REASON], _LONGEST_REASON, placeholder=" ...")
        for name, value in brief_reasoning(record).items()
    }
    return headline(record, notes) + labelled_fields(reasons)
