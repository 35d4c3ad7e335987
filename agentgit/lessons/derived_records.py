"""Makes a record out of something that history says."""

from collections.abc import Iterable

from agentgit.model.derived import Derivation
from agentgit.model.encoding import FORMAT_VERSION
from agentgit.model.ids import RecordId
from agentgit.model.record import Json, Record, make_record
from agentgit.model.redact import Redactor
from agentgit.model.times import stamp

MAX_SUMMARY = 200
MAX_REASON = 600
MAX_DETAIL = 2000
_LONGEST_SECRET = 10_000  # redaction reads this far past a cut, so that none is cut in half


def quoted(redactor: Redactor, text: str, limit: int) -> str:
    """Someone's words, with secrets masked, and cut at a space to about `limit` characters."""
    return shortened(masked(redactor, text, limit), limit)


def masked(redactor: Redactor, text: str, limit: int) -> str:
    """Enough of a text for its first `limit` characters to be kept, with secrets masked."""
    return str(redactor.mask(text[: limit + _LONGEST_SECRET], []))


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return (text[:limit].rpartition(" ")[0] or text[:limit]) + "…"


def derived_record(kind: str, derivation: Derivation, time: int, **content: object) -> Record:
    """Empty content is left out. Its `head` lets `status/` tell where it is known."""
    fields: Json = {name: value for name, value in content.items() if value}
    fields |= {"v": FORMAT_VERSION, "kind": kind, "time": stamp(time), "head": derivation.commit}
    fields["derived"] = derivation.as_json()
    return make_record(derivation.record_id(kind), fields)


def ending(derivation: Derivation, time: int, summary: str, ended: Iterable[RecordId]) -> Record:
    """A link that retires other learnt records, wherever its commit is in the history."""
    links = {"retires": sorted(ended)}
    return derived_record("link", derivation, time, summary=summary, links=links)
