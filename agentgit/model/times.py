"""Times as records store them and as people type them."""

from __future__ import annotations

import re
import time

from agentgit.errors import AgentGitError

_SECONDS_IN = {
    "second": 1,
    "minute": 60,
    "hour": 3600,
    "day": 86400,
    "week": 7 * 86400,
    "month": 30 * 86400,
    "year": 365 * 86400,
}
_FORMAT = "%Y-%m-%dT%H:%M:%S"


def now() -> str:
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return f"{time.strftime(_FORMAT, time.gmtime(seconds))}.{nanoseconds // 1000:06d}Z"


def stamp(seconds: float) -> str:
    return time.strftime(_FORMAT + "Z", time.gmtime(seconds))


def parse_instant(text: str, label: str) -> str:
    """Any ISO 8601 time with a zone, as `YYYY-MM-DDTHH:MM:SSZ`."""
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(text.strip().upper())
        if moment.tzinfo is not None:
            return moment.astimezone(UTC).replace(microsecond=0).isoformat()[:19] + "Z"
        problem = "has no time zone"
    except (ValueError, OverflowError):
        problem = "is not an ISO 8601 time"
    raise AgentGitError(f"{label} {text!r} {problem}; write it like 2026-03-01T09:00:00Z")


def parse_bound(text: str, label: str, end: bool = False) -> str:
    """A filter's date, time or age as a UTC stamp. No zone means local time, as in git.

    With `end`, a whole day counts up to its last second.
    """
    from datetime import date, datetime, timedelta

    words = text.strip().lower()
    if age := re.fullmatch(r"(\d{1,6})[ .]*([a-z]+?)s?(?:[ .]+ago)?", words):
        units = [size for name, size in _SECONDS_IN.items() if name.startswith(age[2])]
        if len(units) == 1:
            return stamp(max(0, time.time() - int(age[1]) * units[0]))
    if words in ("today", "yesterday"):
        words = str(date.today() - timedelta(days=words == "yesterday"))
    try:
        moment = datetime.fromisoformat(re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", words.upper()))
        if end and len(words) <= len("2026-03-01"):
            moment += timedelta(days=1, seconds=-1)
        return stamp(moment.timestamp())
    except (ValueError, OverflowError):
        raise AgentGitError(
            f"{label} {text!r} is not a clear date; write 2026-03-01, yesterday or '2 weeks ago'"
        ) from None
