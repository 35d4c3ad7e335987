"""Where a remote's name leads, by git's rules for `url`, `pushurl`, `insteadOf` and the rest."""

import os

from agentgit.git.repo import Repo


def fetch_url(repo: Repo, remote: str) -> str:
    """The address that git fetches from. `remote` may be a URL or a path itself."""
    url = _configured(repo, remote, "url", [remote])[0]
    return _rewritten(repo, url, "insteadof") or url


def push_urls(repo: Repo, remote: str) -> list[str]:
    """Every address that git pushes to. If it also fetches from one of them, that comes first."""
    explicit = _configured(repo, remote, "pushurl", [])
    plain = _configured(repo, remote, "url", [remote])
    urls = []
    if not explicit:
        urls = [new for url in plain if (new := _rewritten(repo, url, "pushinsteadof"))]
    urls = urls or [_rewritten(repo, url, "insteadof") or url for url in explicit or plain]
    fetched_from = _place(repo, fetch_url(repo, remote))
    return sorted(dict.fromkeys(urls), key=lambda url: _place(repo, url) != fetched_from)


def leads_to(repo: Repo, remote: str, url: str) -> bool:
    """Whether `url`, as git gives it to a hook, is one of the addresses of `remote`."""
    addresses = [fetch_url(repo, remote), *push_urls(repo, remote)]
    return _place(repo, url) in {_place(repo, address) for address in addresses}


def is_fetched_from(repo: Repo, remote: str, url: str) -> bool:
    """Whether `url`, as someone typed it, is where `remote` is fetched from."""
    address = _rewritten(repo, url, "insteadof") or url
    return _place(repo, address) == _place(repo, fetch_url(repo, remote))


def chosen_push_remote(repo: Repo) -> str | None:
    """The remote that the user has named for a plain `git push` from this branch, if any."""
    branch = repo.head().branch
    return repo.setting(f"branch.{branch}.pushremote") or repo.setting("remote.pushdefault")


def default_push_remote(repo: Repo) -> str:
    """The remote that a plain `git push` goes to."""
    upstream = repo.setting(f"branch.{repo.head().branch}.remote")
    return chosen_push_remote(repo) or upstream or "origin"


def _configured(repo: Repo, remote: str, name: str, default: list[str]) -> list[str]:
    urls: list[str] = []
    for url in repo.config.get(f"remote.{remote}.{name}", ()):
        urls = [*urls, url] if url else []  # an empty value clears the list
    return urls or default


def _rewritten(repo: Repo, url: str, rule: str) -> str | None:
    """`url` under the longest `url.BASE.RULE` that matches it; None if none does."""
    matches = []
    for key, prefixes in repo.config.items():
        if key.startswith("url.") and key.endswith(f".{rule}"):
            base = key.removeprefix("url.").removesuffix(f".{rule}")
            matches += [(prefix, base) for prefix in prefixes if url.startswith(prefix)]
    if not matches:
        return None
    prefix, base = max(matches, key=lambda match: len(match[0]))
    return base + url.removeprefix(prefix)


def _place(repo: Repo, url: str) -> str:
    """What the spellings of one address share: a path made absolute, or a host and a path."""
    address = url.removeprefix("file://")
    _, has_scheme, rest = address.partition("://")
    if has_scheme:
        host, _, path = rest.partition("/")
    elif ":" in address.partition("/")[0]:
        host, _, path = address.partition(":")
    else:
        folder = os.path.realpath(os.path.join(repo.root or repo.cwd, address))
        return folder.removesuffix("/.git")
    return f"{host.rpartition('@')[2].lower()}/{path.strip('/').removesuffix('.git')}"
