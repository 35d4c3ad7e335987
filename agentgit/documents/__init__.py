"""Markdown documents built from records, and from templates over the planning graph."""
