"""The index's tables.

- `entries` has a row for each record, under a number `n` that the other tables refer to. `slug`
  is the record's session, and `data` its stored bytes. `origin` says where it came from: `OURS`,
  `DERIVED`, or the name of the remote that it was fetched from.
- `records` is `entries` without the records that a tombstone has made forgotten.
- `tags`, `paths`, `marks` and `links` find records by a tag, by a file that they are anchored in,
  by the hash of an anchored line, and by what they link to. `links` also finds a node of the
  planning graph by its name, type or origin.
- `skipped` lists the files in the refs that are not sound records.
- `meta` says which refs and commits are indexed, names this build (`birth`), and says how far the
  table of words has come. `word_table.py` adds that table at the first search.
"""

# Raise it with any change here: an index of another version is rebuilt.
VERSION = 6
OURS = ""  # it is in this clone's refs
DERIVED = ":derived"  # it was learnt from history. No remote's name can hold a colon
PAGE_BYTES = 8192  # records of a kilobyte leave a sixth of a smaller page empty

TABLES = """
CREATE TABLE meta(name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE entries(
    n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, time TEXT NOT NULL,
    agent TEXT NOT NULL COLLATE NOCASE, author TEXT NOT NULL, slug TEXT NOT NULL,
    run TEXT NOT NULL, branch TEXT NOT NULL, task TEXT NOT NULL, origin TEXT NOT NULL,
    stream TEXT NOT NULL, path TEXT NOT NULL, blob TEXT NOT NULL, data BLOB NOT NULL
);
CREATE TABLE tags(tag TEXT COLLATE NOCASE, n INTEGER, PRIMARY KEY(tag, n)) WITHOUT ROWID;
CREATE TABLE paths(path TEXT, kind TEXT, n INTEGER, PRIMARY KEY(path, kind, n)) WITHOUT ROWID;
CREATE TABLE marks(key TEXT, n INTEGER, PRIMARY KEY(key, n)) WITHOUT ROWID;
CREATE TABLE links(target TEXT, rel TEXT, n INTEGER, PRIMARY KEY(target, rel, n)) WITHOUT ROWID;
CREATE TABLE skipped(stream TEXT, path TEXT, reason TEXT, PRIMARY KEY(stream, path)) WITHOUT ROWID;
CREATE VIEW records AS SELECT * FROM entries e
    WHERE NOT EXISTS (SELECT 1 FROM links WHERE target = e.id AND rel = 'forgets');
CREATE INDEX by_time ON entries(time);
CREATE INDEX by_kind ON entries(kind, time);
CREATE INDEX by_slug ON entries(slug, time);
CREATE INDEX by_run ON entries(run);
CREATE INDEX changes_by_run ON entries(run, branch) WHERE kind = 'change';
CREATE INDEX by_task ON entries(task) WHERE task != '';
CREATE INDEX by_origin ON entries(origin, kind) WHERE origin != '';
CREATE INDEX by_branch ON entries(branch, time) WHERE kind = 'session';
"""


def sortable(time: str) -> str:
    """A stored time without its Z, so that one with a fraction sorts after one without."""
    return time[:-1]
