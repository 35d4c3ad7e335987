"""Reads the decisions in a Markdown or reStructuredText file.

It knows Nygard's form, MADR, and many numbered decisions in one file.
"""

import re
from typing import NamedTuple

_STATUS_WORDS = {
    "superseded": r"super[sc]eded|replaced",
    "deprecated": r"deprecated|obsolete|retired|withdrawn|reverted|reversed",
    "rejected": r"rejected|declined|abandoned",
    "proposed": r"proposed|draft|pending|discussion",
    "accepted": r"accepted|approved|adopted|decided|implemented|active|done",
}
ENDED_STATUSES = ("superseded", "deprecated", "rejected")

_DECISION = ("decision", "decisions", "decision outcome", "outcome", "resolution", "chosen option")
_CONTEXT = ("rationale", "why", "reason", "context", "context and problem statement", "problem")
_LABELS = (*_DECISION, *_CONTEXT, "status", "date", "consequences", "alternatives")
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}|~{3,}")
# `Status: accepted`, `* Status: accepted`, `**Status:** accepted` or `| Status | accepted |`
_LABELLED = re.compile(rf"(?i)[-*|: _]{{0,6}}({'|'.join(_LABELS)})[*_ ]{{0,4}}[:|][*_ ]{{0,4}}(.*)")
# `3. Title`, `ADR-003: Title`, `D3 - Title` or `Decision 3: Title`, but no date and no `3.1`
_NUMBERED = re.compile(
    r"(?i)\[?(?:([a-z]{1,8})[ _#-]{0,2})?(\d{1,5})\]?(?![.-]?\d)[ .:)\u2013\u2014-]+(\S.*)"
)
_NUMBER_PREFIXES = ("", "adr", "d", "dr", "dec", "decision", "ad", "madr")


class Decision(NamedTuple):
    number: str  # empty if it has the file to itself
    title: str
    status: str  # one of `_STATUS_WORDS`, or empty
    status_text: str  # as it was written
    date: str  # YYYY-MM-DD, or empty
    chosen: str
    rationale: str
    text: str  # all of it


class _Section(NamedTuple):
    level: int  # 0 for what precedes the first heading
    title: str
    lines: list[str]


def read_decisions(text: str, is_a_log: bool) -> list[Decision]:
    """The decisions in a file; none if it has no such form.

    `is_a_log` says that the file's name promises many, so that each needs no more than a number.
    """
    sections = _sections(text)
    numbered = _numbered_decisions(sections)
    if numbered and (is_a_log or sum(bool(each.status) for each in numbered) > 1):
        return numbered
    heading = next((section.title for section in sections if section.level), "")
    parts = _parts(sections)
    title = heading if _label(heading) not in _LABELS else _front_matter_title(sections[0])
    if found := _number_and_title(title):
        title = found[1]
    has_a_decision = any(parts.get(label) for label in _DECISION)
    return [_decision("", title, sections)] if title and has_a_decision else []


def _sections(text: str) -> list[_Section]:
    sections = [_Section(0, "", [])]
    in_code = False
    lines = _without_comments(text).splitlines()
    in_front_matter = lines[:1] == ["---"]
    for position, raw in enumerate(lines):
        line = raw.rstrip()
        current = sections[-1].lines
        if in_front_matter:
            in_front_matter = line != "---" or not position
            current.append(line)
            continue
        if line.lstrip().startswith("```"):
            in_code = not in_code
        if in_code:
            current.append(line)
        elif heading := _HEADING.match(line):
            sections.append(_Section(len(heading[1]), heading[2].strip("#* "), []))
        elif not _UNDERLINE.fullmatch(line):
            current.append(line)
        elif current and current[-1] and not any(current[-2:-1]):  # a lone line, underlined
            sections.append(_Section("=-~".index(line[0]) + 1, current.pop().strip(), []))
    return sections


def _without_comments(text: str) -> str:
    before, *commented = text.split("<!--")
    return before + "".join(part.partition("-->")[2] for part in commented)


def _front_matter_title(section: _Section) -> str:
    titles = (line[6:].strip(" \"'") for line in section.lines if line.lower().startswith("title:"))
    return next(titles, "")


def _number_and_title(heading: str) -> tuple[str, str] | None:
    found = _NUMBERED.match(heading)
    if found and (found[1] or "").lower() in _NUMBER_PREFIXES:
        return str(int(found[2])), found[3]
    return None


def _numbered_decisions(sections: list[_Section]) -> list[Decision]:
    """One for each numbered heading of the highest level that has any."""
    headings = {
        position: found
        for position, section in enumerate(sections)
        if (found := _number_and_title(section.title)) and _label(section.title) not in _LABELS
    }
    level = min((sections[position].level for position in headings), default=0)
    decisions: dict[str, Decision] = {}
    for start, (number, title) in headings.items():
        if sections[start].level == level and number not in decisions:
            stop = start + 1
            while stop < len(sections) and sections[stop].level > level:
                stop += 1
            decisions[number] = _decision(number, title, sections[start:stop])
    return [decision for decision in decisions.values() if decision.chosen]


def _label(heading: str) -> str:
    return heading.lower().strip("0123456789.:*_ ")


def _parts(sections: list[_Section]) -> dict[str, str]:
    """The text under each known heading, or after each known label. `""` holds the rest."""
    parts: dict[str, list[str]] = {"": []}
    open_level = 0  # of the known heading that is being read, whose subsections belong to it
    under_heading = parts[""]
    for section in sections:
        label = _label(section.title)
        if label in _LABELS:
            under_heading = parts.setdefault(label, [])
            open_level = section.level
        elif not open_level or section.level <= open_level:
            under_heading = parts[""]
            open_level = 0
        target = under_heading
        for line in section.lines:
            labelled = _LABELLED.match(line)
            if labelled and labelled[1].lower() not in parts:
                target = parts[labelled[1].lower()] = [labelled[2].strip("| ")]
                if labelled[1].lower() in ("status", "date") and labelled[2]:
                    target = under_heading
            else:
                target.append(line)
    return {label: " ".join(" ".join(lines).split()) for label, lines in parts.items()}


def _decision(number: str, title: str, sections: list[_Section]) -> Decision:
    parts = _parts(sections)
    chosen = next((parts[label] for label in _DECISION if parts.get(label)), parts[""])
    rationale = next((parts[label] for label in _CONTEXT if parts.get(label)), "")
    status_text = parts.get("status", "").strip("\"'")
    date = re.search(r"(\d{4})[-/.](\d\d)[-/.](\d\d)", parts.get("date", ""))
    text = "\n".join(line for section in sections for line in (section.title, *section.lines))
    day = "-".join(date.groups()) if date else ""
    return Decision(number, title, _status(status_text), status_text, day, chosen, rationale, text)


def _status(text: str) -> str:
    """The first status named. Tools add "Superseded by" below the old one, so that one wins."""
    lowered = text.lower()
    if re.search(r"(?<!partly )(?<!partially )super[sc]eded by", lowered):
        return "superseded"
    found = {
        match.start(): status
        for status, words in _STATUS_WORDS.items()
        if (match := re.search(rf"(?<!partly )(?<!partially )\b(?:{words})\b", lowered))
    }
    return found[min(found)] if found else ""
