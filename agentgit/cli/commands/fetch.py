"""Bring the remote's records here.

Those of any remote but the team's, or one that it trusts, stay foreign: `log`, `show` and
`digest` list them, and they have no other effect until `git agent accept`.
"""

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service.sync import Fetched, fetch

WRITES = True


def configure(parser: Parser) -> None:
    meaning = "a name, URL or path; by default, the one from init"
    parser.add_argument("remote", nargs="?", metavar="REMOTE", help=meaning)


def run(call: Call) -> None:
    fetched = fetch(call.caller, call.remote, call.dry_run)
    if call.json:
        emit(fetched.as_json())
    else:
        show(fetched)


def show(fetched: Fetched) -> None:
    if fetched.dry_run:
        say(f"{fetched.remote} has {'records' if fetched.has_news else 'nothing'} to fetch")
    else:
        for remote, count in [(fetched.remote, fetched.new_records), *fetched.trusted]:
            say(f"Fetched {plural(count, 'new record')} from {remote}")
    if fetched.is_foreign and fetched.new_records:
        say(f"They stay foreign, and only for reading, until `git agent accept {fetched.remote}`")
