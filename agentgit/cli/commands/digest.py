"""Write the reasoning behind a pull request, as Markdown.

It gives the decisions, dead ends, risks, assumptions and open questions behind A..B, and
the earlier reasons that the change makes stale, retires, supersedes or confirms. Held
records are left out. --post reads its token from GITHUB_TOKEN or GITEA_TOKEN.
"""

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser, count
from agentgit.errors import AgentGitError
from agentgit.report.digest_markdown import digest_markdown
from agentgit.service.digest import Digest, digest
from agentgit.service.post_digest import MAX_POSTED, PullRequest, find_pull_request, post_digest

WRITES = True
_FITS_A_COMMENT = 60_000  # GitHub takes 65,536 characters
_SHORTEST = 1000


def configure(parser: Parser) -> None:
    parser.add_argument("range", metavar="A..B", help="commits; one alone is its own change")
    parser.add_argument(
        "--max-length",
        type=count,
        default=_FITS_A_COMMENT,
        metavar="N",
        help=f"in characters; by default {_FITS_A_COMMENT}, and 0 for no limit",
    )
    parser.add_argument("--strict", action="store_true", help="exit 1 if a reason goes stale")
    parser.add_argument("--held", action="store_true", help="held records too")
    add = parser.add_argument
    add("--post", action="store_true", help="keep it as one comment on the pull request")
    add("--pr", type=count, default=0, metavar="N", help="the pull request; in CI, the run's own")
    add("--host", choices=["github", "gitea"], default="", help="by default, github")
    add("--repo", dest="repository", default="", metavar="OWNER/NAME", help="the repository there")
    add("--url", default="", help="the address of Gitea, or of GitHub Enterprise's API")


def run(call: Call) -> int:
    if 0 < call.max_length < _SHORTEST:
        raise AgentGitError(f"--max-length leaves no room; give {_SHORTEST} or more, or 0")
    pull_request = _pull_request(call)
    found = digest(call.caller, call.range, with_held=call.held)
    if pull_request:
        _post(call, pull_request, found)
    elif call.json:
        emit(found.as_json())
    else:
        say(*digest_markdown(found, call.max_length).splitlines())
    return 1 if call.strict and found.stale else 0


def _pull_request(call: Call) -> PullRequest | None:
    given = PullRequest(call.host, call.url, call.repository, call.pr)
    if not call.post:
        if any(given):
            raise AgentGitError("--pr, --host, --repo and --url say where to post; add --post")
        return None
    if call.held:
        raise AgentGitError("a held record stays on this machine; drop --held, or release it")
    return find_pull_request(call.caller, given, call.dry_run)


def _post(call: Call, pull_request: PullRequest, found: Digest) -> None:
    markdown = digest_markdown(found, min(call.max_length or MAX_POSTED, MAX_POSTED))
    posted = None if call.dry_run else post_digest(call.caller, pull_request, markdown)
    if call.json:
        emit(found.as_json() | {"comment": posted and posted.as_json(), "dry_run": call.dry_run})
    elif posted:
        say(f"Comment {posted.action}: {posted.url}")
    else:
        place = f"{pull_request.repository}#{pull_request.number} at {pull_request.url}"
        say(f"Would post to {place}:", "", *markdown.splitlines())
