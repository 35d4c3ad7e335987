"""A record as one line of a list."""

from agentgit.cli.output import Piece
from agentgit.model.ids import short_session
from agentgit.model.record import Record

_KIND_STYLES = {"decision": "blue", "dead_end": "red", "risk": "magenta", "question": "magenta"}


def kind_style(kind: str) -> str:
    return f"bold {_KIND_STYLES.get(kind, 'cyan')}"


def byline(record: Record) -> str:
    """Return who wrote a record, as `agent/session`, or what it was learnt from."""
    if record.derived:
        return f"from {record.derived.describe()}"
    return f"{record.agent}/{short_session(record.session)}"


def one_line(record: Record, indent: str = "") -> list[Piece]:
    """Return a record as `log` lists it."""
    return [
        (f"{indent}{record.short_id} ", "yellow"),
        (f"{record.time[:10]} ", "dim"),
        (f"{record.shown_kind:10} ", kind_style(record.kind)),
        (f"[foreign: {record.foreign}] " if record.foreign else "", "red"),
        (record.summary, ""),
        (f"  ({byline(record)})", "dim"),
    ]
