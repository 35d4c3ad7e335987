"""Talking to a remote through git, out of the way of the user's own fetches and pushes."""

import sys
import time
from collections.abc import Mapping

from agentgit.git.command import DURABLE, GitError, GitResult
from agentgit.git.remote_urls import fetch_url, push_urls
from agentgit.git.repo import Repo
from agentgit.model.ids import CommitId

# A stand-in with the real remote's settings but not its refspecs. Through the real name, git
# would move the user's tracking refs, and their own fetch would fail at random.
_STAND_IN = "agentgit-transport"
_STAND_IN_URL = "agentgit-transport-url"
_COPIED_SETTINGS = ("proxy", "proxyauthmethod", "receivepack", "uploadpack", "vcs")
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_QUIET_FETCH = (
    "fetch",
    "--quiet",
    "--no-write-fetch-head",
    "--no-tags",
    "--no-recurse-submodules",
    "--no-auto-maintenance",
    "--no-write-commit-graph",
)
# The user's settings for pushing are meant for their own branches. A push option, for one, can
# make a host open a merge request or start a build.
_PLAIN_PUSH = (
    *("-c", "push.pushOption="),
    *("push", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--porcelain"),
)


class Transport:
    """Runs git against one remote. With a time limit, or no terminal, it never prompts.

    The time limit covers all its calls together. With `pushing`, all go to the remote's push URL,
    since what is published must be read back from the place that it went to. If there are more
    push URLs, each is then sent what the first has taken, and `missed` names those that failed.
    """

    def __init__(
        self, repo: Repo, remote: str, time_limit: float | None = None, pushing: bool = False
    ) -> None:
        self._repo = repo
        self._deadline = None if time_limit is None else time.monotonic() + time_limit
        self._unattended = time_limit is not None or not sys.stderr.isatty()
        self._remote = remote
        urls = push_urls(repo, remote) if pushing else [fetch_url(repo, remote)]
        self._url, *self._further_urls = urls
        self.missed: list[GitError] = []

    def time_left(self) -> float | None:
        return None if self._deadline is None else max(0.0, self._deadline - time.monotonic())

    def list_refs(self, *names: str) -> dict[str, str]:
        """The object id at each of the remote's refs that matches."""
        refs = {}
        for row in self._run("ls-remote", _STAND_IN, *names).text.splitlines():
            oid, _, ref = row.partition("\t")
            refs[ref] = oid
        return refs

    def fetch(self, refspec: str) -> None:
        self._fetch(refspec)

    def fetch_whole_history(self, refspec: str) -> None:
        """Fetch past the edge of a shallow clone, for these refs alone."""
        self._fetch(refspec, "--depth=2147483647")

    def fetch_again(self, refspec: str) -> None:
        """Fetch every object, even those that git believes are here."""
        self._fetch(refspec, "--refetch")

    def fetch_objects(self, ids: list[str]) -> None:
        """Fetch, in one request, objects that a partial clone's filter left behind."""
        no_negotiation = ("-c", "fetch.negotiationAlgorithm=noop")
        wanted = "".join(f"{oid}\n" for oid in ids).encode()
        self._run(*DURABLE, *no_negotiation, *_QUIET_FETCH, "--stdin", _STAND_IN, stdin=wanted)

    def push(self, updates: Mapping[str, CommitId]) -> dict[str, str]:
        """Fast-forward each ref to its commit. Returns the reason for each that was refused."""
        return self._push(updates)

    def force_push(self, ref: str, commit: CommitId, expected: CommitId) -> str | None:
        """Replace a ref, if it is still at `expected`. Returns the reason if that is refused."""
        return self._push({ref: commit}, f"--force-with-lease={ref}:{expected}").get(ref)

    def _fetch(self, refspec: str, *options: str) -> None:
        self._run(*DURABLE, *_QUIET_FETCH, "--prune", *options, _STAND_IN, refspec)

    def _push(self, updates: Mapping[str, CommitId], *options: str) -> dict[str, str]:
        if self._repo.flag("push.gpgsign"):  # a host may require it, or may not know it
            options = (*options, "--signed=if-asked")
        refusals = self._push_to(self._url, updates, options)
        taken = {ref: commit for ref, commit in updates.items() if ref not in refusals}
        for url in self._further_urls if taken else ():
            try:
                reasons = list(self._push_to(url, taken, options).values())
            except GitError as error:
                reasons = [str(error)]
            if reasons:
                self.missed.append(GitError(f"{url}, another URL of {self._remote}: {reasons[0]}"))
        return refusals

    def _push_to(
        self, url: str, updates: Mapping[str, CommitId], options: tuple[str, ...]
    ) -> dict[str, str]:
        refspecs = [f"{commit}:{ref}" for ref, commit in updates.items()]
        done = self._run(*_PLAIN_PUSH, *options, _STAND_IN, *refspecs, check=False, url=url)
        refusals = {}
        for row in done.text.splitlines():
            if row.startswith("!\t"):
                _, refspec, reason = row.split("\t", 2)
                refusals[refspec.partition(":")[2]] = reason
        if done.code and not refusals:
            raise GitError(done.complaint)
        return refusals

    def _run(
        self, *args: str, stdin: bytes = b"", check: bool = True, url: str | None = None
    ) -> GitResult:
        settings = _stand_in_settings(self._repo, self._remote, url or self._url)
        env = _as_environment(self._repo, settings)
        if self._unattended:
            env |= _NO_PROMPTS
        process = self._repo.start(*args, env=env, detach=self._unattended)
        done = process.finish(stdin, self.time_left())
        if check and done.code:
            raise GitError(done.complaint)
        return done


def _stand_in_settings(repo: Repo, remote: str, url: str) -> dict[str, str]:
    # Git rewrites a URL once. This one has been, so a rule of ours uses that turn up.
    settings = {
        f"remote.{_STAND_IN}.url": _STAND_IN_URL,
        f"remote.{_STAND_IN}.pushurl": _STAND_IN_URL,
        f"url.{url}.insteadOf": _STAND_IN_URL,
        "fetch.pruneTags": "false",
    }
    for name in _COPIED_SETTINGS:
        if value := repo.setting(f"remote.{remote}.{name}"):
            settings[f"remote.{_STAND_IN}.{name}"] = value
    return settings


def _as_environment(repo: Repo, settings: dict[str, str]) -> dict[str, str]:
    """Variables that give git these settings. A URL may hold a password, and `-c` is public."""
    first = int(repo.env.get("GIT_CONFIG_COUNT") or 0)
    env = {"GIT_CONFIG_COUNT": str(first + len(settings))}
    for n, (key, value) in enumerate(settings.items(), first):
        env[f"GIT_CONFIG_KEY_{n}"] = key
        env[f"GIT_CONFIG_VALUE_{n}"] = value
    return env
