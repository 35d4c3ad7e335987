"""Learning from history, and noticing a repeat."""
