"""Draws the search page, and writes the entries that `report.js` searches."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentgit.model.ids import RepoPath
from agentgit.model.record import DebriefRecord, Record
from agentgit.report import cards
from agentgit.report.addresses import file_address, node_address, record_address
from agentgit.report.markup import Content, Html, page_title, tag
from agentgit.report.wording import kind_fields, label, shortened, visible
from agentgit.service.report import Node, Report

_MAX_TEXT = 20_000  # the characters of one record that are searched


class _Place(NamedTuple):
    """The lines by which `path:line` finds an entry."""

    path: str
    first: int
    last: int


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
    places: Sequence[_Place] = ()


def search_page(report: Report) -> Content:
    records = report.records.values()
    kinds = [record.kind for record in records if record.kind != "node"]
    kinds += [entry.node.type for entry in report.nodes.values() if entry.is_planned]
    prompt = "Words, a path, path:line or an id"
    return [
        page_title("Search", "Records and files that hold every word. Put a phrase in quotes."),
        tag(
            "form.filters",
            tag("input", type="search", name="q", aria_label="Words", placeholder=prompt),
            _menu("kind", ["file", *kinds]),
            _menu("state", (cards.status_word(report, record) for record in records)),
            _menu("agent", (record.agent for record in records)),
            id="filters",
            autocomplete="off",  # the address holds the question
        ),
        tag("noscript", tag("p.empty", "Search needs JavaScript. The other pages do not.")),
        tag("p.lead", id="count", role="status"),
        tag("ul.briefs.panel", id="results"),
        tag("script", src="records.js"),
    ]


def search_script(report: Report) -> str:
    """Returns the entries as a script, since a page opened from a disk may not fetch JSON."""
    planned = {key: entry.node for key, entry in report.nodes.items() if entry.is_planned}
    entries = [_node_entry(node) for node in reversed(planned.values())]
    for record in reversed(report.records.values()):
        if record.id not in planned:
            entries.append(_record_entry(report, record))
    for file in report.files.values():
        if file.blame:
            entries.append(_file_entry(report, file.path, len(file.blame.lines)))
    objects = []
    for entry in entries:
        fields = entry._asdict().items()
        objects.append({key: visible(v) if isinstance(v, str) else v for key, v in fields})
    return f"window.RECORDS = {json.dumps(objects, separators=(',', ':'))};\n"


def _menu(name: str, values: Iterable[str]) -> Html:
    options = [tag("option", f"Any {name}", value="")]
    for value in sorted(set(values) - {""}):
        options.append(tag("option", label(shortened(value, 30)), value=value))
    return tag("select", options, name=name, aria_label=name)


def _names(report: Report, path: RepoPath) -> list[RepoPath]:
    return [path, *report.former_names.get(path, ())]


def _file_entry(report: Report, path: RepoPath, line_count: int) -> _Entry:
    former = report.former_names.get(path)
    return _Entry(
        href=file_address(path),
        kind="file",
        colour="k-other",
        summary=path,
        text=f"Formerly {', '.join(former)}" if former else "",
        places=[_Place(name, 1, line_count) for name in _names(report, path)],
    )


def _node_entry(node: Node) -> _Entry:
    """A task or feature is found by what it says today, and leads to its own page."""
    texts = (node.label, node.status, node.owner, node.body, *node.record.tags)
    return _Entry(
        href=node_address(node.id),
        kind=node.type,
        colour="k-other",
        summary=shortened(node.title, 500),
        agent=node.record.agent,
        date=node.updated[:10],
        text=" · ".join(text for text in texts if text)[:_MAX_TEXT],
        names=f"{node.id} {node.ticket} {node.record.session}",
    )


def _record_entry(report: Report, record: Record) -> _Entry:
    texts = [field.value for field in kind_fields(record)]
    if isinstance(record, DebriefRecord):
        texts.append(record.body)
    freshness = report.freshness_of(record)
    paths = []
    places = []
    for path, lines in freshness.places if freshness else ():
        for name in _names(report, path):
            paths.append(name)
            places += [_Place(name, run[0], run[-1]) for run in _runs(lines)]
    texts += [record.detail, *dict.fromkeys([*paths, *record.paths]), *record.tags]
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
        places=places,
    )


def _runs(lines: Sequence[int]) -> list[list[int]]:
    """Splits line numbers where they skip."""
    runs: list[list[int]] = []
    for line in lines:
        if not runs or runs[-1][-1] != line - 1:
            runs.append([])
        runs[-1].append(line)
    return runs
