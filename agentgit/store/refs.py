"""The refs that hold records: their names, and where they stand."""

from agentgit.git.command import GitError
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

# Journal entries and debriefs are two *streams*. Each has refs and a history of its own.
JOURNALS = "journals"
DEBRIEFS = "debriefs"
STREAMS = (JOURNALS, DEBRIEFS)

LOCAL = "refs/agent/"
TRACKING = "refs/agent-remotes/"  # filled by the user's own `git fetch`
PRIVATE = "refs/agent-sync/"  # filled by agentgit's fetches and pushes
FOREIGN = "refs/agent-foreign/"  # the same, for a remote that is not trusted
BRANCHES = "refs/heads/agentgit/"  # on a remote that refuses custom refs
OUR_FOLDERS = "refs/agent*"

TRUST_KEY = "agent.trust"  # names a remote whose records count as the team's own


class RecordRefs(dict[str, CommitId]):
    """The commit at every ref that holds records, local or fetched, by the ref's full name."""

    any_broken = False  # whether a ref was left out because its object is gone

    def local(self, stream: str) -> CommitId | None:
        """The tip of this clone's own ref."""
        return self.get(LOCAL + stream)

    def tips(self, stream: str) -> set[CommitId]:
        """The tips of all the stream's refs, local and fetched."""
        return {tip for ref, tip in self.items() if ref.endswith(f"/{stream}")}

    def fetched(self, stream: str) -> dict[str, CommitId]:
        """The refs that show a remote's stream as it was last seen."""
        return {
            ref: tip
            for ref, tip in self.items()
            if ref.endswith(f"/{stream}") and not ref.startswith(LOCAL)
        }

    def fetched_tips(self, stream: str) -> dict[CommitId, str]:
        """Each distinct fetched commit of a stream, and the remote that it came from."""
        return {tip: _remote_of(ref) for ref, tip in self.fetched(stream).items()}

    def remotes(self) -> set[str]:
        """The remotes that records were fetched from."""
        return {_remote_of(ref) for ref in self if not ref.startswith(LOCAL)}


def record_refs(repo: Repo) -> RecordRefs:
    """Read the refs as they stand now, but for foreign ones, and any that names no commit."""
    refs = RecordRefs()
    try:
        found = repo.commit_refs(LOCAL, TRACKING, PRIVATE)
    except GitError:  # git gives up at a ref whose object is gone
        listed = repo.refs(LOCAL, TRACKING, PRIVATE)
        present = repo.reader.commits_among(list(listed.values()))
        found = {ref: CommitId(oid) for ref, oid in listed.items() if oid in present}
        refs.any_broken = True
    refs.update(
        {
            ref: tip
            for ref, tip in found.items()
            if ref.rpartition("/")[2] in STREAMS and not is_foreign_ref(repo, ref)
        }
    )
    return refs


def remotes_with_records(repo: Repo) -> set[str]:
    """The remotes on which records have been seen, trusted or not."""
    seen = {_remote_of(ref) for ref in repo.refs(TRACKING, PRIVATE, FOREIGN)}
    return seen.intersection(repo.remotes())


def is_foreign_ref(repo: Repo, ref: str) -> bool:
    """Whether a ref shows a remote that is not trusted.

    The user's own fetches fill such a ref from a remote that was once chosen, or by their refspec.
    """
    chosen = repo.setting("agent.remote")
    if chosen and ref.startswith(TRACKING):
        return _remote_of(ref) not in (chosen, *repo.config.get(TRUST_KEY, ()))
    return ref.startswith(FOREIGN)


def remote_prefix(as_branches: bool) -> str:
    """What the names of the refs start with on the remote."""
    return BRANCHES if as_branches else LOCAL


def fetch_refspec(remote: str, as_branches: bool) -> str:
    """The refspec by which the user's own `git fetch` brings records."""
    # A glob, since an exact refspec fails the user's fetch while the remote lacks the ref.
    return f"+{remote_prefix(as_branches)}*:{TRACKING}{remote}/*"


def is_records_ref(ref: str) -> bool:
    """Whether a ref of this clone holds records. Git tracks them too when they are branches."""
    as_branch = ref.endswith(tuple(f"/agentgit/{stream}" for stream in STREAMS))
    return as_branch or ref.startswith((LOCAL, TRACKING, PRIVATE, FOREIGN))


def _remote_of(fetched_ref: str) -> str:
    """The middle of `refs/FOLDER/REMOTE/STREAM`. A remote's name may hold slashes."""
    return fetched_ref.split("/", 2)[2].rpartition("/")[0]
