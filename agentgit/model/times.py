"""Times as records store them and as people type them."""

import re
import time
from datetime import UTC, date, datetime, timedelta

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
_LATEST_COMMIT_TIME = 1 << 37  # a commit may claim one that the C library refuses
_DAYS_AGO = {"today": 0, "yesterday": 1}
_FORMAT = "%Y-%m-%dT%H:%M:%S"


def now() -> str:
    """The time of a new record, in UTC and to the microsecond."""
    return record_time(time.time_ns())


def record_time(time_ns: int) -> str:
    """Nanoseconds since 1970, as `now` would have given them."""
    seconds, nanoseconds = divmod(time_ns, 10**9)
    return f"{time.strftime(_FORMAT, time.gmtime(seconds))}.{nanoseconds // 1000:06d}Z"


def stamp(seconds: float) -> str:
    """Seconds since 1970 as `YYYY-MM-DDTHH:MM:SSZ`."""
    return time.strftime(_FORMAT + "Z", time.gmtime(seconds))


def parse_instant(text: str, label: str) -> str:
    """Any ISO 8601 time with a zone, as `YYYY-MM-DDTHH:MM:SSZ`."""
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
    words = text.strip().lower()
    if age := re.fullmatch(r"(\d{1,6})[ .]*([a-z]+?)s?(?:[ .]+ago)?", words):
        number, unit = age.groups()
        lengths = [seconds for name, seconds in _SECONDS_IN.items() if name.startswith(unit)]
        if len(lengths) == 1:
            return stamp(max(0, time.time() - int(number) * lengths[0]))
    if words in _DAYS_AGO:
        words = str(date.today() - timedelta(days=_DAYS_AGO[words]))
    with_dashes = re.sub(r"^(\d{4})[/.](\d\d)[/.]", r"\1-\2-", words.upper())
    try:
        moment = datetime.fromisoformat(with_dashes)
        if end and len(words) <= len("2026-03-01"):
            moment += timedelta(days=1, seconds=-1)
        return stamp(moment.timestamp())
    except (ValueError, OverflowError):
        raise AgentGitError(
            f"{label} {text!r} is not a clear date; write 2026-03-01, yesterday or '2 weeks ago'"
        ) from None


def today() -> str:
    """The day that it is here, as `YYYY-MM-DD`."""
    return date.today().isoformat()


def utc_day(seconds: int) -> str:
    """The day of a commit's time, as `YYYY-MM-DD`."""
    return time.strftime("%Y-%m-%d", time.gmtime(min(seconds, _LATEST_COMMIT_TIME)))


def local_day(utc_stamp: str) -> str:
    """The day, as `YYYY-MM-DD`, that it is here at that time."""
    try:
        return datetime.fromisoformat(utc_stamp).astimezone().date().isoformat()
    except (ValueError, OverflowError):  # at the very ends of the calendar
        return utc_stamp[:10]
