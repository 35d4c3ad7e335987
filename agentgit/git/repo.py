"""A repository: where it is, its configuration, and the way to run git in it."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.git.command import GitProcess, GitResult
from agentgit.git.object_reader import ObjectReader
from agentgit.git.path_spelling import as_on_disk
from agentgit.model.ids import CommitId, RepoPath
from agentgit.model.spelling import composed

# What git sets for a hook. They must not steer a command that names another repository.
_LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
# These would change how git reads our paths, or the diffs that we parse.
_UNWANTED_VARIABLES = (
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)
_NEARBY_COMMITS = 40
_USUAL_COMMIT_BYTES = 1 << 16


class Head(NamedTuple):
    """What is checked out."""

    commit: CommitId | None  # None before the first commit
    branch: str | None  # None when HEAD is detached


class Discovery:
    """Git at work on finding a repository and its configuration, for `Repo` to take up.

    Start one before slow imports, and its answers are ready when they are done.
    """

    def __init__(self, folder: str | None = None) -> None:
        self.env = dict(os.environ)
        for name in _UNWANTED_VARIABLES:
            self.env.pop(name, None)
        for name in _LOCATING_VARIABLES:
            value = self.env.pop(name, None)
            if value and folder is None:
                self.env[name] = os.path.abspath(value)
        self.cwd = os.path.realpath(folder or ".")
        git = ("git", "-C", self.cwd)
        query = ("--absolute-git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-cdup")
        self.folders = GitProcess([*git, "rev-parse", *query], self.env)
        self.config = GitProcess([*git, "config", "-z", "--list"], self.env)

    def stop(self) -> None:
        self.folders.stop()
        self.config.stop()


class Repo:
    """The repository that holds `folder`, or else the one that git would use here.

    Git always runs at the top of the worktree, and takes paths literally. `config` holds every
    value of each key, as read when the `Repo` was made.
    """

    def __init__(self, folder: str | Discovery | None = None) -> None:
        discovery = folder if isinstance(folder, Discovery) else Discovery(folder)
        self.env = discovery.env
        self.cwd = discovery.cwd
        folders = discovery.folders.finish()
        self.config = _parse_config(discovery.config.finish().out)
        if folders.code:
            remedy = "run this in a git repository, or pass -C DIR"
            raise AgentGitError(f"{folders.complaint}; {remedy}")
        self.git_dir, common_dir, in_worktree, *way_up = os.fsdecode(folders.out).split("\n")
        self.common_dir = os.path.normpath(os.path.join(self.cwd, common_dir))
        self.root: str | None = None
        if in_worktree == "true":
            self.root = os.path.normpath(os.path.join(self.cwd, way_up[0]))
            if "GIT_DIR" in self.env:
                self.env["GIT_WORK_TREE"] = self.root
        self._reader: ObjectReader | None = None

    def start(
        self, *args: str, env: Mapping[str, str] | None = None, detach: bool = False
    ) -> GitProcess:
        """Start git without waiting, so that several can run at once."""
        argv = ["git", "-C", self.root or self.cwd, "--literal-pathspecs", *args]
        return GitProcess(argv, {**self.env, **env} if env else self.env, detach)

    def git(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        check: bool = True,
        timeout: float | None = None,
        detach: bool = False,
    ) -> GitResult:
        """Run git to its end. With `check`, a failure raises `GitError`."""
        done = self.start(*args, env=env, detach=detach).finish(stdin, timeout)
        if check:
            subcommand = next(arg for arg in args if arg[0] != "-" and "=" not in arg)
            done.checked(subcommand)
        return done

    @property
    def reader(self) -> ObjectReader:
        """The object reader, which starts when first needed and ends with the `Repo`."""
        return self.start_reader()

    def start_reader(self) -> ObjectReader:
        """Start the object reader now, so that it gets ready while other work is done."""
        if self._reader is None or not self._reader.is_running:
            self._reader = ObjectReader(self.root or self.cwd, self.env)
        return self._reader

    def close_reader(self) -> None:
        """Drop the reader. It keeps packs open, and so goes on seeing objects that were deleted."""
        self._reader = None

    def setting(self, key: str) -> str | None:
        """The value in force. As git lists keys, the section and the name are lower case."""
        values = self.config.get(key)
        return values[-1] if values else None

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.setting(key)
        if value is None:
            return default
        return value.lower() not in ("false", "no", "off", "0", "")

    def configure(self, key: str, value: str, add: bool = False) -> None:
        """Set a key in this repository's config, or with `add`, give it one more value."""
        self.git("config", "--local", "--add" if add else "--replace-all", key, value)
        self.config.setdefault(key, []).append(value)

    def unset_config(self, key: str, value: str | None = None, check: bool = True) -> None:
        """Remove a key from this repository's config, or only one `value` of it.

        With `check`, it is an error if this repository's config has no such entry.
        """
        if value is None:
            self.git("config", "--local", "--unset-all", key, check=check)
        else:
            self.git("config", "--local", "--fixed-value", "--unset-all", key, value, check=check)
        # Read again, since the user's global config may still give the key a value.
        self.config = _parse_config(self.git("config", "-z", "--list").out)

    def remotes(self) -> list[str]:
        return [
            key.removeprefix("remote.").removesuffix(".url")
            for key in self.config
            if key.startswith("remote.") and key.endswith(".url")
        ]

    @property
    def is_partial(self) -> bool:
        """Whether git fetches missing objects as they are read."""
        promised = any(self.flag(f"remote.{name}.promisor") for name in self.remotes())
        return promised or "extensions.partialclone" in self.config

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.common_dir, "shallow"))

    def refs(self, *patterns: str) -> dict[str, str]:
        """The object id at each ref that matches, by the ref's full name."""
        rows = self.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns).text
        # Not `splitlines`: a ref's name may hold Unicode's other line breaks.
        return dict(row.split(" ") for row in rows.split("\n") if row)

    def commit_refs(self, *patterns: str) -> dict[str, CommitId]:
        """As `refs`, but only those that name a commit."""
        row_format = "--format=%(objecttype) %(refname) %(objectname)"
        found = {}
        for row in self.git("for-each-ref", row_format, *patterns).text.split("\n"):
            if row.startswith("commit "):
                _, ref, commit = row.split(" ")
                found[ref] = CommitId(commit)
        return found

    def resolve(self, revision: str) -> CommitId | None:
        """The commit that `revision` names, if any."""
        name = f"{revision}^{{commit}}"
        done = self.git("rev-parse", "-q", "--verify", "--end-of-options", name, check=False)
        return None if done.code else CommitId(done.text)

    def commit(self, revision: str) -> CommitId:
        """The commit that `revision` names. It is an error if there is none."""
        if found := self.resolve(revision):
            return found
        raise AgentGitError(f"{revision!r} is not a commit here; see `git log --oneline`")

    def ask_for_head(self) -> GitProcess:
        """Start the command whose answer `head` reads."""
        return self.start("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")

    def head(self, asked: GitProcess | None = None) -> Head:
        """HEAD's commit and branch. Pass what `ask_for_head` returned, if it was called early."""
        done = (asked or self.ask_for_head()).finish()
        if done.code:
            commit = None
            ref = self.git("symbolic-ref", "-q", "HEAD", check=False).text
        else:
            lines = done.text.split("\n")
            commit = CommitId(lines[0])
            ref = lines[1]
        branch = ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None
        return Head(commit, branch)

    def merge_base(self, one: str, other: str) -> CommitId | None:
        """The best common ancestor of two revisions; None if they have none, or one is missing."""
        found = self.git("merge-base", "--end-of-options", one, other, check=False).text
        return CommitId(found) if found else None

    def is_ancestor(self, older: str, newer: str) -> bool:
        """Whether `older` is `newer`, or is in its history."""
        if older == newer:
            return True
        return not self.git("merge-base", "--is-ancestor", older, newer, check=False).code

    def descends(self, newer: CommitId, older: CommitId) -> bool:
        """As `is_ancestor`, but with no new process when they are a few first parents apart."""
        if newer == older:
            return True
        # In a shallow clone a commit may name a parent that git no longer counts, or keeps.
        if not self.is_shallow:
            commits = [newer, older]
            for _ in range(_NEARBY_COMMITS):
                found = self.reader.contents(commits, "commit", _USUAL_COMMIT_BYTES)
                commits = [parent for parent in map(_first_parent, found) if parent]
                if older in commits or newer in commits:
                    return older in commits
        return self.is_ancestor(older, newer)

    def worktree(self) -> str:
        """The top of the worktree. It is an error if the repository is bare."""
        if self.root is None:
            raise AgentGitError("there is no worktree here; run this in a checkout")
        return self.root

    def relative(self, path: str) -> RepoPath:
        """A path as the user typed it, made relative to the top of the repository."""
        top = self.root or self.cwd
        folder, name = os.path.split(os.path.normpath(os.path.join(self.cwd, path)))
        absolute = os.path.join(os.path.realpath(folder), name)
        if self.flag("core.ignorecase"):
            absolute = as_on_disk(top, absolute)
        inside = os.path.relpath(absolute, top)
        if inside.split("/")[0] in ("..", ".git"):
            raise AgentGitError(f"{path} is outside the repository; name a path under {top}")
        return RepoPath(composed(inside) if self.flag("core.precomposeunicode") else inside)


def _parse_config(listing: bytes) -> dict[str, list[str]]:
    config: dict[str, list[str]] = {}
    for item in os.fsdecode(listing).split("\0")[:-1]:
        key, has_value, value = item.partition("\n")
        config.setdefault(key, []).append(value if has_value else "true")
    return config


def _first_parent(raw_commit: bytes | None) -> CommitId | None:
    _tree, _, rest = (raw_commit or b"").partition(b"\n")
    second_line = rest.partition(b"\n")[0]
    if not second_line.startswith(b"parent "):
        return None
    return CommitId(second_line.removeprefix(b"parent ").decode())
