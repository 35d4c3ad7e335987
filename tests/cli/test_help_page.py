"""The list of commands."""

import re

from agentgit.cli.command_list import public_commands
from agentgit.cli.main import main


def listed(text):
    return re.findall(r"(?m)^  ([a-z]+)  ", text)


def test_the_short_help_fits_a_screen_and_names_every_command(capsys):
    assert main(["-h"]) == 0
    text = capsys.readouterr().out
    assert len(text.splitlines()) <= 40
    assert max(map(len, text.splitlines())) <= 80
    assert listed(text)[:3] == ["brief", "why", "blame"]
    others = re.findall(r"[a-z]+", text.partition("Also:")[2].partition("See ")[0])
    assert sorted(listed(text) + others) == sorted(public_commands())


def test_the_long_help_gives_every_command_a_line(capsys):
    assert main(["help", "--all"]) == 0
    text = capsys.readouterr().out
    assert listed(text) == list(public_commands())
    assert max(map(len, text.splitlines())) <= 80
