"""Requests to one tracker: pages, rate limits, retries and one-line errors.

The token goes only to the address that the user gave, whatever a reply points at.
"""

import json
import re
from calendar import timegm
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from email.utils import parsedate_tz
from time import sleep, time
from typing import Any, Self

import httpx2

from agentgit import __version__
from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.trackers.access import TOKEN_VARIABLES, is_on_this_machine, read_token
from agentgit.trackers.items import RefusedError

Notify = Callable[[str], None]

MAX_WAIT_S = 3700  # for one request. The trackers' limits are by the hour
MAX_PAGES = 2000
_MAX_TRIES = 10
_RETRY_PAUSES_S = (0.5, 2.0)
_TIMEOUT_S = 60
_WAIT_IF_UNTOLD_S = 60
_LINEAR_LIMIT_ERROR = re.compile(rb'"code"\s*:\s*"RATELIMITED"')  # under 400, as a rule
_LINEAR_LIMITS = ("requests", "complexity", "endpoint-requests")


class Api:
    """A tracker's API at `url`. `notify` hears of each wait."""

    def __init__(self, kind: str, url: str, notify: Notify = lambda message: None) -> None:
        self.kind = kind
        self.url = url
        self.server_time = time()  # of the last reply, in whole seconds if the server gave it
        self.was_redirected = False  # the last request
        self._notify = notify
        self._token = read_token(kind)
        try:
            self._root = httpx2.URL(url)
        except httpx2.InvalidURL:
            raise AgentGitError(f"{url!r} is not an address; check --url") from None
        self.host = self._root.netloc.decode()
        headers = {
            # Linear takes a personal key bare.
            "Authorization": self._token if kind == "linear" else f"Bearer {self._token}",
            "Accept": "application/vnd.github+json" if kind == "github" else "application/json",
            "User-Agent": f"agentgit/{__version__}",
        }
        self._client = httpx2.Client(
            headers=headers, timeout=_TIMEOUT_S, trust_env=not is_on_this_machine(url)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def call(self, method: str, path: str, body: Json | None = None) -> Any:
        """The JSON of the reply. A 4xx raises `RefusedError`. A POST is never sent twice."""
        return self._json(self.send(method, self.url + path, body, repeatable=method != "POST"))

    def pages(self, path: str, query: Mapping[str, str] | None = None) -> Iterator[Json]:
        """Each member of a list, through all its pages."""
        size = {"limit": "50"} if self.kind == "gitea" else {"per_page": "100"}
        url = httpx2.URL(self.url + path, params={**size, **(query or {})})
        for _ in range(MAX_PAGES):
            reply = self.send("GET", str(url), None, repeatable=True)
            yield from self._json(reply) or ()
            if "next" not in reply.links:
                return
            # Only its query: a server behind a proxy may name itself by another host.
            url = url.copy_with(query=httpx2.URL(reply.links["next"]["url"]).query)
        raise self.too_many_pages()

    def send(self, method: str, url: str, body: Json | None, repeatable: bool) -> httpx2.Response:
        """The reply, after any waits and redirects. `repeatable` allows another try on a fault."""
        pauses = list(_RETRY_PAUSES_S) if repeatable else []
        waited = 0.0
        self.was_redirected = False
        for _ in range(_MAX_TRIES):
            try:
                reply = self._client.request(method, url, json=body)
                fault = f"answered {reply.status_code}" if reply.is_server_error else ""
            except httpx2.HTTPError as error:
                fault = f"did not answer ({self.quote(str(error) or type(error).__name__)})"
            if fault and not pauses:
                raise AgentGitError(f"{self.host} {fault}; it is safe to run this again")
            if fault:
                sleep(pauses.pop(0))
                continue
            date = parsedate_tz(reply.headers.get("date", ""))
            self.server_time = timegm(date[:6]) if date else time()
            if reply.status_code == 401:
                raise self.wrong_token()
            if reply.next_request:
                url = self._redirect_target(method, reply.next_request)
            elif _is_rate_limited(reply):
                waited += self._wait_for_limit(reply, waited)
            else:
                return reply
        raise AgentGitError(f"{self.host} put one request off {_MAX_TRIES} times; try again later")

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """Turns a reply that lacks the documented shape into one line."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError):
            raise self.unexpected_reply() from None

    def wrong_token(self) -> AgentGitError:
        variable = TOKEN_VARIABLES[self.kind]
        return AgentGitError(f"{self.host} refused the token in {variable}; set it to a valid one")

    def too_many_pages(self) -> AgentGitError:
        return AgentGitError(f"{self.host} lists over {MAX_PAGES} pages; connect with --label")

    def unexpected_reply(self) -> AgentGitError:
        return AgentGitError(f"{self.host} does not answer as {self.kind} does; check the address")

    def quote(self, text: object) -> str:
        """A server's words, fit for an error's one line."""
        return " ".join(str(text).replace(self._token, "[token]").split())[:200]

    def _redirect_target(self, method: str, request: httpx2.Request) -> str:
        target, root = request.url, self._root
        if (target.scheme, target.netloc) != (root.scheme, root.netloc) or request.method != method:
            place = self.quote(f"{target.scheme}://{target.netloc.decode()}{target.path}")
            raise AgentGitError(f"{self.host} redirects to {place}; if you trust that, use --url")
        self.was_redirected = True
        return str(target)

    def _wait_for_limit(self, reply: httpx2.Response, waited: float) -> float:
        seconds = max(1.0, _seconds_to_wait(reply.headers, self.server_time))
        if waited + seconds > MAX_WAIT_S:
            raise AgentGitError(f"{self.host} limits requests for over an hour; try again later")
        self._notify(f"{self.host} limits requests; waiting {seconds:.0f} s")
        sleep(seconds)
        return seconds

    def _json(self, reply: httpx2.Response) -> Any:
        try:
            value = reply.json() if reply.content else None
        except (ValueError, RecursionError):
            if reply.is_success:
                raise self.unexpected_reply() from None
            value = None
        if reply.is_success:
            return value
        said = value if isinstance(value, dict) else {}
        details = f" {json.dumps(said['errors'])}" if said.get("errors") else ""
        words = self.quote(f"{said.get('message') or reply.reason_phrase}{details}")
        raise RefusedError(f"{self.host} answered {reply.status_code}: {words}", reply.status_code)


def _is_rate_limited(reply: httpx2.Response) -> bool:
    if reply.status_code == 403:  # GitHub's way
        is_used_up = reply.headers.get("x-ratelimit-remaining") == "0"
        return is_used_up or "retry-after" in reply.headers or "rate limit" in reply.text
    return reply.status_code == 429 or bool(_LINEAR_LIMIT_ERROR.search(reply.content))


def _seconds_to_wait(headers: httpx2.Headers, now: float) -> float:
    if (after := headers.get("retry-after", "")).isdecimal():
        return float(after)
    # GitHub gives the end of a limit in seconds since 1970, and Linear in milliseconds.
    units = {"x-ratelimit": 1} | {f"x-ratelimit-{name}": 1000 for name in _LINEAR_LIMITS}
    ends = {}
    for prefix, unit in units.items():
        if (reset := headers.get(f"{prefix}-reset", "")).isdecimal():
            ends[prefix] = float(reset) / unit - now
    used_up = [end for prefix, end in ends.items() if headers.get(f"{prefix}-remaining") == "0"]
    return max(used_up) if used_up else min([_WAIT_IF_UNTOLD_S, *ends.values()])
