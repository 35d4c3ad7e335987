"""Questions about code: the records and writers of a file, a line, a change or a commit."""
