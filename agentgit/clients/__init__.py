"""Coding clients' settings files: connecting agentgit to them, and disconnecting it."""
