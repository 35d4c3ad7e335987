"""A record on a page: in brief, in a margin, and in full."""

from __future__ import annotations

from collections.abc import Iterator

from agentgit.formats.report_data import Report
from agentgit.formats.wording import extent, label, particulars, shortened, why_stale
from agentgit.model.kinds import KINDS
from agentgit.model.record import Record
from agentgit.report.markup import Content, Html, tag
from agentgit.status.freshness import Freshness
from agentgit.tracking.placement import FRESH, STALE

_IN_MARGIN = ("Rationale", "Failure mode", "Next to try")
_PASSIVE = {
    "supersedes": "Superseded by",
    "retires": "Retired",
    "answers": "Answered by",
    "contradicts": "Contradicted by",
    "depends_on": "Needed by",
}


def kind_class(record: Record) -> str:
    return f"k-{record.kind}" if record.kind in (*KINDS, "debrief") else "k-other"


def status(report: Report, record: Record, state: Freshness | None = None) -> str:
    """One word for a badge, or none."""
    if report.is_replaced(record):
        return "replaced"
    state = state or report.states.get(record.id)
    return state.state if state and record.kind != "dead_end" else ""


def badges(report: Report, record: Record, state: Freshness | None = None) -> Content:
    word = status(report, record, state)
    kind = tag(f"span.kind.{kind_class(record)}", label(shortened(record.kind, 30)))
    return [kind, " ", tag(f"span.badge.{word}", word) if word else None]


def date(record: Record, with_clock: bool = False) -> Html:
    time = record.time
    shown = f"{time[:10]} {time[11:16]}" if with_clock else time[:10]
    return tag("time", shown, datetime=time[:19] + "Z")


def link(report: Report, record: Record, classes: str = "") -> Html:
    summary = shortened(record.summary, 500).strip() or record.short_id
    return tag(f"a.{classes}", summary, href=report.address(record))


def places(report: Report, record: Record) -> Iterator[Html]:
    state = report.states.get(record.id)
    for path, lines in (state and state.places) or [(path, ()) for path in record.paths]:
        file, name = report.files.get(path), f"{path}:{extent(lines)}" if lines else path
        if file and file.blame:
            yield tag("a.place", name, href=file.page + (f"#L{lines[0]}" if lines else ""))
        else:
            yield tag("span.place", name)


def _caution(record: Record, state: Freshness | None) -> Content:
    if not state or state.state == FRESH or not state.reason or record.kind == "dead_end":
        return None
    lead = "Stale" if state.state == STALE else "Unmeasured"
    return tag(f"p.caution.{state.state}", f"{lead}: {why_stale(state)}")


def brief(report: Report, record: Record) -> Html:
    state = report.states.get(record.id)
    return tag(
        "li",
        tag("div.heading", badges(report, record), link(report, record, "stop")),
        tag("div.about", places(report, record), tag("span", record.agent), date(record)),
        _caution(record, state) if record.id in report.stale else None,
    )


def note(report: Report, record: Record, state: Freshness, lines: list[int]) -> Html:
    """For the margin."""
    said = [value for name, value in particulars(record) if name in _IN_MARGIN]
    if severity := record.field_text("severity"):
        said.insert(0, f"Severity: {severity}.")
    where = f"line{'s' * (len(lines) > 1)} {extent(lines)}"
    return tag(
        f"aside.note.{kind_class(record)}",
        tag(
            "div.heading",
            badges(report, record, state),
            tag("span.where", where) if lines else None,
        ),
        link(report, record, "stop.summary"),
        tag("p", shortened(" ".join(said) or record.detail, 240)),
        _caution(record, state),
        tag("div.about", tag("span", record.agent), date(record)),
        data_lines=" ".join(map(str, lines)),
        aria_label=label(shortened(record.kind, 30)),
    )


def in_full(report: Report, record: Record) -> Html:
    facts: list[tuple[str, Content]] = list(particulars(record))
    for how, ids in record.links.items():
        facts += [(label(how), _reference(report, key)) for key in ids if how != "confirms"]
    for key, how in report.later.get(record.id, ()):
        facts.append((_PASSIVE[how], _reference(report, key)))
    source = record.field_text("imported_from")
    return tag(
        "article.card",
        tag("div.heading", badges(report, record), date(record, with_clock=True)),
        tag("h3", link(report, record, "stop")),
        tag("div.prose", record.field_text("body") or record.detail),
        tag("dl", ([tag("dt", name), tag("dd", value)] for name, value in facts)),
        _caution(record, report.states.get(record.id)),
        tag(
            "div.about",
            places(report, record),
            (tag("span.tag", name) for name in record.tags),
            tag("span", f"imported from {source}") if source else None,
            tag("code", record.short_id),
        ),
        id=report.address(record).partition("#")[2],
    )


def _reference(report: Report, key: str) -> Html:
    record = report.records.get(key)
    return link(report, record) if record else tag("code", key[:10])
