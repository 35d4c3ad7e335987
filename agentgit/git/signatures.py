"""Who made a commit, and what git makes of its signature."""

from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

_MAX_NAME = 200
# By the letter that `git log --format=%G?` prints.
_VERDICTS = {
    "G": "good",
    "B": "bad",
    "U": "untrusted",
    "X": "expired",
    "Y": "expired",
    "R": "revoked",
}


class SignatureCheck(NamedTuple):
    """The committer that a commit claims, and the outcome of checking its signature."""

    committer: str  # Name <email>
    verdict: str  # none, good, bad, untrusted, expired, revoked, or unchecked (no key for it)
    signer: str = ""


def check_signature(repo: Repo, commit: CommitId) -> SignatureCheck:
    header = (repo.reader.raw_commit(commit) or b"").partition(b"\n\n")[0]
    line = header.partition(b"\ncommitter ")[2].partition(b"\n")[0].decode(errors="replace")
    committer = line[: line.rfind(">") + 1][:_MAX_NAME]  # the time follows
    if b"\ngpgsig" not in header:
        return SignatureCheck(committer, "none")
    done = repo.git("log", "-1", "--no-show-signature", "--format=%G?%GS", commit, check=False)
    answer = done.out.decode(errors="replace").strip()
    return SignatureCheck(committer, _VERDICTS.get(answer[:1], "unchecked"), answer[1:])
