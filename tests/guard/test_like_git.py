"""Where the guard must do what git does: the terminal, empty commits, messages and locales."""

import os
import pty
import select
import signal
import subprocess
import sys

import pytest
from support import AGENT

from agentgit.git import invoking_command
from agentgit.guard.commit_msg import check_message
from agentgit.system import parent_processes, process_groups
from agentgit.system.parent_processes import ProcessInfo
from agentgit.system.process import Process

ASK = "sh -c 'stty sane </dev/tty; echo Sure?; read a </dev/tty; echo $a >>../answers'"
TRIM = {"files": ["*.txt"], "fix": "sed -i.bak 's/ *$//' {files}"}


class Terminal:
    """A shell command in the foreground of a terminal of its own."""

    def __init__(self, project, command):
        self.fd, self._theirs = pty.openpty()
        login = "import os, sys; os.login_tty(0); os.execvp('bash', ['bash', '-c', sys.argv[1]])"
        argv = [sys.executable, "-c", login, command]
        self.process = subprocess.Popen(argv, cwd=project.path, env=project.env, stdin=self._theirs)

    def expect(self, text):
        seen = b""
        while text not in seen:
            assert select.select([self.fd], [], [], 30)[0], f"it froze after {seen}"
            seen += os.read(self.fd, 1)

    def type(self, keys):
        os.write(self.fd, keys)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        os.close(self.fd)  # which hangs up on whatever still runs
        os.close(self._theirs)
        self.process.wait(60)


@pytest.fixture
def asking(project):
    project.configure({"name": "ask", "check": ASK, "isolate": "all"})
    project.install()
    project.stage("a.txt", "staged\n", then="not staged\n")
    return project


def test_checks_take_turns_at_the_terminal(asking):
    asking.configure({"name": "one", "check": ASK}, {"name": "two", "check": ASK})
    with Terminal(asking, "git commit -qm Asked; stty sane; echo status $?") as terminal:
        for answer in (b"first\n", b"second\n"):
            terminal.expect(b"Sure?")
            terminal.type(answer)
        terminal.expect(b"status 0")
    assert asking.read("../answers") == "first\nsecond\n"
    assert asking.git("log", "-1", "--format=%s") == "Asked"


def test_ctrl_c_at_a_checks_question_stops_the_commit(asking):
    with Terminal(asking, "git commit -qm Asked") as terminal:
        terminal.expect(b"Sure?")
        terminal.type(b"\x03")
        assert terminal.process.wait(60) == -signal.SIGINT
    asking.agent("recover")  # it waits for the hook, which may outlive git
    assert asking.read("a.txt") == "not staged\n"
    assert asking.git("log", "-1", "--format=%s") == "Start"


def test_ctrl_z_at_a_checks_question_suspends_the_commit(asking):
    with Terminal(asking, "set -m; git commit -qm Asked; echo paused; fg; echo status $?") as tty:
        tty.expect(b"Sure?")
        tty.type(b"\x1a")
        tty.expect(b"paused")
        tty.type(b"yes\n")
        tty.expect(b"status 0")
    assert asking.read("../answers") == "yes\n"


def test_a_commit_in_the_background_is_told_that_a_check_needs_the_terminal(asking):
    with Terminal(asking, "set -m; git commit -qm Asked & wait $!; echo status $?") as terminal:
        terminal.expect(b"needs the terminal")
        terminal.expect(b"status 1")
    assert asking.read("a.txt") == "not staged\n"


@pytest.mark.parametrize(
    ("flags", "goes_through"),
    [(["-a"], False), (["-m", "--allow-empty"], False), (["--allow-empty"], True)],
)
def test_a_change_that_the_fixer_undoes_is_no_commit(project, flags, goes_through):
    project.configure(TRIM)
    project.install()
    project.stage("a.txt", project.text(top="top  "))
    went, said = project.attempt(*flags)
    assert went == goes_through == ("nothing to commit" not in said)


def test_an_amend_is_empty_if_it_matches_its_parent(project):
    project.commit({"a.txt": project.text(top="new")})
    project.configure(TRIM)
    project.install()
    project.stage("a.txt", project.text(top="new  "))
    assert project.attempt("--amend")[0]
    project.stage("a.txt", project.text(top="top  "))
    assert not project.attempt("--amend")[0]


@pytest.mark.parametrize(
    ("message", "gap"),
    [
        (b"Fix\n\nstd::vector is kept\nhttps://example.com/a\nTicket:PAY-7\n", b""),
        (b"Fix\r\n\r\nTicket : 7\r\n  folded\r\n", b""),
        (b"Fix\n\nSome prose, caf\xe9.\nTicket #7\n", b"\n"),
    ],
)
def test_the_trailer_changes_no_other_line_and_hides_no_footer(project, monkeypatch, message, gap):
    project.configure(**{"commit-msg": {"footers": ["Ticket"]}})
    project.git("config", "trailer.sign.command", "echo unasked")
    monkeypatch.setenv("AGENTGIT_SESSION", "s1")
    path = project.home / "message"
    comments = b"\n# Please enter a message\n"
    path.write_bytes(message + comments)
    for _ in range(2):  # the second time is an amend
        assert check_message(project.workspace, str(path)) == []
        assert path.read_bytes() == message + gap + b"Agent-Session: s1\n" + comments


def test_text_and_paths_pass_in_an_ascii_locale(project):
    env = AGENT | {"LC_ALL": "POSIX", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    project.install()
    project.stage("é.txt", "a line of some length\n")
    assert project.attempt(message="Café", env=env) == (True, "")
    project.run("git", "agent", "journal", "finding", "Fermé", "--at", "é.txt:1", env=env)
    assert "Fermé" in project.run("git", "agent", "why", "é.txt:1", env=env).stdout.decode()


@pytest.mark.parametrize(
    ("arguments", "amends"),
    [
        (["commit", "-m", "Explain --amend"], False),
        (["commit", "-qam", "--amend"], False),
        (["commit", "--message", "--amend"], False),
        (["commit", "--", "--amend"], False),
        (["commit", "--amend", "--no-amend"], False),
        (["-C", "push", "commit", "-mam", "--amen"], True),
    ],
)
def test_only_the_option_itself_is_an_amend(monkeypatch, arguments, amends):
    git = ProcessInfo(1, ["/Applications/Git Client.app/git", *arguments])
    monkeypatch.setattr(invoking_command, "parent_processes", lambda: [git])
    assert invoking_command.is_amending() is amends
    assert invoking_command.push_is_dry_run() is None


def test_arguments_keep_their_spaces_where_there_is_no_proc():
    argv = ["/Git Client/git", "-c", "echo; read line", "not --amend"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, executable="/bin/sh", **pipes) as child:
        child.stdout.readline()
        assert parent_processes._ask_psutil(child.pid) == (os.getpid(), argv)
    assert parent_processes._ask_psutil(child.pid).argv == []


def test_a_group_that_has_just_exited_may_refuse_its_signal(monkeypatch):
    def as_on_macos(send):
        def signal_group(pid, number):
            send(pid, number)
            raise PermissionError

        return signal_group

    monkeypatch.setattr(os, "killpg", as_on_macos(os.killpg))
    check = process_groups.GroupedProcess(["sleep", "60"], os.environ, timeout=0.001)
    process_groups.run_side_by_side([check], ".", 1, process_groups.DeferredSignals())
    assert check.timed_out
    monkeypatch.setattr(os, "kill", as_on_macos(os.kill))
    child = Process(["sleep", "60"], os.environ, detach=True)
    child.stop()
    assert child.result().code == -signal.SIGTERM
