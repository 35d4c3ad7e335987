"""Tasks, and documents built from records."""
