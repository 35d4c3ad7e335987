"""The reasoning behind a range of commits, for its reviewer."""

from __future__ import annotations

import re
from typing import NamedTuple

from agentgit.blame.commit_records import records_behind
from agentgit.blame.touched_reasons import Touched, touched
from agentgit.formats.wording import extent, particulars, shortened, visible, why_stale
from agentgit.index.index import Index
from agentgit.index.queries import Filter, replacements, select
from agentgit.model.record import Json, Record
from agentgit.status.freshness import Freshness, Judge
from agentgit.tracking.placement import STALE
from agentgit.tracking.revision import ends_of
from agentgit.tracking.tracer import Tracer

MARKER = "<!-- agentgit digest -->"  # by which a CI job finds its earlier comment
SECTIONS = {  # a kind, its key in JSON, and its heading
    "decision": ("decisions", "Decisions"),
    "dead_end": ("dead_ends", "Dead ends"),
    "risk": ("risks", "Risks"),
    "assumption": ("assumptions", "Assumptions"),
    "question": ("questions", "Open questions"),
}
_STALE_HEADING = "Reasons that this change makes stale"
_WHAT_TO_DO = "If one still holds: `git agent confirm ID`. If not: `git agent retire ID`."
_GRAVEST_FIRST = ("blocker", "high", "medium", "", "low")
_LONGEST_TEXT = 1000
_MOST_PLACES = 5
_ROOM_FOR_NOTICE = 150
_MARKUP = re.compile(r"[\\`*_\[\]|~$]")
# A word that a hosting service would make a link, a mention, a reference or an emoji.
_LIVE_WORD = re.compile(r"[@#!:]\w|://|www\.|\bGH-\d|^/\w", re.IGNORECASE)


class Digest(NamedTuple):
    base: str | None
    head: str
    commits: int
    records: list[Record]  # oldest first
    states: dict[str, Freshness]
    stale: list[Touched]

    def of_kind(self, kind: str) -> list[Record]:
        def gravity(record: Record) -> int:
            severity = record.field_text("severity") if kind == "risk" else ""
            return _GRAVEST_FIRST.index(severity if severity in _GRAVEST_FIRST else "")

        return sorted((record for record in self.records if record.kind == kind), key=gravity)

    def as_json(self) -> Json:
        def told(record: Record) -> Json:
            state = self.states.get(record.id)
            return record.as_json() | (state.as_json() if state else {})

        ends = {"base": self.base, "head": self.head, "commits": self.commits}
        sections = {key: list(map(told, self.of_kind(kind))) for kind, (key, _) in SECTIONS.items()}
        return ends | sections | {"stale": [item.as_json() for item in self.stale]}


def digest(index: Index, commits: str) -> Digest:
    repo = index.workspace.repo
    old, new = ends_of(repo, commits)
    head = new.commit or "HEAD"
    # A merge base alone would take in what the branch merged from A since.
    start = repo.commit(commits.partition("..")[0] or "HEAD") if ".." in commits else old.commit
    revisions = [head, f"^{start}"] if start else [head]
    if repo.git("rev-parse", "--is-shallow-repository").text == "true":
        index.workspace.warn(
            "this clone is shallow, so records may be missed; `git fetch --unshallow`"
        )
    behind = select(index, Filter(kinds=list(SECTIONS), ids=records_behind(index, revisions)))
    settled = replacements(index, [r.id for r in behind], ("supersedes", "retires", "answers"))
    records = [record for record in reversed(behind) if record.id not in settled]
    states = Judge(Tracer(index, new)).judge_all(record for record in records if record.anchors)
    count = int(repo.git("rev-list", "--count", *revisions, "--").text)
    stale = [item for item in touched(index, old, new) if item.freshness.state == STALE]
    return Digest(old.commit, head, count, records, states, stale)


def markdown(found: Digest, max_length: int) -> str:
    """At most `max_length` characters. Details go first, and then the last entries of each list."""
    for with_details in (True, False):
        sections = {_STALE_HEADING: list(map(_stale_entry, found.stale))}
        for kind, (_, heading) in SECTIONS.items():
            sections[heading] = [
                _entry(record, found.states.get(record.id), with_details)
                for record in found.of_kind(kind)
            ]
        sections = {heading: entries for heading, entries in sections.items() if entries}
        if len(whole := _document(found, sections)) <= max_length or not max_length:
            return whole
    room = max_length - len(_document(found, {heading: [] for heading in sections}))
    room -= _ROOM_FOR_NOTICE
    kept: dict[str, list[str]] = {heading: [] for heading in sections}
    for rank in range(max(map(len, sections.values()), default=0)):
        for heading, entries in sections.items():
            if len(kept[heading]) == rank < len(entries) and len(entries[rank]) < room:
                kept[heading].append(entries[rank])
                room -= len(entries[rank]) + 1
    left_out = sum(len(sections[heading]) - len(kept[heading]) for heading in sections)
    notice = f"\n{left_out} more did not fit; `git agent digest --max-length 0` lists them all.\n"
    return _document(found, kept) + notice


def _document(found: Digest, sections: dict[str, list[str]]) -> str:
    span = f"{found.base[:8]}..{found.head[:8]}" if found.base else found.head[:8]
    commits = f"{found.commits} commit{'s' * (found.commits != 1)}"
    lines = [MARKER, "## Reasoning behind this change", "", f"`{span}`, {commits}."]
    if not sections:
        lines[-1] += " No decision, dead end or risk is on record, and no reason goes stale."
    for heading, entries in sections.items():
        lines += ["", f"### {heading}", "", *entries]
        if heading == _STALE_HEADING:
            lines += ["", _WHAT_TO_DO]
    return "\n".join(lines) + "\n"


def _entry(record: Record, state: Freshness | None, with_details: bool) -> str:
    lines = [_headline(record, state)]
    lines += [f"  - {name}: {_text(value)}" for name, value in particulars(record)]
    if with_details and record.detail.strip():
        lines.append(f"  - Detail: {_text(record.field_text('detail'))}")
    # The code of a dead end is expected to be gone.
    if state and state.state == STALE and record.kind != "dead_end":
        lines.append(f"  - Already stale: {_text(why_stale(state))}")
    return "\n".join(lines)


def _stale_entry(item: Touched) -> str:
    record, state = item.record, item.freshness
    lines = [_headline(record, state), f"  - Stale: {_text(why_stale(state))}"]
    if rationale := record.field_text("rationale"):
        lines.append(f"  - Rationale: {_text(rationale)}")
    return "\n".join(lines)


def _headline(record: Record, state: Freshness | None) -> str:
    places = [f"{p}:{extent(n)}" if n else p for p, n in state.places] if state else []
    where = ", ".join(map(_code, (places or record.paths)[:_MOST_PLACES]))
    about = filter(None, (where, _text(record.agent), _code(record.short_id)))
    return f"- **{_text(record.summary) or 'No summary'}** ({' · '.join(about)})"


def _text(words: str) -> str:
    """A stranger's text as one line of Markdown that shows it, and does nothing else."""

    def inert(word: str) -> str:
        if _LIVE_WORD.search(word):
            return _code(word)
        word = word.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return _MARKUP.sub(r"\\\g<0>", word)

    return " ".join(map(inert, visible(shortened(words, _LONGEST_TEXT)).split()))


def _code(words: str) -> str:
    plain = " ".join(visible(shortened(words, _LONGEST_TEXT)).split()) or "?"
    fence = "`" * (1 + max(map(len, re.findall("`+", plain)), default=0))
    return f"{fence} {plain} {fence}" if "`" in plain else f"`{plain}`"
