"""Completion of `git agent`, in each real shell."""

import os
import pty
import select
import shutil
import subprocess

import pytest

from agentgit.cli.completion import candidates

GIT_COMPLETION = "/usr/share/bash-completion/completions/git"


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("bla", ["blame"]),
        ("-C x journal dea", ["dead_end"]),
        ("journal risk x --sev", ["--severity"]),
        ("journal risk x --severity bl", ["blocker"]),
        ("log --kind q", ["question"]),
        ("completion z", ["zsh"]),
        ("connect claude c", ["claude", "codex", "cursor", "copilot"]),
        ("permissions apply --client g", ["gemini"]),
        ("permissions apply --deny rm --dry-run l", ["local-changes"]),
        ("import git", ["git-ai"]),
        ("import jsonl git", []),
        ("blame app", []),
        ("nope --", []),
    ],
)
def test_candidates(typed, wanted):
    assert candidates(typed.split()) == wanted


def press_tab(repo, shell, setup, typed, wanted):
    """Type into an interactive shell, and read its screen until `wanted` shows or it goes quiet."""
    if not shutil.which(shell[0]):
        pytest.skip(f"{shell[0]} is not installed")
    master, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = repo.env | {"TERM": "xterm"}
    with subprocess.Popen(shell, cwd=repo.path, env=env, start_new_session=True, **streams) as run:
        screen = b""
        for keys, awaited in ((f"{setup}; echo $((6*7))up\n", "42up"), (f"{typed}\t", wanted)):
            os.write(master, keys.encode())
            while awaited.encode() not in screen and select.select([master], [], [], 120)[0]:
                screen += os.read(master, 4096)
        run.kill()
    os.close(terminal)
    os.close(master)
    return screen.decode(errors="replace")


@pytest.mark.parametrize(("typed", "wanted"), [("journal dea", "d_end"), ("blame ap", "p.py")])
def test_bash(repo, typed, wanted):
    if not os.path.exists(GIT_COMPLETION):
        pytest.skip("git's bash completion is not installed")
    setup = f'. {GIT_COMPLETION}; eval "$(git agent completion bash)"'
    assert wanted in press_tab(repo, ["bash", "--norc", "-i"], setup, f"git agent {typed}", wanted)


@pytest.mark.parametrize(("typed", "wanted"), [("journal dea", "d_end"), ("blame ap", "p.py")])
def test_zsh(repo, world, typed, wanted):
    world.at(".").write("functions/_git-agent", repo.agent("completion", "zsh"))
    setup = "fpath=(~/functions $fpath); autoload -U compinit; compinit -uD"
    assert wanted in press_tab(repo, ["zsh", "-fi"], setup, f"git agent {typed}", wanted)


@pytest.mark.parametrize(("typed", "wanted"), [("journal dea", "dead_end"), ("blame ap", "app.py")])
def test_fish(repo, world, typed, wanted):
    if not shutil.which("fish"):
        pytest.skip("fish is not installed")
    world.at(".").write(".config/fish/conf.d/git-agent.fish", repo.agent("completion", "fish"))
    offered = repo.run("fish", "-c", f"complete -C 'git agent {typed}'").stdout.decode()
    assert offered.split() == [wanted]
