"""Tells the imported notes that only say how a pull request stood on the day they were written."""

import re

from agentgit.model.record import Record

_WORK = r"(?:PR|MR|pull request|merge request|branch(?= \S*[/-]))"
_NAME = r"(?: #?\d+| \S*[/-]\S+)?"
_STATE = (
    r"(?:ready|in draft|a draft|draft\b|approved|superseded|awaiting|waiting|pending|merges"
    r"|not (?:yet )?(?:been )?(?:merged|pushed|created|opened|marked|reviewed)"
    r"|(?:is|was|been|still) (?:merged|pushed|created|opened|open|closed)"
    r"|needs? (?:to )?(?:be )?(?:a )?(?:human )?(?:review|approv|rebas|merg|creat|push))"
)
_CHATTER = "|".join(
    (
        rf"(?<!this )(?<!future )(?<!separate )\b{_WORK}{_NAME}(?: \w+){{0,7}} {_STATE}",
        r"\b(?:needs?|awaiting|waiting (?:for|on)) (?:a |the )?(?:PR|CI|review|approval)\b",
        r"^after #\d+ merges",
        r"\b(?:reply|respond) to\b.{0,60}\b(?:PR|review|comment)",
        r"^(?:need to )?(?:open|create|merge|update|close|rebase) (?:a |the )?PR\b",
        r"\bneeds? to (?:be committed|commit|push)\b|\bnot (?:yet )?committed\b",
    )
)


def is_status_chatter(record: Record) -> bool:
    """Another tool's summary lists such things as open items. One written on purpose is kept."""
    if not record.field_text("imported_from") or record.kind not in ("risk", "question"):
        return False
    return bool(re.search(_CHATTER, record.summary[:500], re.IGNORECASE))
