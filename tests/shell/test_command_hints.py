"""What the hooks guess about an agent's shell command."""

import pytest

from agentgit.shell.command_hints import Hints


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("cd src && echo x >a.py", ["src/a.py"]),
        ("(cd src; cd lib; rm a); rm b", ["src/lib/a", "b"]),
        ("(cd src; ls) > a", ["a"]),
        ("echo it\\'s > my\\ file # isn't it", ["my file"]),
        ("echo '#' a#b \\\n > a", ["a"]),
        ("cp a b 2>/dev/null", ["b"]),
        ("if true; then rm a; fi", ["a"]),
        ("F=a.py; echo x > $F", ["a.py"]),
        ("cat > a <<'E'\nif x > limit:\nrm b\nE", ["a"]),
        ("cd src; bash <<'E'\nrm a\nE", ["src/a"]),
        ("apply_patch <<'E'\n*** Update File: a\nE", ["a"]),
    ],
)
def test_the_files_that_a_command_writes(command, written):
    hints = Hints(command)
    assert (hints.written, hints.only_reads) == (written, False)


@pytest.mark.parametrize(
    "command",
    ["cat a # > b", "grep '>' a | head 2>&1", "git -C x log >/dev/null", "A=1 sed -n 1p a", ""],
)
def test_commands_that_only_read(command):
    hints = Hints(command)
    assert (hints.written, hints.only_reads, hints.uses_history) == ([], True, False)


@pytest.mark.parametrize(
    "command", ["make", "git diff --output=x", "cat <<E\n`make`\nE", "patch < fix.diff"]
)
def test_commands_that_may_write(command):
    assert not Hints(command).only_reads


@pytest.mark.parametrize(
    "command", ["cat 'a", "ls;" * 6000, "ls " + "x" * (1 << 20)], ids=["unclosed", "many", "long"]
)
def test_a_command_that_cannot_be_read_may_do_anything(command):
    hints = Hints(command)
    assert (hints.only_reads, hints.uses_history) == (False, True)


def test_git_is_seen_inside_a_loop():
    hints = Hints("for n in 1 2; do git revert -n main..topic; done; git show v1:a.py")
    assert (hints.uses_history, hints.revisions) == (True, ["topic", "topic^", "v1"])


def test_files_are_named_by_operands_redirections_loops_and_here_documents():
    assert Hints("cd src; wc a <b").named == ["cd", "src", "src/wc", "src/a", "src/b"]
    assert "a.py" in Hints("for f in a.py; do black $f; done").words
    assert "a.py" in Hints("python - <<'E'\nopen('a.py', 'w')\nE").words
