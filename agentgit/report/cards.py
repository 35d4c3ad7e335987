"""Draws one record: as an item of a list, as a note in a margin, or in full."""

from collections.abc import Iterator, Sequence

from agentgit.model.ids import RecordId, RepoPath, short_id
from agentgit.model.kinds import KINDS
from agentgit.model.record import DeadEndRecord, DebriefRecord, Record, RiskRecord
from agentgit.report.addresses import file_address, record_address, record_element_id
from agentgit.report.markup import Content, Html, tag
from agentgit.report.wording import (
    inflected,
    kind_fields,
    label,
    line_range,
    place_name,
    shortened,
    why_stale,
)
from agentgit.service.report import FRESH, STALE, UNMERGED_SUCCESSOR, Report

_FIELDS_IN_MARGIN = ("Rationale", "Failure mode", "Next to try")
_BACKLINK_LABELS = {
    "supersedes": "Superseded by",
    "retires": "Retired",
    "answers": "Answered by",
    "contradicts": "Contradicted by",
    "depends_on": "Needed by",
    UNMERGED_SUCCESSOR: "Unmerged work would replace it",
}


def kind_class(record: Record) -> str:
    return f"k-{record.kind}" if record.kind in (*KINDS, "debrief") else "k-other"


def status_word(report: Report, record: Record) -> str:
    """Returns the word on the record's badge, or "" if it gets none."""
    if report.statuses[record.id].ended:
        return "replaced"
    freshness = report.freshness_of(record)
    if not freshness or isinstance(record, DeadEndRecord):
        return ""
    return freshness.state


def date(record: Record, with_clock: bool = False) -> Html:
    shown = record.time[:10]
    if with_clock:
        shown += f" {record.time[11:16]}"
    return tag("time", shown, datetime=record.time[:19] + "Z")


def list_item(report: Report, record: Record) -> Html:
    return tag(
        "li",
        tag("div.heading", _badges(report, record), _link(report, record, "stop")),
        tag("div.about", _places(report, record), tag("span", record.agent), date(record)),
        _caution(report, record) if record.id in report.stale else None,
    )


def margin_note(report: Report, record: Record, lines: Sequence[int]) -> Html:
    gist = [field.value for field in kind_fields(record) if field.label in _FIELDS_IN_MARGIN]
    if isinstance(record, RiskRecord) and record.severity:
        gist.insert(0, f"Severity: {record.severity}.")
    heading = [_badges(report, record)]
    if lines:
        heading.append(tag("span.where", f"{inflected('line', len(lines))} {line_range(lines)}"))
    return tag(
        f"aside.note.{kind_class(record)}",
        tag("div.heading", heading),
        _link(report, record, "stop.summary"),
        tag("p", shortened(" ".join(gist) or record.detail, 240)),
        _caution(report, record),
        tag("div.about", tag("span", record.agent), date(record)),
        data_lines=" ".join(map(str, lines)),
        aria_label=_kind_label(record),
    )


def full_card(report: Report, record: Record) -> Html:
    about = [*_places(report, record), *(tag("span.tag", name) for name in record.tags)]
    if source := record.fields.get("imported_from"):
        about.append(tag("span", f"imported from {source}"))
    about.append(tag("code", record.short_id))
    return tag(
        "article.card",
        tag("div.heading", _badges(report, record), date(record, with_clock=True)),
        tag("h3", _link(report, record, "stop")),
        tag("div.prose", record.body if isinstance(record, DebriefRecord) else record.detail),
        tag("dl", _facts(report, record)),
        _caution(report, record),
        tag("div.about", about),
        id=record_element_id(record),
    )


def _facts(report: Report, record: Record) -> Iterator[Content]:
    """Yields the terms and definitions for the record's fields, and its links in and out."""
    for field in kind_fields(record):
        yield tag("dt", field.label), tag("dd", field.value)
    for relation, targets in record.links.items():
        if relation != "confirms":
            for target in targets:
                yield tag("dt", label(relation)), tag("dd", _reference(report, target))
    for backlink in report.backlinks[record.id]:
        term = _BACKLINK_LABELS[backlink.relation]
        yield tag("dt", term), tag("dd", _reference(report, backlink.source))


def _kind_label(record: Record) -> str:
    return label(shortened(record.kind, 30))


def _badges(report: Report, record: Record) -> Content:
    badges = [tag(f"span.kind.{kind_class(record)}", _kind_label(record)), " "]
    if word := status_word(report, record):
        badges.append(tag(f"span.badge.{word}", word))
    return badges


def _link(report: Report, record: Record, classes: str = "") -> Html:
    summary = shortened(record.summary, 500).strip() or record.short_id
    return tag(f"a.{classes}", summary, href=record_address(report, record))


def _reference(report: Report, record_id: RecordId) -> Html:
    if record := report.records.get(record_id):
        return _link(report, record)
    return tag("code", short_id(record_id))


def _places(report: Report, record: Record) -> Iterator[Html]:
    freshness = report.freshness_of(record)
    if freshness and freshness.places:
        for path, lines in freshness.places:
            yield _place(report, path, lines)
    else:
        for path in record.paths:
            yield _place(report, path, ())


def _place(report: Report, path: RepoPath, lines: Sequence[int]) -> Html:
    file = report.files.get(path)
    if not file or not file.blame:
        return tag("span.place", place_name(path, lines))
    fragment = f"#L{lines[0]}" if lines else ""
    return tag("a.place", place_name(path, lines), href=file_address(path) + fragment)


def _caution(report: Report, record: Record) -> Html | None:
    """Returns the paragraph that says why a record is stale or unmeasured."""
    freshness = report.freshness_of(record)
    if not freshness or isinstance(record, DeadEndRecord):
        return None
    if freshness.state == FRESH or not freshness.reason:
        return None
    lead = "Stale" if freshness.state == STALE else "Unmeasured"
    return tag(f"p.caution.{freshness.state}", f"{lead}: {why_stale(freshness)}")
