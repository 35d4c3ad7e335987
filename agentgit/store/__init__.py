"""The refs that hold records: appending, fetching, merging, publishing and purging."""
