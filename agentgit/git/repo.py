"""A repository: where it is, its configuration, and the way to run git in it."""

from __future__ import annotations

import os

from agentgit.errors import AgentGitError
from agentgit.system.process import Done, Process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# What git sets for a hook. They must not steer a command that names another repository.
_LOCATING_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
_MEDDLING_VARIABLES = (
    "GIT_DIFF_OPTS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
)


class Discovery:
    """Git at work on finding a repository and its configuration, for `Repo` to take up.

    Start one before slow imports, and its answers are ready when they are done.
    """

    def __init__(self, folder: str | None = None) -> None:
        self.env = dict(os.environ)
        for name in _MEDDLING_VARIABLES:
            self.env.pop(name, None)
        for name in _LOCATING_VARIABLES:
            if (value := self.env.pop(name, None)) and folder is None:
                self.env[name] = os.path.abspath(value)
        self.cwd = os.path.realpath(folder or ".")
        git = ("git", "-C", self.cwd)
        query = ("--absolute-git-dir", "--git-common-dir", "--is-inside-work-tree", "--show-cdup")
        self.places = Process([*git, "rev-parse", *query], self.env)
        self.listing = Process([*git, "config", "-z", "--list"], self.env)

    def stop(self) -> None:
        self.places.stop()
        self.listing.stop()


class Repo:
    """The repository that holds `folder`, or else the one that git would use here.

    Git always runs at the top of the worktree, and takes paths literally.
    """

    def __init__(self, folder: str | Discovery | None = None) -> None:
        discovery = folder if isinstance(folder, Discovery) else Discovery(folder)
        self.env, self.cwd = discovery.env, discovery.cwd
        found, listed = discovery.places.finish(), discovery.listing.finish()
        if found.code:
            raise AgentGitError(f"{found.complaint}; run this in a git repository, or pass -C DIR")
        self.git_dir, common, inside, *up = os.fsdecode(found.out).split("\n")
        self.common_dir = os.path.normpath(os.path.join(self.cwd, common))
        self.root = os.path.normpath(os.path.join(self.cwd, up[0])) if inside == "true" else None
        if self.root and "GIT_DIR" in self.env:
            self.env["GIT_WORK_TREE"] = self.root
        self.config = _parse_config(listed.out)

    def start(
        self, *args: str, env: Mapping[str, str] | None = None, detach: bool = False
    ) -> Process:
        """Start git without waiting, so that several can run at once."""
        argv = ["git", "-C", self.root or self.cwd, "--literal-pathspecs", *args]
        return Process(argv, {**self.env, **env} if env else self.env, detach)

    def git(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        check: bool = True,
        timeout: float | None = None,
        detach: bool = False,
    ) -> Done:
        done = self.start(*args, env=env, detach=detach).finish(stdin, timeout)
        if check:
            done.checked(next(arg for arg in args if arg[0] != "-" and "=" not in arg))
        return done

    def setting(self, key: str) -> str | None:
        """The value in force. As git lists keys, the section and the name are lower case."""
        return self.config.get(key, [None])[-1]

    def flag(self, key: str, default: bool = False) -> bool:
        value = self.setting(key)
        return default if value is None else value.lower() not in ("false", "no", "off", "0", "")

    def configure(self, key: str, value: str, add: bool = False) -> None:
        self.git("config", "--local", "--add" if add else "--replace-all", key, value)
        self.config.setdefault(key, []).append(value)

    def remotes(self) -> list[str]:
        return [k[7:-4] for k in self.config if k.startswith("remote.") and k.endswith(".url")]

    @property
    def is_partial(self) -> bool:
        """Whether git fetches missing objects as they are read."""
        promised = any(self.flag(f"remote.{name}.promisor") for name in self.remotes())
        return promised or "extensions.partialclone" in self.config

    def refs(self, *patterns: str) -> dict[str, str]:
        rows = self.git("for-each-ref", "--format=%(refname) %(objectname)", *patterns).text
        return dict(row.split(" ") for row in rows.splitlines())

    def resolve(self, revision: str) -> str | None:
        """The commit that `revision` names, if any."""
        name = f"{revision}^{{commit}}"
        done = self.git("rev-parse", "-q", "--verify", "--end-of-options", name, check=False)
        return None if done.code else done.text

    def commit(self, revision: str) -> str:
        if found := self.resolve(revision):
            return found
        raise AgentGitError(f"{revision!r} is not a commit here; see `git log --oneline`")

    def ask_for_head(self) -> Process:
        return self.start("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")

    def head(self, asked: Process | None = None) -> tuple[str | None, str | None]:
        """HEAD's commit and branch. Either may be missing."""
        done = (asked or self.ask_for_head()).finish()
        if done.code:
            commit, ref = None, self.git("symbolic-ref", "-q", "HEAD", check=False).text
        else:
            commit, ref = done.text.split("\n")[:2]
        return commit, ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else None

    def is_ancestor(self, older: str, newer: str) -> bool:
        if older == newer:
            return True
        return not self.git("merge-base", "--is-ancestor", older, newer, check=False).code

    def worktree(self) -> str:
        if self.root is None:
            raise AgentGitError("there is no worktree here; run this in a checkout")
        return self.root

    def relative(self, path: str) -> str:
        """A path as the user typed it, made relative to the top of the repository."""
        top = self.root or self.cwd
        folder, name = os.path.split(os.path.normpath(os.path.join(self.cwd, path)))
        inside = os.path.relpath(os.path.join(os.path.realpath(folder), name), top)
        if inside.split("/")[0] in ("..", ".git"):
            raise AgentGitError(f"{path} is outside the repository; name a path under {top}")
        return inside


def _parse_config(listing: bytes) -> dict[str, list[str]]:
    config: dict[str, list[str]] = {}
    for item in os.fsdecode(listing).split("\0")[:-1]:
        key, has_value, value = item.partition("\n")
        config.setdefault(key, []).append(value if has_value else "true")
    return config
