"""The flags that choose records, which `log` and the commands like it share."""

from agentgit.cli.parser import Call, Parser
from agentgit.service.record_query import RecordQuery

_REPEATABLE = (
    ("--kind", "KIND", "only this kind"),
    ("--agent", "NAME", "only this agent's"),
    ("--session", "ID", "only this session's"),
    ("--author", "TEXT", "only where the person's name or address holds this"),
    ("--tag", "TAG", "only with this tag"),
)


def add_filters(parser: Parser) -> None:
    for flag, value, meaning in _REPEATABLE:
        parser.add_argument(flag, action="append", default=[], metavar=value, help=meaning)
    parser.add_argument("--since", "--after", metavar="DATE", help="2026-03-01, or '2 weeks ago'")
    parser.add_argument("--until", "--before", metavar="DATE", help="up to the end of that day")
    parser.add_argument("--all", action="store_true", help="bookkeeping records too")


def read_query(call: Call) -> RecordQuery:
    """The query that the flags of `add_filters` make, with the paths after `--`."""
    return RecordQuery(
        kinds=_split_at_commas(call.kind),
        agents=_split_at_commas(call.agent),
        sessions=call.session,
        authors=call.author,
        tags=_split_at_commas(call.tag),
        paths=call.paths or (),
        since=call.since,
        until=call.until,
        bookkeeping=call.all,
        refuse_unknown_kinds=True,
    )


def _split_at_commas(values: list[str]) -> list[str]:
    parts = [part.strip() for part in ",".join(values).split(",")]
    return [part for part in parts if part]
