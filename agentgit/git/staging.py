"""The staging area, asked only about the paths in it that changed."""

from __future__ import annotations

import os
import time

from agentgit.git.raw_diff import Changed, parse_raw

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from agentgit.git.repo import Repo

# Each of these overrides something that a user's configuration may change.
_DIFF = (
    *("diff", "--cached", "-z", "-M", "--no-abbrev", "--no-relative", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--submodule=short", "--ignore-submodules=none"),
)
_PATCH = ("-U0", "--inter-hunk-context=0", "--full-index", "--src-prefix=a/", "--dst-prefix=b/")
_NEXT_FILE = b"\ndiff --git "
_INDEX_PATIENCE_S = 2


class StagedDiff:
    """What is staged, against `base` or HEAD. Files over `largest` bytes count as binary.

    Git starts at once. Ask for `files` first, and then for `patches`.
    """

    def __init__(self, repo: Repo, largest: int, base: str | None = None) -> None:
        threshold = ("-c", f"core.bigFileThreshold={largest}")
        against = (base,) if base else ()
        self._process = repo.start(*threshold, *_DIFF, "--raw", *_PATCH, *against, "--")
        self._chunks = self._process.stream()
        self._buffer = bytearray()

    def files(self) -> list[Changed]:
        return parse_raw(self._read_to(b"\0\0"))

    def stop(self) -> None:
        self._process.stop()

    def patches(self) -> Iterator[tuple[str, bytes]]:
        """Each changed file's new blob, and its patch."""
        while self._buffer or self._fill():
            patch = self._read_to(_NEXT_FILE)
            if (at := patch.find(b"\nindex ")) >= 0:
                ids = patch[at + 7 : at + 140].split()[0]
                yield ids.partition(b"..")[2].decode(), patch

    def _read_to(self, mark: bytes) -> bytes:
        searched = 0
        while (end := self._buffer.find(mark, searched)) < 0:
            searched = max(0, len(self._buffer) - len(mark))
            if not self._fill():
                end = len(self._buffer)
                break
        part = bytes(self._buffer[:end])
        del self._buffer[: end + len(mark)]
        return part

    def _fill(self) -> bool:
        chunk = next(self._chunks, b"")
        self._buffer += chunk
        if not chunk:
            self._process.result().checked("diff")
        return bool(chunk)


def staged_against(repo: Repo, commit: str) -> set[str]:
    """The paths whose staged version is not the one in `commit`."""
    return {file.path for file in parse_raw(repo.git(*_DIFF, "--raw", commit, "--").out)}


def partly_staged(repo: Repo, files: Sequence[Changed]) -> set[str]:
    """Those whose working file is not what is staged.

    Hashing them needs no index, and is not fooled by assume-unchanged or skip-worktree.
    """
    root, minds_modes = repo.worktree(), repo.flag("core.filemode", True)

    def could_match(file: Changed) -> bool:
        path = os.path.join(root, file.path)
        if not os.path.isfile(path) or os.path.realpath(path) != path:
            return False
        return not minds_modes or bool(os.stat(path).st_mode & 0o100) == (file.mode == "100755")

    def matching(some: list[Changed], *flags: str) -> list[Changed]:
        blobs = _hash(repo, some, *flags)
        return [file for file, blob in zip(some, blobs, strict=True) if file.blob == blob]

    candidates = list(filter(could_match, files))
    same = {file.path for file in matching(candidates)}
    # Git leaves CRLF alone in a file that was committed with it.
    for file in matching([file for file in candidates if file.path not in same], "--no-filters"):
        file.unfiltered = True
        same.add(file.path)
    return {file.path for file in files} - same


def _hash(repo: Repo, files: Sequence[Changed], *flags: str) -> list[str]:
    if not files:
        return []
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
    names = os.fsencode("".join(f'"{file.path.translate(escapes)}"\n' for file in files))
    return repo.git("hash-object", *flags, "--stdin-paths", stdin=names).text.split()


def unstaged_paths(repo: Repo) -> tuple[list[str], list[str]]:
    """In the whole worktree: the staged paths that differ there, and the paths not staged."""
    others = repo.start("ls-files", "-z", "--others", "--exclude-standard")
    options = ("--name-status", "-z", "--no-renames", "--no-relative", "--ignore-submodules")
    rows = _names(repo.git("diff", *options).out)
    changes = list(zip(rows[::2], rows[1::2], strict=True))
    intended = [path for status, path in changes if status == "A"]
    untracked = [path for path in _names(others.finish().out) if not path.endswith("/")]
    return [path for status, path in changes if status in "MDT"], intended + untracked


def unignored_paths(repo: Repo) -> list[str]:
    """Return the tracked paths, and the untracked ones that are not ignored."""
    return _names(repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard").out)


def check_out(repo: Repo, paths: Sequence[str], folder: str) -> None:
    """Write the staged versions under `folder`, as a checkout would: filters, modes, links."""
    if paths:
        options = ("--ignore-skip-worktree-bits", f"--prefix={folder}/", "-z", "--stdin")
        repo.git("checkout-index", *options, stdin=_listing(paths))


def stage_again(repo: Repo, files: Sequence[Changed]) -> None:
    """Stage the working files' content, and keep their staged modes."""
    for unfiltered, flags in ((False, ("-w",)), (True, ("-w", "--no-filters"))):
        some = [file for file in files if file.unfiltered == unfiltered]
        for file, blob in zip(some, _hash(repo, some, *flags), strict=True):
            file.blob = blob
    entries = _listing([f"{file.mode} {file.blob}\t{file.path}" for file in files])
    indexes: list[dict[str, str]] = [{}]
    # Under `git commit -- path` we see a throwaway index, and the real one waits in its lock.
    real = os.path.join(repo.git_dir, "index.lock")
    if os.path.basename(uses_other_index(repo) or "").startswith("next-index-"):
        indexes += [{"GIT_INDEX_FILE": real}] if os.path.exists(real) else []
    for env in indexes:
        _update_index(repo, entries, env)
        refresh = ("add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul")
        repo.git(*refresh, stdin=_listing([file.path for file in files]), env=env, check=False)


def _update_index(repo: Repo, entries: bytes, env: dict[str, str]) -> None:
    give_up = time.monotonic() + _INDEX_PATIENCE_S  # an editor's `git status` may hold the lock
    command = ("update-index", "-z", "--index-info")
    while repo.git(*command, stdin=entries, env=env, check=time.monotonic() > give_up).code:
        time.sleep(0.05)


def uses_other_index(repo: Repo) -> str | None:
    """The index that git made for this one commit, as under `commit -a`."""
    named = repo.env.get("GIT_INDEX_FILE")
    usual = os.path.realpath(os.path.join(repo.git_dir, "index"))
    return named if named and os.path.realpath(named) != usual else None


def merge_files(repo: Repo, ours: str, base: str, theirs: str) -> bytes | None:
    """Both files' changes to `base`; None if they conflict or are not text."""
    done = repo.git("merge-file", "-p", "-q", ours, base, theirs, check=False)
    return None if done.code else done.out


def _listing(names: Sequence[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))


def _names(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]
