"""Where git's hooks enter. Installed shims name this file by its path, so it must not move."""

from agentgit.githooks.entry import main

__all__ = ["main"]
