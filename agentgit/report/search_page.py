"""Draws the search page, and writes the entries that `report.js` searches."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from agentgit.model.record import DebriefRecord, Record
from agentgit.report import cards
from agentgit.report.addresses import file_address, record_address
from agentgit.report.markup import Content, Html, page_title, tag
from agentgit.report.wording import kind_fields, label, shortened, visible
from agentgit.service.report import Report

_MAX_TEXT = 20_000  # the characters of one record that are searched


class _Entry(NamedTuple):
    """A record or a file, by the names that `report.js` uses."""

    href: str
    kind: str
    colour: str
    summary: str
    state: str = ""
    agent: str = ""
    date: str = ""
    text: str = ""
    names: str = ""  # ids that find it


def search_page(report: Report) -> Content:
    records = report.records.values()
    prompt = "Words, a path or an id"
    return [
        page_title("Search", "Records and files that hold every word. Put a phrase in quotes."),
        tag(
            "form.filters",
            tag("input", type="search", name="q", aria_label="Words", placeholder=prompt),
            _menu("kind", ["file", *(record.kind for record in records)]),
            _menu("state", (cards.status_word(report, record) for record in records)),
            _menu("agent", (record.agent for record in records)),
            id="filters",
        ),
        tag("noscript", tag("p.empty", "Search needs JavaScript. The other pages do not.")),
        tag("p.lead", id="count", role="status"),
        tag("ul.briefs.panel", id="results"),
        tag("script", src="records.js"),
    ]


def search_script(report: Report) -> str:
    """Returns the entries as a script, since a page opened from a disk may not fetch JSON."""
    entries = [_record_entry(report, record) for record in reversed(report.records.values())]
    for file in report.files.values():
        if file.blame:
            entries.append(_Entry(file_address(file.path), "file", "k-other", file.path))
    objects = []
    for entry in entries:
        objects.append({name: visible(value) for name, value in entry._asdict().items()})
    return f"window.RECORDS = {json.dumps(objects, separators=(',', ':'))};\n"


def _menu(name: str, values: Iterable[str]) -> Html:
    options = [tag("option", f"Any {name}", value="")]
    for value in sorted(set(values) - {""}):
        options.append(tag("option", label(shortened(value, 30)), value=value))
    return tag("select", options, name=name, aria_label=name)


def _record_entry(report: Report, record: Record) -> _Entry:
    texts = [field.value for field in kind_fields(record)]
    if isinstance(record, DebriefRecord):
        texts.append(record.body)
    texts += [record.detail, *record.paths, *record.tags]
    return _Entry(
        href=record_address(report, record),
        kind=record.kind,
        colour=cards.kind_class(record),
        summary=shortened(record.summary, 500),
        state=cards.status_word(report, record),
        agent=record.agent,
        date=record.time[:10],
        text=" · ".join(text for text in texts if text)[:_MAX_TEXT],
        names=f"{record.id} {record.session}",
    )
