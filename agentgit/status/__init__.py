"""Whether a record still holds: fresh or stale, merged or not, and what ended it."""
