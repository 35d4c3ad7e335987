"""One module per command, imported only when it as_ranges. See `agentgit.cli.parser`."""
