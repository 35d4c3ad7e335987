"""Making anchors: the hashes by which a record points at code."""
