"""Writes a digest as Markdown that fits in a pull request's comment."""

import re

from agentgit.model.ids import short_id
from agentgit.model.markdown import code_span
from agentgit.model.record import DeadEndRecord, Record
from agentgit.report.wording import (
    inflected,
    kind_fields,
    place_name,
    shortened,
    visible,
    why_stale,
)
from agentgit.service.check import Repeat
from agentgit.service.digest import ACTS, Digest, Overturned
from agentgit.service.report import STALE, Freshness

MARKER = "<!-- agentgit digest -->"  # by which a CI job finds its earlier comment
_HEADINGS = {
    "decision": "Decisions",
    "dead_end": "Dead ends",
    "risk": "Risks",
    "assumption": "Assumptions",
    "question": "Open questions",
}
_STALE_HEADING = "Reasons that this change makes stale"
_REPEATS_HEADING = "Dead ends that this change brings back"
_ACT_HEADINGS = {
    "retired": "Earlier records that this change retires",
    "superseded": "Earlier records that this change supersedes",
    "confirmed": "Earlier records that this change confirms",
}
_OUTBOX_HEADING = "Records in the outbox"
_WHAT_TO_DO = {
    _OUTBOX_HEADING: "Merging makes these the team's own. Read one: `git agent show ID`.",
    _REPEATS_HEADING: "Read more: `git agent show ID`. If it is outdated: `git agent retire ID`.",
    _STALE_HEADING: "If one still holds: `git agent confirm ID`. If not: `git agent retire ID`.",
}
_MAX_TEXT = 1000
_MAX_PLACES = 5
_ROOM_FOR_NOTICE = 150
_MARKUP = re.compile(r"[\\`*_\[\]|~$]")
# A word that a hosting service would make a link, a mention, a reference or an emoji.
_AUTOLINKED = re.compile(r"[@#!:]\w|://|www\.|\bGH-\d|^/\w", re.IGNORECASE)

Sections = dict[str, list[str]]  # the entries under each heading


def digest_markdown(digest: Digest, max_length: int) -> str:
    """To fit in `max_length` characters (0 is no limit), it drops details, and then entries."""
    for with_details in (True, False):
        sections = _sections(digest, with_details)
        document = _document(digest, sections)
        if not max_length or len(document) <= max_length:
            return document
    headings_alone = _document(digest, {heading: [] for heading in sections})
    kept = _first_entries(sections, max_length - len(headings_alone) - _ROOM_FOR_NOTICE)
    left_out = sum(len(sections[heading]) - len(kept[heading]) for heading in sections)
    notice = f"\n{left_out} more did not fit; `git agent digest --max-length 0` lists them all.\n"
    return _document(digest, kept) + notice


def _sections(digest: Digest, with_details: bool) -> Sections:
    sections = {
        _REPEATS_HEADING: [_repeat_entry(repeat) for repeat in digest.repeats],
        _STALE_HEADING: [_stale_entry(r.record, r.freshness) for r in digest.stale],
    }
    for act in ACTS:
        overturned = [each for each in digest.overturned if each.act == act]
        sections[_ACT_HEADINGS[act]] = [_overturned_entry(each) for each in overturned]
    for kind, heading in _HEADINGS.items():
        statuses = digest.of_kind(kind)
        sections[heading] = [_entry(s.record, s.freshness, with_details) for s in statuses]
    sections[_OUTBOX_HEADING] = [_outbox_entry(record) for record in digest.outbox]
    return {heading: entries for heading, entries in sections.items() if entries}


def _first_entries(sections: Sections, room: int) -> Sections:
    """Takes an entry from each section in turn. A section ends at its first that does not fit."""
    kept: Sections = {heading: [] for heading in sections}
    longest = max((len(entries) for entries in sections.values()), default=0)
    for position in range(longest):
        for heading, entries in sections.items():
            has_ended = len(kept[heading]) < position or position >= len(entries)
            if not has_ended and len(entries[position]) < room:
                kept[heading].append(entries[position])
                room -= len(entries[position]) + 1
    return kept


def _document(digest: Digest, sections: Sections) -> str:
    span = f"{digest.base[:8]}..{digest.head[:8]}" if digest.base else digest.head[:8]
    opening = f"`{span}`, {digest.commits} {inflected('commit', digest.commits)}."
    if not sections:
        opening += " No decision, dead end or risk is on record, and no reason goes stale."
    lines = [MARKER, "## Reasoning behind this change", "", opening]
    for heading, entries in sections.items():
        lines += ["", f"### {heading}", "", *entries]
        if heading in _WHAT_TO_DO:
            lines += ["", _WHAT_TO_DO[heading]]
    return "\n".join(lines) + "\n"


def _entry(record: Record, freshness: Freshness | None, with_details: bool) -> str:
    lines = [_headline(record, freshness)]
    lines += [f"  - {field.label}: {_escaped(field.value)}" for field in kind_fields(record)]
    if with_details and record.detail.strip():
        lines.append(f"  - Detail: {_escaped(record.detail)}")
    # The code of a dead end is expected to be gone.
    if freshness and freshness.state == STALE and not isinstance(record, DeadEndRecord):
        lines.append(f"  - Already stale: {_escaped(why_stale(freshness))}")
    return "\n".join(lines)


def _repeat_entry(repeat: Repeat) -> str:
    return f"{_entry(repeat.record, None, False)}\n  - Back at: {_code_span(repeat.place)}"


def _overturned_entry(overturned: Overturned) -> str:
    act, record, by = overturned
    lines = [_entry(record, None, with_details=False)]
    origin = f", foreign: {_code_span(by.foreign)}" if by.foreign else ""
    note = f"  - {act.capitalize()} by {_escaped(by.agent)} ({_code_span(by.short_id)}{origin})"
    if act == "retired":
        note += f": {_escaped(by.detail) or 'no reason was given'}"
    elif act == "superseded":
        note += f": **{_escaped(by.summary)}**"
    lines.append(note)
    if by.foreign:
        lines.append("  - That takes effect only once the team accepts the record")
    return "\n".join(lines)


def _outbox_entry(record: Record) -> str:
    """Its links are shown, since they may end a record of the team's."""
    lines = [f"{_headline(record, None)}: {_escaped(record.kind.replace('_', ' '))}"]
    for relation, targets in record.links.items():
        lines.append(f"  - {_escaped(relation)}: {_code_span(' '.join(map(short_id, targets)))}")
    return "\n".join(lines)


def _stale_entry(record: Record, freshness: Freshness) -> str:
    lines = [_headline(record, freshness), f"  - Stale: {_escaped(why_stale(freshness))}"]
    for field in kind_fields(record):
        if field.label == "Rationale" and field.value:
            lines.append(f"  - Rationale: {_escaped(field.value)}")
    return "\n".join(lines)


def _headline(record: Record, freshness: Freshness | None) -> str:
    places: list[str] = list(record.paths)
    if freshness and freshness.places:
        places = [place_name(path, lines) for path, lines in freshness.places]
    where = ", ".join(_code_span(place) for place in places[:_MAX_PLACES])
    origin = record.foreign and f"foreign: {_code_span(record.foreign)}"
    parts = (where, _escaped(record.agent), _code_span(record.short_id), origin)
    about = " · ".join(part for part in parts if part)
    return f"- **{_escaped(record.summary) or 'No summary'}** ({about})"


def _escaped(text: str) -> str:
    """Returns untrusted text as one line of Markdown that shows it, and does nothing else."""
    return " ".join(_escaped_word(word) for word in _words(text))


def _escaped_word(word: str) -> str:
    if _AUTOLINKED.search(word):
        return _code_span(word)
    word = word.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", word)


def _code_span(text: str) -> str:
    return code_span(" ".join(_words(text)) or "?")


def _words(text: str) -> list[str]:
    return visible(shortened(text, _MAX_TEXT)).split()
