"""Limits, faults and redirects, and the text that is sent."""

import time

import pytest
from github_support import GitHub
from stand_in_support import LOSE_REPLY, TOKEN, Reply, serving

from agentgit.errors import AgentGitError
from agentgit.trackers.access import api_url
from agentgit.trackers.http import Api
from agentgit.trackers.outgoing_text import as_written, without_mentions


@pytest.fixture
def api(github):
    with Api("github", github.url) as opened:
        yield opened


def test_limits_are_waited_out_and_faults_tried_again(api, github, waits):
    used_up = [("x-ratelimit-remaining", 0), ("x-ratelimit-reset", int(time.time()) + 600)]
    limits = Reply(429, {}, [("Retry-After", 7)]), Reply(403, {}, used_up)
    github.on_next("/user", *limits, Reply(502), LOSE_REPLY)
    assert api.call("GET", "/user")["login"] == "ann"
    assert waits == [7, pytest.approx(600, abs=60), 0.5, 2]
    github.on_next("/user", Reply(429, {}, [("Retry-After", 86400)]))
    with pytest.raises(AgentGitError, match="over an hour"):
        api.call("GET", "/user")


def test_the_token_goes_to_no_other_server_and_into_no_message(api, github):
    with serving(GitHub()) as other:
        github.on_next("/user", Reply(307, {}, [("Location", f"{other.url}/user")]))
        with pytest.raises(AgentGitError, match="redirects to"):
            api.call("GET", "/user")
        github.on_next(
            "/assignees", Reply(200, [], [("Link", f'<{other.url}?page=1>; rel="next"')])
        )
        assert len(list(api.pages("/repos/acme/shop/assignees"))) == 2
    assert other.requests == []
    github.on_next("/user", Reply(400, {"message": f"Not\nfor {TOKEN}"}))
    with pytest.raises(AgentGitError, match=r"400: Not for \[token\]$"):
        api.call("GET", "/user")


def test_a_reply_of_another_shape_is_one_line(desk, github, connect):
    connect(desk)
    github.on_next("/issues", Reply(200, [{"number": "../../user"}]))
    assert "does not answer as github does" in desk.refused("tracker", "sync")


@pytest.mark.parametrize("typed", ["", "host", "ftp://host", "https://me:pw@host", "http://h:x"])
def test_a_wrong_address_is_refused(typed):
    with pytest.raises(AgentGitError, match="https://HOST"):
        api_url("gitea", typed)


@pytest.mark.parametrize(
    ("text", "breaks"),
    [
        ("@ann, (@org/team), _@bob_ and &#64;cy", 4),
        ("https://linear.app/acme/profiles/ann", 1),
        ("ann@example.com @ noon", 0),
        ("@ann\n```python\n@cache\n```\n", 1),
        ("<div>\n```\n@ann\n```", 1),
        ("````\n```\n````\n@ann\n```", 1),
        ("<!-- agentgit:twin -->", 1),
    ],
)
def test_sent_text_mentions_nobody(text, breaks):
    sent = without_mentions(text)
    assert (len(sent) - len(text), as_written(sent)) == (breaks, text)


def test_a_digest_posted_to_a_server_of_another_kind_is_one_line(desk, github):
    github.on_next("/comments", Reply(200, {"welcome": "to our proxy"}))
    where = ("--host", "github", "--url", github.url, "--repo", "acme/shop", "--pr", "1")
    assert "does not answer as github does" in desk.refused("digest", "HEAD", "--post", *where)


def test_the_missing_extra_is_not_to_be_installed_by_bare_name(desk, monkeypatch):
    monkeypatch.setattr("agentgit.system.extras.find_spec", lambda module: None)
    said = desk.refused("tracker", "connect", "gitea", "--repo", "a/b", "--url", "http://127.0.0.1")
    assert "pip install 'PATH[trackers]'" in said
    assert desk("tracker", "disconnect") == "No tracker is connected\n"
