"""Draws what a reviewer reads: the site of `git agent report`, and a digest's Markdown."""
