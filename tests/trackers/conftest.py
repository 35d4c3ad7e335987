import ssl
from functools import partial

import httpx2
import pytest
from github_support import REPOSITORY, GitHub
from stand_in_support import TOKEN, serving


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each pause between requests, none of which is taken."""
    asked = []
    monkeypatch.setattr("agentgit.trackers.http.sleep", asked.append)
    # Loading the system's certificates would be a third of each command's time.
    trusts_nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    monkeypatch.setattr(httpx2, "Client", partial(httpx2.Client, verify=trusts_nobody))
    return asked


@pytest.fixture
def github(monkeypatch, waits):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with serving(GitHub()) as stand_in:
        yield stand_in


@pytest.fixture
def connect(github):
    def connected(desk, *flags):
        desk("tracker", "connect", "github", "--repo", REPOSITORY, "--url", github.url, *flags)
        return desk

    return connected
