"""Draws one record: as an item of a list, as a note in a margin, or in full."""

from collections.abc import Iterator, Sequence

from agentgit.model.ids import RecordId, RepoPath, short_id
from agentgit.model.kinds import KINDS
from agentgit.model.record import DeadEndRecord, DebriefRecord, Record, RiskRecord
from agentgit.report.addresses import file_address, node_address, record_address, record_element_id
from agentgit.report.markup import Content, Html, tag, time_tag
from agentgit.report.stale_commit import commit_in_full
from agentgit.report.wording import (
    inflected,
    kind_fields,
    label,
    line_range,
    place_name,
    shortened,
    why_stale,
)
from agentgit.service.report import FRESH, STALE, UNMERGED_SUCCESSOR, Node, Report, utc_text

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


def list_item(report: Report, record: Record) -> Html:
    return tag(
        "li",
        tag("div.heading", _badges(report, record), _link(report, record, "stop")),
        tag("div.about", _places(report, record), _byline(record)),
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
        tag("div.about", _byline(record)),
        id=record_element_id(record),
        data_lines=" ".join(map(str, lines)),
        aria_label=_kind_label(record),
    )


def outline_item(report: Report, record: Record, lines: Sequence[int]) -> Html:
    """Draws a link to the record's note on the same page."""
    parts = [
        tag("span.where", line_range(lines) if lines else None),
        tag("span", _badges(report, record), " ", _summary(record, 140)),
    ]
    return tag("li", tag("a", parts, href=f"#{record_element_id(record)}"))


def full_card(report: Report, record: Record) -> Html:
    about = [*_places(report, record), *(tag("span.tag", name) for name in record.tags)]
    if source := record.fields.get("imported_from"):
        about.append(tag("span", f"imported from {source}"))
    about.append(tag("code", record.short_id))
    if record.id in report.nodes:
        about.append(tag("a.more", "In the plan", href=node_address(record.id)))
    return tag(
        "article.card",
        tag("div.heading", _badges(report, record), time_tag(record.time, with_clock=True)),
        tag("h3", _link(report, record, "stop")),
        tag("div.prose", record.body if isinstance(record, DebriefRecord) else record.detail),
        tag("dl", _facts(report, record)),
        _caution(report, record, in_full=True),
        tag("div.about", about),
        id=record_element_id(record),
    )


def node_link(report: Report, node: Node, classes: str = "") -> Html:
    """A node that the report leaves out is only named."""
    title = shortened(node.title, 500).strip() or node.label
    if node.id not in report.nodes:
        return tag("span", title)
    return tag(f"a.{classes}", title, href=node_address(node.id))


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


def _byline(record: Record) -> Content:
    return tag("span", record.agent), time_tag(record.time)


def _summary(record: Record, max_length: int) -> str:
    return shortened(record.summary, max_length).strip() or record.short_id


def _link(report: Report, record: Record, classes: str = "") -> Html:
    return tag(f"a.{classes}", _summary(record, 500), href=record_address(report, record))


def _reference(report: Report, record_id: RecordId) -> Html:
    if record := report.records.get(record_id):
        return _link(report, record)
    return tag("code", short_id(record_id))


def _places(report: Report, record: Record) -> Iterator[Html]:
    freshness = report.freshness_of(record)
    if freshness and freshness.places:
        for path, lines in freshness.places:
            yield place_link(report, path, lines)
    else:
        for path in record.paths:
            yield place_link(report, path, ())


def place_link(report: Report, path: RepoPath, lines: Sequence[int]) -> Html:
    file = report.files.get(path)
    if not file or not file.blame:
        return tag("span.place", place_name(path, lines))
    fragment = f"#L{lines[0]}" if lines else ""
    return tag("a.place", place_name(path, lines), href=file_address(path) + fragment)


def _caution(report: Report, record: Record, in_full: bool = False) -> Content:
    """Says why a record is stale or unmeasured, and which commit made it so."""
    freshness = report.freshness_of(record)
    if not freshness or isinstance(record, DeadEndRecord):
        return None
    if freshness.state == FRESH or not freshness.reason:
        return None
    lead = "Stale" if freshness.state == STALE else "Unmeasured"
    cause = report.causes.get(record.id)
    if not cause:
        return tag(f"p.caution.{freshness.state}", f"{lead}: {why_stale(freshness)}")
    if in_full:
        return tag("p.caution.stale", f"{lead}: {freshness.reason}"), commit_in_full(cause)
    address = record_address(report, record)
    subject = tag("a", shortened(cause.commit.subject, 100) or cause.commit.id[:8], href=address)
    day = time_tag(utc_text(cause.commit.time))
    return tag("p.caution.stale", f"{lead}: {freshness.reason} · ", subject, " · ", day)
