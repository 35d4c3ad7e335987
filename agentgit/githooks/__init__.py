"""Git's hooks: where they enter, and what they print."""
