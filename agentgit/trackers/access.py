"""What it takes to reach a tracker: its address, its token, and the HTTP library."""

import os
from urllib.parse import urlsplit

from agentgit.errors import AgentGitError
from agentgit.system.extras import require_extra

TOKEN_VARIABLES = {"linear": "LINEAR_API_KEY", "github": "GITHUB_TOKEN", "gitea": "GITEA_TOKEN"}
_USUAL_URLS = {"linear": "https://api.linear.app/graphql", "github": "https://api.github.com"}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def require_http_library() -> None:
    """Call this before importing a module that makes requests."""
    require_extra("trackers", "httpx2", "reaching a tracker")


def read_token(kind: str) -> str:
    variable = TOKEN_VARIABLES[kind]
    token = os.environ.get(variable, "").strip()
    if not token:
        raise AgentGitError(f"{variable} is not set; set it to a token that may write issues")
    if not (token.isascii() and token.isprintable()):
        raise AgentGitError(f"{variable} holds characters that no token has; copy it again")
    return token


def api_url(kind: str, typed: str = "") -> str:
    """The root of a tracker's API, from an address as a person would give it."""
    url = typed.strip().rstrip("/") or _USUAL_URLS.get(kind, "")
    if not url:
        raise AgentGitError("Gitea has no usual address; add --url https://HOST")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.isprintable() or set(url) & set("?#@ "):
        raise AgentGitError("the address must be like https://HOST/PATH, with no user or password")
    if kind == "gitea":
        return url.removesuffix("/api/v1") + "/api/v1"
    if kind == "linear" and not parts.path:
        return url + "/graphql"
    return _USUAL_URLS[kind] if parts.hostname == "github.com" else url


def is_on_this_machine(url: str) -> bool:
    return urlsplit(url).hostname in _LOOPBACK
