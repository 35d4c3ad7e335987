"""The static site that `git agent report` writes."""
