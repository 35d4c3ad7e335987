"""Lets `python -m agentgit` stand for `git-agent`."""

from agentgit.cli.main import console

console()
