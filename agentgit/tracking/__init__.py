"""Finding anchors in a file's history, and following their lines to a revision."""
