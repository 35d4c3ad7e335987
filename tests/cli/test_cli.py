"""What every command shares, and the package as a user installs it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from agentgit.cli.main import main
from agentgit.cli.manual import man_page
from agentgit.cli.output import safe
from agentgit.cli.parser import public_commands
from agentgit.git.invoking_command import asks_for_dry_run
from agentgit.system.process import Process

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", public_commands())
def test_every_command_has_help_and_a_place_in_the_manual(name, capsys):
    assert main([name, "--help"]) == 0
    assert "--json" in capsys.readouterr().out
    assert f".SS \\&git agent {name}\n" in man_page()


def test_unknown_command_and_no_repository(world):
    assert "did you mean 'blame'" in world.at(".").refused("blaem")
    assert "not a git repository" in world.at(".").refused("log")


def test_dash_c_is_not_steered_by_a_hooks_variables(repo, world):
    record = repo.journal("Here")
    elsewhere = {"GIT_DIR": str(world.origin.path)}
    assert (
        record
        in world.at(".")
        .run("git-agent", "-C", "dev", "log", "--json", env=elsewhere)
        .stdout.decode()
    )


def test_text_stays_text():
    assert safe("a\x1b[2J\x9b\u202eb\n\té") == "a\\x1b[2J\\x9b\\u202eb\\x0a\té"


@pytest.mark.parametrize(
    ("args", "dry"),
    [
        ("origin main", False),
        ("-vn", True),
        ("--dry origin", True),
        ("-n --no-dry-run", False),
        ("--no-verify", False),
        ("-o -n", False),
        ("-onotify", False),
    ],
)
def test_dry_run_spellings(args, dry):
    assert asks_for_dry_run(args.split()) is dry


def test_a_journal_write_loads_nothing_heavy(repo):
    probe = (
        "import sys; from agentgit.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    )
    loaded = repo.run(
        sys.executable, "-c", probe, "journal", "plan", "x", "--at", "app.py:1"
    ).stdout
    heavy = {"pygit2", "rich", "yaml", "sqlite3", "dataclasses"}
    assert "agentgit.store.append" in loaded.decode().split()
    assert heavy.isdisjoint(loaded.decode().split())


def test_the_demo_runs_the_whole_loop(world):
    shown = world.at(".").run(shutil.which("sh"), ROOT / "scripts/demo.sh").stdout.decode()
    assert "(claude/s1 " in shown
    assert "lines 2-6, fresh" in shown
    assert "pay.py:2-6 stale: its code changed, not yet committed" in shown


def test_flags_may_stand_among_a_subcommands_paths(repo, world):
    world.clone("other", init=False)
    world.at(".").agent("hooks", "install", "dev", "--recurse-submodules", "other")
    assert (world.root / "other/.git/hooks/pre-commit").exists()


def test_a_python_whose_posix_spawn_cannot_detach(monkeypatch):
    def refuse(*args, **options):
        raise NotImplementedError

    monkeypatch.setattr(os, "posix_spawnp", refuse)
    probe = "import os, sys; print(input(), os.getsid(0) == os.getpid()); sys.exit(3)"
    done = Process([sys.executable, "-c", probe], os.environ, detach=True).finish(b"alone\n")
    assert (done.text, done.code) == ("alone True", 3)
