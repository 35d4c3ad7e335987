"""Text on its way to a tracker mentions nobody, and cannot pass for one of our markers."""

import re

_BREAK = "\u200b"  # a space of no width
_MENTION = re.compile(
    r"(?<![A-Za-z0-9])@(?=\S)|&(?:#0*64|#x0*40|commat);"
    r"|linear\.app/[^/\s]+/(?=profiles/)"  # Linear turns the address of a profile into a mention
    r"|<!--(?= agentgit:)",
    re.IGNORECASE,
)
_FENCED = re.compile(r"(^```\w*\n(?:(?!.*```).*\n)*+```$)", re.MULTILINE)
_MAY_UNDO_A_FENCE = re.compile(r"```|~~~|<")


def without_mentions(text: str) -> str:
    """Plainly fenced code stays as it is: it notifies nobody, and people copy it."""
    parts = _FENCED.split(text)
    prose = parts[::2]
    if any(map(_MAY_UNDO_A_FENCE.search, prose)):
        return _break_mentions(text)
    parts[::2] = map(_break_mentions, prose)
    return "".join(parts)


def _break_mentions(text: str) -> str:
    return _MENTION.sub(rf"\g<0>{_BREAK}", text)


def as_written(text: str) -> str:
    """Undo `without_mentions`."""
    return text.replace(_BREAK, "")
