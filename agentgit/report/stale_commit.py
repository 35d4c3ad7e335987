"""Draws the commit that made a reason stale, with the part of its diff that did so."""

from agentgit.report.markup import Content, Html, tag, time_tag
from agentgit.report.wording import counted, shortened
from agentgit.service.report import ADDED, GAP, REMOVED, FileDiff, StaleCause, utc_text

_MAX_LINE = 500
_ELEMENTS = {ADDED: "ins", REMOVED: "del"}


def commit_in_full(cause: StaleCause) -> Html:
    commit = cause.commit
    about: list[Content] = [
        tag("code", commit.id[:8]),
        tag("span", shortened(commit.author, 100)),
        time_tag(utc_text(commit.time)),
    ]
    if cause.merge:
        day = time_tag(utc_text(cause.merge.time))
        about.append(tag("span", "merged in ", tag("code", cause.merge.id[:8]), " on ", day))
    elif commit.is_merge:
        about.append(tag("span", "a merge, compared with its first parent"))
    return tag(
        "div.cause",
        tag("p.summary", shortened(commit.subject, _MAX_LINE)),
        tag("div.about", about),
        [_diff(diff) for diff in cause.diffs],
    )


def _diff(diff: FileDiff) -> Html:
    rows = []
    for sign, text in diff.lines:
        if sign == GAP:
            rows.append(tag("div.gap", f"{diff.path}, {text}"))
        else:
            rows.append(tag(_ELEMENTS.get(sign, "div"), shortened(text, _MAX_LINE)))
    if diff.left_out:
        rows.append(tag("div.gap", f"and {counted(diff.left_out, 'more line')}"))
    return tag("div.diff", rows)
