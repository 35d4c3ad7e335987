"""What a hook loads and prints, and when the shim starts Python at all."""

import io
import json
import os
import shlex
import sys

import pytest
from support import AGENT

from agentgit.githooks.findings_view import print_report
from agentgit.guard.shim import current_checksum
from agentgit.service.caller import Caller
from agentgit.service.pre_commit_hook import run_checks
from agentgit.workspace.writer import CLIENT_SESSIONS, CLIENT_SHELLS

PLAIN = "[WARN] pre-commit: skipped, as AGENTGIT_SKIP asks\n"
COLOURED = PLAIN.replace("[WARN]", "\x1b[1;33m[WARN]\x1b[0m")


@pytest.fixture
def clone(world):
    clone = world.start({"a.txt": "one\n"}, init=False)
    clone.agent("hooks", "install")
    return clone


def printed(clone, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    print_report(run_checks(Caller(str(clone.path))), stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("color_ui", "env", "is_terminal", "expected"),
    [
        ("auto", {}, True, COLOURED),
        ("true", {}, False, PLAIN),
        ("always", {}, False, COLOURED),
        ("off", {}, True, PLAIN),
        ("never", {}, True, PLAIN),
        ("auto", {"NO_COLOR": "1"}, True, PLAIN),
        ("always", AGENT, True, PLAIN),
    ],
)
def test_colour_follows_gits_setting(clone, monkeypatch, color_ui, env, is_terminal, expected):
    clone.git("config", "color.ui", color_ui)
    for name, value in {"AGENTGIT_SKIP": "pre-commit", **env}.items():
        monkeypatch.setenv(name, value)
    assert printed(clone, is_terminal) == expected


def test_only_a_person_at_a_terminal_gets_more_than_ascii(clone, monkeypatch):
    clone.write("é", "<" * 7 + " ours\n")
    clone.git("add", "-A")
    assert "conflict-markers: é:1" in printed(clone, is_terminal=True)
    assert "conflict-markers: \\xe9:1" in printed(clone, is_terminal=False)
    monkeypatch.setenv("AGENTGIT_SESSION", "s1")
    assert "conflict-markers: \\xe9:1" in printed(clone, is_terminal=True)


def test_python_starts_only_where_there_may_be_work(clone):
    log = clone.write("../starts", "")
    clone.script("../python", f'echo "$5" >>"{log}"; exec "{sys.executable}" "$@"')
    for shim in (clone.path / ".git/hooks").iterdir():
        installed = f"python={shlex.quote(sys.executable)}"
        shim.write_text(shim.read_text().replace(installed, f"python={log.parent}/python"))
    clone.write("a.txt", "two\n")
    clone.git("commit", "-qam", "Two")
    assert log.read_text().split() == ["pre-commit", "commit-msg"]
    for variable in ("AGENTGIT_AGENT", "AGENTGIT_SESSION", *CLIENT_SESSIONS, *CLIENT_SHELLS):
        log.write_text("")
        clone.git("hook", "run", "post-commit", env={variable: "1"})
        assert log.read_text() == "post-commit\n"
    log.write_text("")
    clone.git("switch", "-qc", "side")
    clone.git("rebase", "-qf", "HEAD^")
    assert log.read_text() == ""


@pytest.mark.parametrize("env", [{}, AGENT], ids=["person", "agent"])
@pytest.mark.parametrize("hook", ["pre-commit", "commit-msg", "post-commit"])
def test_a_commit_loads_nothing_heavy(clone, hook, env):
    check = {"files": ["*.txt"], "check": "true {files}"}
    clone.write(".agentgit.yaml", json.dumps({"hooks": {"pre-commit": [check]}}))
    clone.write("a.txt", "two\n")
    clone.git("commit", "-qam", "Two")  # which fills the caches
    clone.write("a.txt", "three\n")
    clone.git("add", "a.txt")
    probe = (
        "import sys; from agentgit.githooks.entry import run_hook; "
        f"run_hook({hook!r}, ['.git/COMMIT_EDITMSG']); print(*sys.modules)"
    )
    loaded = set(clone.run(sys.executable, "-c", probe, env=env).stdout.decode().split())
    assert f"agentgit.service.{hook.replace('-', '_')}_hook" in loaded
    heavy = {"yaml", "pathspec", "sqlite3", "argparse", "rich", "pygit2", "dataclasses", "shutil"}
    assert not loaded & heavy


def test_a_push_of_records_kept_as_a_branch_is_refused_to_another_remote(repo, world):
    repo.journal("For the team only")
    repo.git("branch", "agentgit/journals", "refs/agent/journals")
    elsewhere = os.fspath(world.root / "elsewhere")
    repo.git("init", "-q", "--bare", elsewhere)
    done = repo.run("git", "push", elsewhere, "agentgit/journals", check=False)
    assert done.returncode and b"where they are not to go" in done.stderr
    assert repo.git("ls-remote", elsewhere) == ""


def test_a_commit_with_nothing_to_check_opens_no_index(repo):
    repo.journal("A finding, which no commit is checked against")
    tracked = repo.git("ls-files").split("\n")[0]
    repo.write(tracked, "changed\n")
    repo.git("add", tracked)
    probe = (
        "import sys; from agentgit.githooks.entry import run_hook; "
        "run_hook('pre-commit', []); print(*sys.modules)"
    )
    env = {"AGENTGIT_SHIM": current_checksum()}
    for _ in range(3):  # the first two make the index, and then note that it has not changed
        loaded = set(repo.run(sys.executable, "-c", probe, env=env).stdout.decode().split())
    assert not loaded & {"sqlite3", "agentgit.guard.install", "agentgit.guard.configured_checks"}
