"""Finds the files of Entire's checkpoints, in either of the places where it keeps them.

A checkpoint is a tree with a numbered folder for each session. It is the root of a ref of its own,
`refs/entire/checkpoints/<end of id>/<id>`, or else the folder `<id[:2]>/<id[2:]>` on one branch.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.commit_files import files_of_each
from agentgit.git.objects import list_files
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, RepoPath

BRANCH = "entire/checkpoints/v1"
REFS = "refs/entire/checkpoints"
CHECKPOINT_ID = r"[0-9A-HJKMNP-TV-Z]{26}|[0-9a-f]{12}"  # a ULID, or the older form
METADATA = "metadata.json"
_REF = re.compile(rf"{REFS}/\w\w/({CHECKPOINT_ID})")
_PATH_ON_BRANCH = re.compile(r"([0-9a-f]{2})/([0-9a-f]{10})/(.*)")
_SESSION_FILE = re.compile(r"(?:(\d{1,6})/)?([^/]+)")


class Folder(NamedTuple):
    checkpoint: str
    number: str  # of the session; empty at the top of the checkpoint

    @property
    def name(self) -> str:
        return f"checkpoint {self.checkpoint}/{self.number}".rstrip("/")


class Listing(NamedTuple):
    folders: dict[Folder, dict[str, BlobId]]  # in order, each with its files by name
    unknown: list[str]  # the refs and paths that are in neither layout


def list_checkpoints(repo: Repo, sources: Sequence[str]) -> Listing:
    """`sources` are branches, checkpoints' refs, or `REFS` itself. By default, all are read."""
    refs, branches = _resolve(repo, sources)
    unknown: list[str] = []
    folders: dict[Folder, dict[str, BlobId]] = {}

    def add(checkpoint: str, path: str, blob: BlobId) -> None:
        if found := _SESSION_FILE.fullmatch(path):
            folders.setdefault(Folder(checkpoint, found[1] or ""), {}).setdefault(found[2], blob)

    for ref, files in zip(refs, files_of_each(repo, list(refs.values())), strict=True):
        if (named := _REF.fullmatch(ref)) and METADATA in files:
            for path, blob in files.items():
                add(named[1], path, blob)
        else:
            unknown.append(ref)
    # A checkpoint that was moved to a ref stays on the branch too, and Entire reads the ref.
    moved = {folder.checkpoint for folder in folders}
    for path, blob in _files_on(repo, branches):
        if found := _PATH_ON_BRANCH.fullmatch(path):
            if found[1] + found[2] not in moved:
                add(found[1] + found[2], found[3], blob)
        elif path.endswith(f"/{METADATA}") and path.count("/") <= 3:
            unknown.append(path)
    described = {folder: files for folder, files in sorted(folders.items()) if METADATA in files}
    return Listing(described, unknown)


def _resolve(repo: Repo, sources: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """Returns the checkpoints' refs with their tips, and the branches' tips."""
    refs: dict[str, str] = {}
    branches: list[str] = []
    for source in sources:
        if source.startswith(REFS) and (matching := repo.refs(source)):
            refs |= matching
        else:
            branches.append(repo.commit(source))
    if not sources:
        refs |= repo.refs(REFS)
        branches += repo.refs(f"refs/heads/{BRANCH}", f"refs/remotes/*/{BRANCH}").values()
    if not refs and not branches:
        raise AgentGitError(
            f"Entire's checkpoints are not here; get them with `git fetch origin "
            f"'{REFS}/*:{REFS}/*'`, or the older ones with `git fetch origin {BRANCH}:{BRANCH}`"
        )
    return refs, branches


def _files_on(repo: Repo, branches: list[str]) -> Iterator[tuple[RepoPath, BlobId]]:
    for tip in dict.fromkeys(branches):
        yield from list_files(repo, tip)
