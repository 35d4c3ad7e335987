"""Packing loose objects.

`git gc --auto` alone will not do. Publishing leaves each append's commit and trees unreachable. Gc
before git 2.41 makes such objects loose, even from a pack, keeps them so for two weeks, and then
complains of their number. So they spend those weeks in packs that are marked `.keep`, which gc
leaves alone. Once the mark is gone, they are old enough for gc to delete outright.
"""

import os
import time
from contextlib import suppress
from glob import glob

from agentgit.git.command import DURABLE
from agentgit.git.repo import Repo
from agentgit.model.ids import is_hash

_SAMPLE_FOLDER = "17"  # one of the 256, as git samples
_DUE_AT = 8  # objects in that folder: about 2,000 in all
_PACK_PREFIX = "agentgit"
_KEPT_S = 15 * 24 * 3600  # a day more than gc waits


def packing_is_due(repo: Repo) -> bool:
    """Whether there are many loose objects, and `gc.auto` has not turned packing off."""
    if repo.setting("gc.auto") == "0":
        return False
    try:
        return len(os.listdir(os.path.join(repo.common_dir, "objects", _SAMPLE_FOLDER))) >= _DUE_AT
    except OSError:
        return False


def is_collecting_garbage(repo: Repo) -> bool:
    """Whether `git gc` is running, or was killed and has not run since."""
    return os.path.exists(os.path.join(repo.common_dir, "gc.pid"))


def pack_loose_objects(repo: Repo, marker_file: str) -> None:
    """Pack them, reachable or not, then let git do whatever other maintenance is due.

    Commits that hold `marker_file` are the records' own.
    """
    objects = os.path.join(repo.common_dir, "objects")
    _release_old_packs(os.path.join(objects, "pack"))
    if ours := _loose_commits_and_trees(repo, objects, marker_file):
        prefix = os.path.join(objects, "pack", _PACK_PREFIX)
        command = (*DURABLE, "pack-objects", "-q", "--delta-base-offset", prefix)
        for name in repo.git(*command, stdin="".join(ours).encode()).text.split():
            with open(f"{prefix}-{name}.keep", "w") as mark:
                mark.write("agentgit removes this mark after 15 days. It is safe to delete.\n")
        repo.git("prune-packed")
    repo.git("maintenance", "run", "--task=loose-objects")
    repo.git("prune-packed")
    repo.git("maintenance", "run", "--auto")


def _release_old_packs(folder: str) -> None:
    for name in glob(f"{_PACK_PREFIX}-*.keep", root_dir=folder):
        mark = os.path.join(folder, name)
        with suppress(FileNotFoundError):
            if time.time() - os.stat(mark).st_mtime > _KEPT_S:
                os.unlink(mark)


def _loose_commits_and_trees(repo: Repo, objects: str, marker_file: str) -> list[str]:
    """Lines for `pack-objects`. They name no blob, so a kept pack holds no record's text."""
    names = (name.replace("/", "") for name in glob("[0-9a-f][0-9a-f]/*", root_dir=objects))
    loose = set(filter(is_hash, names))
    commits = list(repo.reader.commits_among(list(loose)))
    markers = repo.reader.ids([f"{commit}:{marker_file}" for commit in commits])
    ours = "".join(f"{commit}\n" for commit, found in zip(commits, markers, strict=True) if found)
    if not ours:
        return []
    options = ("--objects", "--no-walk", "--filter=blob:none", "--missing=allow-any", "--stdin")
    listing = repo.git("rev-list", *options, stdin=ours.encode(), check=False).text
    ids = (row.partition(" ")[0] for row in listing.split("\n"))
    return [f"{oid}\n" for oid in ids if oid in loose]
