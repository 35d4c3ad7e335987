"""Tells files that people write from generated and vendored ones, by name and by attribute."""

import os
from collections.abc import Sequence

from agentgit.git.repo import Repo
from agentgit.model.ids import RepoPath
from agentgit.model.outbox_file import OUTBOX

_ATTRIBUTES = ("linguist-generated", "linguist-vendored")
_VENDORED_FOLDERS = {
    "node_modules",
    "vendor",
    "vendored",
    "third-party",
    "third_party",
    "bower_components",
    ".yarn",
}
_GENERATED_ENDINGS = (
    *("-lock.json", "-lock.yaml", "-lock.yml", ".lock.json", ".lock.yaml", ".lock.yml"),
    *(".lock", "/go.sum", ".min.js", ".min.css", ".js.map", ".css.map"),
    *("_pb2.py", "_pb2.pyi", ".pb.go", ".pb.cc", ".pb.h"),
)


def hand_written_files(
    repo: Repo, paths: Sequence[RepoPath], worktree: str | None = None
) -> list[RepoPath]:
    """Returns `paths` without the generated and vendored. `.gitattributes` outranks a name.

    Those files are read from the folder `worktree`, if one is given.
    """
    marked = _marked_as_generated(repo, paths, worktree)
    return [path for path in paths if not marked.get(path, _is_named_as_generated(path))]


def _marked_as_generated(
    repo: Repo, paths: Sequence[RepoPath], worktree: str | None
) -> dict[str, bool]:
    """Returns what the attributes say of each path, for those that they say anything about."""
    listing = os.fsencode("".join(f"{path}\0" for path in paths))
    # The worktree's attributes are enough, and a large staging area is slow to read.
    env = {"GIT_INDEX_FILE": os.path.join(repo.git_dir, "agentgit", "no-index")}
    command = ["check-attr", "-z", "--stdin", *_ATTRIBUTES]
    if worktree:
        env |= {"GIT_DIR": repo.git_dir, "GIT_WORK_TREE": worktree}
        done = repo.start("-C", worktree, *command, env=env).finish(listing).checked("check-attr")
    else:
        done = repo.git(*command, stdin=listing, env=env)
    fields = os.fsdecode(done.out).split("\0")  # path, attribute, value, and so on
    marked = {}
    for path, value in zip(fields[::3], fields[2::3], strict=False):
        if value in ("set", "true"):
            marked[path] = True
        elif value in ("unset", "false"):
            marked.setdefault(path, False)
    return marked


def _is_named_as_generated(path: RepoPath) -> bool:
    if path.startswith(f"{OUTBOX}/"):
        return True
    folders = path.split("/")[:-1]
    return not _VENDORED_FOLDERS.isdisjoint(folders) or f"/{path}".endswith(_GENERATED_ENDINGS)
