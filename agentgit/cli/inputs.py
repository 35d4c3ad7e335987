"""Reading what a command is given: files, stdin, filters, revisions."""

from __future__ import annotations

import json
import sys

from agentgit.errors import AgentGitError
from agentgit.model.encoding import MAX_RECORD_BYTES, MalformedRecordError, parse_json
from agentgit.model.record import Json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.cli.parser import Call, Parser
    from agentgit.index.queries import Filter


def read_input(name: str, limit: int) -> bytes:
    """The bytes of a file, or of stdin for `-`."""
    if name == "-":
        data = sys.stdin.buffer.read(limit + 1) if sys.stdin else b""
    else:
        try:
            with open(name, "rb") as file:
                data = file.read(limit + 1)
        except OSError as error:
            raise AgentGitError(f"cannot read {name}: {error.strerror}; check the path") from None
    if len(data) > limit:
        raise AgentGitError(f"the input is over {limit >> 20} MiB; shorten it")
    return data


def read_object(name: str, remedy: str) -> Json:
    """One JSON object from a file, or from stdin for `-`, however it was saved."""
    data = read_input(name, MAX_RECORD_BYTES)
    try:
        value = parse_json(data.decode(json.detect_encoding(data)).encode())
        if not isinstance(value, dict):
            raise MalformedRecordError("it is not one JSON object")
    except (MalformedRecordError, UnicodeError) as problem:
        source = "stdin" if name == "-" else name
        raise AgentGitError(f"cannot use {source}: {problem}; {remedy}") from None
    return value


def add_filters(parser: Parser) -> None:
    """The filters that `log` and its kin share. Each may be repeated."""
    for flag, value, meaning in (
        ("--kind", "KIND", "only this kind"),
        ("--agent", "NAME", "only this agent's"),
        ("--session", "ID", "only this session's"),
        ("--author", "TEXT", "only where the person's name or address holds this"),
        ("--tag", "TAG", "only with this tag"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=value, help=meaning)
    parser.add_argument("--since", "--after", metavar="DATE", help="2026-03-01, or '2 weeks ago'")
    parser.add_argument("--until", "--before", metavar="DATE", help="up to the end of that day")
    parser.add_argument("--all", action="store_true", help="bookkeeping records too")


def read_filter(call: Call, paths: list[str], revisions: list[str] | None = None) -> Filter:
    """Given `revisions`, even none, it also follows code that moved into `paths`."""
    from agentgit.index.queries import Filter
    from agentgit.model.ids import printable
    from agentgit.model.kinds import KINDS, kind_name
    from agentgit.model.record import BOOKKEEPING
    from agentgit.model.times import parse_bound

    def split(values: list[str]) -> list[str]:
        parts = (part.strip() for value in values for part in printable(value).split(","))
        return [part for part in parts if part]

    kinds = [kind_name(kind) for kind in split(call.kind)]
    for kind in set(kinds) - {*KINDS, *BOOKKEEPING, "debrief", "task"}:
        if not call.index.query("SELECT 1 FROM entries WHERE kind = ? LIMIT 1", [kind]):
            raise AgentGitError(f"{kind!r} is not a kind; use one of {', '.join(KINDS)}, debrief")
    wanted = Filter(
        kinds=kinds,
        agents=split(call.agent),
        sessions=call.session,
        authors=[printable(author) for author in call.author],
        tags=split(call.tag),
        paths=[call.workspace.repo.relative(path) for path in paths],
        since=call.since and parse_bound(call.since, "--since"),
        until=call.until and parse_bound(call.until, "--until", end=True),
        bookkeeping=call.all,
    )
    if revisions is not None and (revisions or paths):
        from agentgit.blame.commit_records import records_behind, records_moved_to

        wanted.ids = records_behind(call.index, revisions) if revisions else None
        wanted.moved_ids = records_moved_to(call.index, wanted.paths)
    return wanted
