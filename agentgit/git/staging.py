"""The staging area: what is staged, how the worktree differs from it, and staging files again."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from agentgit.git.raw_diff import ChangedFile, parse_raw
from agentgit.git.repo import Repo
from agentgit.model.ids import BlobId, RepoPath

# Each of these overrides something that a user's configuration may change.
_DIFF = (
    *("diff", "--cached", "-z", "-M", "--no-abbrev", "--no-relative", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--submodule=short", "--ignore-submodules=none"),
)
_PATCH = ("-U0", "--inter-hunk-context=0", "--full-index", "--src-prefix=a/", "--dst-prefix=b/")
_NEXT_FILE = b"\ndiff --git "
_PATH_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
_INDEX_PATIENCE_S = 2


class FilePatch(NamedTuple):
    """One file's part of a diff, from its header on."""

    blob: BlobId  # of the new version
    text: bytes


class UnstagedPaths(NamedTuple):
    """Where the worktree differs from the staging area."""

    modified: list[str]  # or deleted
    untracked: list[str]  # or only marked with `git add -N`; never an ignored file


class StagedDiff:
    """What is staged, against `base` or HEAD. Files over `max_bytes` count as binary.

    Git starts at once, and is stopped when the context ends. Ask for `files`, then `patches`.
    """

    def __init__(self, repo: Repo, max_bytes: int, base: str | None = None) -> None:
        arguments = ["-c", f"core.bigFileThreshold={max_bytes}", *_DIFF, "--raw", *_PATCH]
        if base:
            arguments.append(base)
        self._process = repo.start(*arguments, "--")
        self._chunks = self._process.stream()
        self._buffer = bytearray()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.stop()

    def files(self) -> list[ChangedFile]:
        return parse_raw(self._read_until(b"\0\0"))

    def patches(self) -> Iterator[FilePatch]:
        """Yield the patch of each file whose content changes."""
        while self._buffer or self._read_more():
            text = self._read_until(_NEXT_FILE)
            start = text.find(b"\nindex ")  # as in `index OLD..NEW 100644`
            if start >= 0:
                blobs = text[start : start + 140].split()[1]
                yield FilePatch(BlobId(blobs.partition(b"..")[2].decode()), text)

    def _read_until(self, separator: bytes) -> bytes:
        """Consume the output up to `separator`, or to its end."""
        searched = 0
        while (end := self._buffer.find(separator, searched)) < 0:
            searched = max(0, len(self._buffer) - len(separator))
            if not self._read_more():
                end = len(self._buffer)
                break
        part = bytes(self._buffer[:end])
        del self._buffer[: end + len(separator)]
        return part

    def _read_more(self) -> bool:
        chunk = next(self._chunks, b"")
        if not chunk:
            self._process.result().checked("diff")
            return False
        self._buffer += chunk
        return True


def staged_against(repo: Repo, commit: str) -> set[str]:
    """Return the paths whose staged version is not the one in `commit`."""
    return {file.path for file in parse_raw(repo.git(*_DIFF, "--raw", commit, "--").out)}


def blob_sizes(repo: Repo, blobs: Sequence[str]) -> dict[str, int]:
    """Return the size in bytes of each blob that is present."""
    request = "".join(f"{blob}\n" for blob in blobs).encode()
    rows = repo.git("cat-file", "--batch-check=%(objectsize)", stdin=request).text.split("\n")
    return {blob: int(row) for blob, row in zip(blobs, rows, strict=True) if row.isdigit()}


def partly_staged(repo: Repo, files: Sequence[ChangedFile]) -> set[RepoPath]:
    """Return the paths of those files whose working version is not the staged one.

    Hashing them needs no index, and is not fooled by assume-unchanged or skip-worktree.
    It sets `unfiltered` on a file that matches only without git's filters, for `stage_again`.
    """
    candidates = [file for file in files if _has_staged_mode(repo, file)]
    same = {file.path for file in _with_staged_content(repo, candidates, unfiltered=False)}
    # Git leaves CRLF alone in a file that was committed with it.
    others = [file for file in candidates if file.path not in same]
    for file in _with_staged_content(repo, others, unfiltered=True):
        file.unfiltered = True
        same.add(file.path)
    return {file.path for file in files} - same


def unstaged_paths(repo: Repo) -> UnstagedPaths:
    """Compare the whole worktree with the staging area."""
    listing_others = repo.start("ls-files", "-z", "--others", "--exclude-standard")
    options = ("--name-status", "-z", "--no-renames", "--no-relative", "--ignore-submodules")
    fields = _split_at_nul(repo.git("diff", *options).out)
    paths = UnstagedPaths(modified=[], untracked=[])
    for status, path in zip(fields[::2], fields[1::2], strict=True):
        if status == "A":
            paths.untracked.append(path)
        elif status in ("M", "D", "T"):
            paths.modified.append(path)
    for path in _split_at_nul(listing_others.finish().out):
        if not path.endswith("/"):  # a nested repository
            paths.untracked.append(path)
    return paths


def unignored_paths(repo: Repo) -> list[str]:
    """Return the tracked paths, and the untracked ones that are not ignored."""
    listing = repo.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return _split_at_nul(listing.out)


def check_out(repo: Repo, paths: Sequence[str], folder: str) -> None:
    """Write the staged versions under `folder`, as a checkout would: filters, modes, links."""
    if paths:
        options = ("--ignore-skip-worktree-bits", f"--prefix={folder}/", "-z", "--stdin")
        repo.git("checkout-index", *options, stdin=_join_with_nul(paths))


def stage_again(repo: Repo, files: Sequence[ChangedFile]) -> None:
    """Stage the working files' content, keep their staged modes, and update each `blob`."""
    for unfiltered in (False, True):
        group = [file for file in files if file.unfiltered == unfiltered]
        blobs = _hash_working_files(repo, group, unfiltered, store=True)
        for file, blob in zip(group, blobs, strict=True):
            file.blob = blob
    _update_index(repo, files, env={})
    # Under `git commit -- path` we see a throwaway index, and the real one waits in its lock.
    real_index = os.path.join(repo.git_dir, "index.lock")
    is_throwaway = os.path.basename(temporary_index(repo) or "").startswith("next-index-")
    if is_throwaway and os.path.exists(real_index):
        _update_index(repo, files, env={"GIT_INDEX_FILE": real_index})


def temporary_index(repo: Repo) -> str | None:
    """Return the index that git made for this one commit, as it does under `commit -a`."""
    named = repo.env.get("GIT_INDEX_FILE")
    usual = os.path.join(repo.git_dir, "index")
    if named and os.path.realpath(named) != os.path.realpath(usual):
        return named
    return None


def merge_files(repo: Repo, ours: str, base: str, theirs: str) -> bytes | None:
    """Return `base` with both files' changes, or None if they conflict or are not text."""
    done = repo.git("merge-file", "-p", "-q", ours, base, theirs, check=False)
    return None if done.code else done.out


def _has_staged_mode(repo: Repo, file: ChangedFile) -> bool:
    """Whether the working file is a regular one, and is executable only if the staged one is."""
    path = os.path.join(repo.worktree(), file.path)
    if not os.path.isfile(path) or os.path.realpath(path) != path:
        return False
    if not repo.flag("core.filemode", True):
        return True
    is_executable = bool(os.stat(path).st_mode & 0o100)
    return is_executable == (file.mode == "100755")


def _with_staged_content(
    repo: Repo, files: Sequence[ChangedFile], unfiltered: bool
) -> list[ChangedFile]:
    blobs = _hash_working_files(repo, files, unfiltered, store=False)
    return [file for file, blob in zip(files, blobs, strict=True) if file.blob == blob]


def _hash_working_files(
    repo: Repo, files: Sequence[ChangedFile], unfiltered: bool, store: bool
) -> list[BlobId]:
    if not files:
        return []
    command = ["hash-object", "--stdin-paths"]
    if unfiltered:
        command.append("--no-filters")
    if store:
        command.append("-w")
    quoted_paths = "".join(f'"{file.path.translate(_PATH_ESCAPES)}"\n' for file in files)
    blobs = repo.git(*command, stdin=os.fsencode(quoted_paths)).text.split()
    return [BlobId(blob) for blob in blobs]


def _update_index(repo: Repo, files: Sequence[ChangedFile], env: dict[str, str]) -> None:
    entries = _join_with_nul([f"{file.mode} {file.blob}\t{file.path}" for file in files])
    deadline = time.monotonic() + _INDEX_PATIENCE_S  # an editor's `git status` may hold the lock
    update = ("update-index", "-z", "--index-info")
    while True:
        is_last_try = time.monotonic() > deadline
        if repo.git(*update, stdin=entries, env=env, check=is_last_try).code == 0:
            break
        time.sleep(0.05)
    refresh = ("add", "--refresh", "--pathspec-from-file=-", "--pathspec-file-nul")
    repo.git(*refresh, stdin=_join_with_nul([file.path for file in files]), env=env, check=False)


def _join_with_nul(names: Sequence[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))


def _split_at_nul(listing: bytes) -> list[str]:
    return os.fsdecode(listing).split("\0")[:-1]
