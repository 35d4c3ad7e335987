"""The language server, which shows authors and reasons in an editor."""
