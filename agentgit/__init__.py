"""Keeps coding agents' reasoning in git."""

__version__ = "0.2.0"
