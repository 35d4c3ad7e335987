"""Refs that name no object. While there is one, git refuses to fetch, pull or collect garbage."""

import os
from collections.abc import Collection
from contextlib import suppress
from glob import glob

from agentgit.git.command import GitError
from agentgit.git.move_refs import drop_refs
from agentgit.git.objects import look_up, missing_objects
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId, is_hash
from agentgit.system.files import remove


def broken_refs(repo: Repo, folders: str) -> dict[str, str | None]:
    """The broken refs under `folders`, a glob, each with the missing object that it names.

    That is None for a ref whose file holds no id, as a loss of power can leave it.
    """
    refs = repo.refs(f"{folders}/**")
    found = look_up(repo, list(refs.values()))
    broken: dict[str, str | None] = {
        ref: oid for (ref, oid), present in zip(refs.items(), found, strict=True) if not present
    }
    for ref in glob(f"{folders}/**", root_dir=repo.common_dir, recursive=True):
        if ref not in refs and not ref.endswith(".lock") and _holds_no_id(repo, ref):
            broken[ref] = None
    return broken


def drop_broken_ref(repo: Repo, ref: str, missing: str | None) -> None:
    if missing:
        drop_refs(repo, {ref: missing})
    else:  # git will not delete what it cannot read
        remove(os.path.join(repo.common_dir, ref))


def is_whole(repo: Repo, tips: Collection[CommitId], beyond: CommitId | None = None) -> bool:
    """Whether every object that `tips` need is here. The history of `beyond` is not looked at."""
    try:
        return not tips or not missing_objects(repo, *tips, beyond=beyond)
    except GitError:  # git cannot walk past a missing commit
        return False


def dangling_commits(repo: Repo) -> list[CommitId]:
    """The commits that no ref or other commit leads to. This reads the whole history."""
    done = repo.git("fsck", "--connectivity-only", "--no-reflogs", env={"LC_ALL": "C"}, check=False)
    rows = (row.rpartition(" ") for row in done.text.split("\n"))
    return [CommitId(oid) for what, _, oid in rows if what == "dangling commit"]


def _holds_no_id(repo: Repo, ref: str) -> bool:
    with suppress(OSError), open(os.path.join(repo.common_dir, ref), "rb") as file:
        text = file.read(1000).decode(errors="replace").strip()
        return not (text.startswith("ref:") or (is_hash(text) and text.strip("0")))
    return False
