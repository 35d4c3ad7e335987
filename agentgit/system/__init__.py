"""Processes, locks, private files, the cache and background jobs: all that differs by platform."""
