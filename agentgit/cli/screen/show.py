"""A record in full, with its thread."""

from agentgit.cli.details_wording import doubts_about, standing_facts
from agentgit.cli.record_line import kind_style
from agentgit.cli.record_view import header_facts, state_piece
from agentgit.cli.screen.canvas import Hanging, Parts, draw, facts, prose, section, text
from agentgit.cli.screen.cards import headline, reasoning, spaced
from agentgit.model.ids import short_id
from agentgit.model.record import DebriefRecord
from agentgit.service.caller import Caller
from agentgit.service.show import RecordDetails


def draw_details(caller: Caller, found: list[RecordDetails]) -> None:
    draw(caller, _parts(found))


def _parts(found: list[RecordDetails]) -> Parts:
    return spaced([_one_record(details) for details in found])


def _one_record(details: RecordDetails) -> Parts:
    record, freshness = details.record, details.status.freshness
    kind = (record.kind.replace("_", " "), kind_style(record.kind))
    parts: Parts = [text(kind, " ", (record.id, "yellow"))]
    header = header_facts(record, freshness) | standing_facts(details)
    values = {name.replace("_", " ").capitalize(): text(value) for name, value in header.items()}
    if freshness:
        values["State"] = text(state_piece(record, freshness))
    parts += [*facts(values), text()]
    if isinstance(record, DebriefRecord):
        parts += prose(record.body, 2)
    else:
        summary: Parts = [Hanging("  ", text((record.summary, "bold")))]
        parts += spaced([card for card in (summary, reasoning(record, 2)) if card])
    if doubts := doubts_about(details):
        parts += [text(), *(Hanging(text(("! ", "red")), text((each, "red"))) for each in doubts)]
    return parts + section("Thread, oldest first", _thread(details))


def _thread(details: RecordDetails) -> Parts:
    parts: Parts = []
    for status, links in details.thread.entries:
        notes = [(f"{k.relation.replace('_', ' ')} {short_id(k.record_id)}", "") for k in links]
        notes += [(label, "red") for label in status.labels()]
        mark = "* " if status.record.id == details.record.id else "o "
        parts += headline(status.record, notes, (mark, "bold"))
    if details.thread.is_cut_short:
        parts.append(text(("... and more: show a later record", "dim")))
    return parts
