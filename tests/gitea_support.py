"""A real Gitea on loopback, started once for a whole test run.

A test asks for the `gitea` fixture, and makes users of its own with `gitea.user()`.
"""

import base64
import getpass
import itertools
import json
import os
import secrets
import socket
import subprocess
import time
import urllib.error
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).parent.parent / ".tools/gitea/bin"
_PATIENCE_S = 120
_NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))
_SETTINGS = """\
RUN_USER = {user}
WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class GiteaError(Exception):
    def __init__(self, status, body):
        super().__init__(f"{status}: {body}")
        self.status = status


@dataclass
class User:
    server: str  # as in http://127.0.0.1:3000
    name: str
    token: str

    def api(self, method, path, **fields):
        """Call `/api/v1/PATH`, and return the JSON of the answer."""
        return _call(self.server, f"token {self.token}", method, path, fields)

    def url(self, repository):
        """Where git reaches `OWNER/NAME` as this user."""
        host = self.server.removeprefix("http://")
        return f"http://{self.name}:{self.token}@{host}/{repository}.git"

    def create_repository(self, name="shop"):
        """Returns `OWNER/NAME` of a public and empty one."""
        return self.api("POST", "user/repos", name=name, default_branch="main")["full_name"]

    def fork(self, repository):
        return self.api("POST", f"repos/{repository}/forks")["full_name"]

    def open_pull_request(self, repository, head):
        """`head` is a branch, or `USER:BRANCH` for a fork's. Returns the number."""
        pulls = f"repos/{repository}/pulls"
        return self.api("POST", pulls, title="A change", base="main", head=head)["number"]

    def merge(self, repository, number, style="squash"):
        """Gitea answers 405 until it has checked the pull request for conflicts."""
        path = f"repos/{repository}/pulls/{number}/merge"
        _until_it_works(lambda: self.api("POST", path, Do=style), statuses=(405,))


class Gitea:
    def __init__(self, url, password):
        self.url = url
        self._password = password  # of every user
        self._numbers = itertools.count(1)

    def user(self):
        """A new user, with a token that may do all that the user may."""
        name = f"user{next(self._numbers)}"
        fields = {"username": name, "email": f"{name}@example.com", "password": self._password}
        self._post_as("root", "admin/users", fields | {"must_change_password": False})
        token = self._post_as(name, f"users/{name}/tokens", {"name": "tests", "scopes": ["all"]})
        return User(self.url, name, token["sha1"])

    def _post_as(self, name, path, fields):
        login = base64.b64encode(f"{name}:{self._password}".encode()).decode()
        return _call(self.url, f"Basic {login}", "POST", path, fields)


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    if not (PROGRAMS / "gitea").exists():
        pytest.skip("Gitea is not installed; run `make tools`")
    home = tmp_path_factory.mktemp("gitea")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    settings = home / "app.ini"
    settings.write_text(_SETTINGS.format(user=getpass.getuser(), home=home, port=port))
    command = [PROGRAMS / "gitea", "--config", settings, "--work-path", home]
    env = {
        "PATH": os.pathsep.join([str(PROGRAMS), os.defpath]),
        "HOME": str(home),
        "GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT": "true",  # as in a container
    }
    password = secrets.token_hex(12)
    admin = ("--admin", "--username", "root", "--email", "root@example.com", "--password", password)
    with open(home / "output.log", "wb") as log:
        options = {"env": env, "cwd": home, "stdout": log, "stderr": log}
        subprocess.run([*command, "migrate"], check=True, **options)
        subprocess.run([*command, "admin", "user", "create", *admin], check=True, **options)
        with subprocess.Popen([*command, "web"], **options) as server:
            try:
                url = f"http://127.0.0.1:{port}"
                _until_it_works(lambda: _call(url, "", "GET", "version", {}))
                yield Gitea(url, password)
            finally:
                server.kill()


def _call(server, authorization, method, path, fields):
    request = urllib.request.Request(
        f"{server}/api/v1/{path}",
        data=None if method == "GET" else json.dumps(fields).encode(),
        headers={"Authorization": authorization, "Content-Type": "application/json"},
        method=method,
    )
    try:
        with _NO_PROXY.open(request, timeout=_PATIENCE_S) as answer:
            return json.loads(answer.read() or b"null")
    except urllib.error.HTTPError as error:
        with error:
            raise GiteaError(error.code, error.read().decode()) from None


def _until_it_works(attempt, statuses=()):
    deadline = time.monotonic() + _PATIENCE_S
    while True:
        try:
            return attempt()
        except (urllib.error.URLError, GiteaError) as error:
            may_pass = not isinstance(error, GiteaError) or error.status in statuses
            if not may_pass or time.monotonic() > deadline:
                raise
        time.sleep(0.1)
