import os
import signal

import pytest

pytest.register_assert_rewrite("support", "client_support", "desk_support")

from client_support import Agent  # noqa: E402
from desk_support import PAY, Desk  # noqa: E402
from gitea_support import gitea  # noqa: E402, F401
from support import World, isolated_env  # noqa: E402

APP = "def greet(name):\n    return f'Hello, {name}, and welcome'\n"
_KEPT_FOR_DOWNLOADS = ("HF_", "SSL_", "REQUESTS_", "PIP_", "PYTEST_", "PLAYWRIGHT_")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


def pytest_configure(config):
    config.addinivalue_line("markers", "may_skip: needs something that `make tools` cannot fetch")
    # A run in the background inherits these as ignored, and so would the commands under test.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    must_run = item.config.getoption("--no-skips") and not item.get_closest_marker("may_skip")
    if report.skipped and must_run:
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Code that runs in this process sees the same bare environment as the commands do."""
    env = isolated_env(tmp_path)
    for name in list(os.environ):
        if not name.startswith(_KEPT_FOR_DOWNLOADS):
            monkeypatch.delenv(name)
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


@pytest.fixture
def repo(world):
    """A clone with `app.py` pushed, set up for records but with no guard on its commits."""
    return world.start({"app.py": APP}, "--no-guard")


@pytest.fixture
def agent():
    return Agent


@pytest.fixture
def desk(world):
    """A repository with `pay.py` and `cart.py`, and no remote."""
    world.at(".").git("init", "-q", "-b", "main", "dev")
    clone = world.at("dev")
    clone.commit({"pay.py": PAY, "cart.py": "def total(cart):\n    return sum(cart.prices)\n"})
    return Desk(clone)


@pytest.fixture
def pair(world):
    """Two clones of one remote."""
    return Desk(world.start({"pay.py": PAY}, "--no-guard")), Desk(world.clone("other"))
