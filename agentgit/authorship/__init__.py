"""Which session wrote which lines."""
