"""What every command shares, and the package as a user installs it."""

import io
import os
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from agentgit.cli.command_list import command_names, load_command, public_commands
from agentgit.cli.main import main
from agentgit.cli.manual import man_page
from agentgit.cli.output import safe
from agentgit.git.invoking_command import asks_for_dry_run
from agentgit.service.caller import Caller
from agentgit.service.terminal import terminal_settings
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


def modules_loaded(repo, *args, **options):
    probe = (
        "import sys; from agentgit.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    )
    return set(repo.run(sys.executable, "-c", probe, *args, **options).stdout.decode().split())


def test_a_journal_write_loads_nothing_heavy(repo):
    loaded = modules_loaded(repo, "journal", "finding", "x", "--at", "app.py:1")
    assert "agentgit.writing.journal" in loaded
    assert loaded.isdisjoint({"pygit2", "rich", "yaml", "sqlite3", "dataclasses"})


def test_a_plan_with_no_code_is_read_without_loading_what_follows_lines(repo):
    modules_loaded(repo, "graph", "add", "feature", "cards", "--title", "Cards")
    for question in ("graph show cards", "task list --ready", "render prd cards"):
        loaded = modules_loaded(repo, *question.split())
        assert "agentgit.status.view" in loaded
        assert "agentgit.tracking.tracer" not in loaded


def test_a_clients_hook_loads_no_parser(repo):
    loaded = modules_loaded(repo, "client-hook", "claude", stdin="{}")
    assert "agentgit.agents.entry" in loaded
    assert "argparse" not in loaded


def test_the_list_of_commands_imports_none_of_them(repo):
    assert "agentgit.cli.commands" not in modules_loaded(repo, "-h")


def test_the_summaries_read_from_the_source_are_the_docstrings():
    commands = {name: load_command(name) for name in command_names()}
    assert public_commands() == {
        name: command.__doc__.splitlines()[0].rstrip(".")
        for name, command in commands.items()
        if not hasattr(command, "HIDDEN")
    }


@pytest.mark.parametrize(
    ("setting", "env", "on_terminal", "piped"),
    [
        (None, {}, True, False),
        ("auto", {}, True, False),
        ("true", {}, True, False),
        ("always", {}, True, True),
        ("ALWAYS", {"TERM": "dumb", "NO_COLOR": "1"}, True, True),
        ("auto", {"NO_COLOR": "1"}, False, False),
        ("auto", {"TERM": "dumb"}, False, False),
        *[(word, {}, False, False) for word in ("never", "false", "off", "No", "0")],
    ],
)
def test_colour_follows_git(repo, monkeypatch, setting, env, on_terminal, piped):
    for name, value in ({"TERM": "xterm", "NO_COLOR": ""} | env).items():
        monkeypatch.setenv(name, value)
    if setting:
        repo.git("config", "color.ui", setting)
    settings = terminal_settings(Caller(str(repo.path)))
    assert settings.uses_colour(SimpleNamespace(isatty=lambda: True)) is on_terminal
    assert settings.uses_colour(io.StringIO()) is piped


def test_piped_output_is_plain_and_loads_no_rich_unless_colour_is_always(repo):
    record = repo.journal("Here")
    assert "\x1b" not in repo.agent("log")
    assert "rich" not in modules_loaded(repo, "log")
    repo.git("config", "color.ui", "always")
    assert f"\x1b[33m{record[:10]} \x1b[0m" in repo.agent("log")
    assert "\x1b" not in repo.agent("log", "--json")


def test_the_demo_runs_the_whole_loop(world):
    shown = world.at(".").run(shutil.which("sh"), ROOT / "scripts/demo.sh").stdout.decode()
    caught = shown.partition("the same idea")[2].partition("\n== ")[0]
    assert "1 dead end from reverts" in shown
    assert "checkout.py" in caught
    assert "customers were overcharged" in caught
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
