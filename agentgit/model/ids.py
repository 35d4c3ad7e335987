"""The kinds of id and path that agentgit passes around. At run time each is a plain string."""

import re
from functools import lru_cache
from typing import NewType

from blake3 import blake3

RecordId = NewType("RecordId", str)  # the hash of a record's bytes, in full
CommitId = NewType("CommitId", str)  # in full
BlobId = NewType("BlobId", str)
RepoPath = NewType("RepoPath", str)  # from the top of the repository, with forward slashes
SessionId = NewType("SessionId", str)  # as the coding client names it
RunId = NewType("RunId", str)  # one stretch of a session, from its first record to its close

SHORT_ID = 10
_SHORT_SESSION = 8
_LONGEST_WHOLE_SESSION = 12
_LEADING_DATE = r"\D{0,16}(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d"
_RANDOM_PART = r"(?<![0-9a-z])(?!\d{9})[0-9a-f]{8}"


def record_id(data: bytes) -> RecordId:
    return RecordId(blake3(data).hexdigest())


def short_id(full_id: str) -> str:
    """A record's id as people are shown it."""
    return full_id[:SHORT_ID]


def short_session(session: str) -> str:
    """A session's id as people are shown it.

    Many ids may start with the same date. Of those it is the random part, or else the whole id.
    """
    if len(session) <= _LONGEST_WHOLE_SESSION:
        return session
    if date := re.match(_LEADING_DATE, session):
        random_part = re.search(_RANDOM_PART, session[date.end() :], re.IGNORECASE)
        return random_part[0] if random_part else session
    return session[:_SHORT_SESSION]


def is_hash(value: object) -> bool:
    """Whether an untrusted value is a whole hash: a record's, a body's or a git object's."""
    return isinstance(value, str) and len(value) in (40, 64) and not value.strip("0123456789abcdef")


def printable(path: str) -> str:
    """A path as a record can hold it: bytes that are not UTF-8 become U+FFFD."""
    return path.encode(errors="surrogateescape").decode(errors="replace")


@lru_cache(maxsize=64)  # a session's records are read together
def session_slug(session: str) -> str:
    """Any client's session id as `[a-z0-9]{1,32}`, for paths and for a debrief's `session`."""
    bare = session.replace("-", "").lower()
    if len(bare) <= 32 and bare.isascii() and bare.isalnum():
        return bare
    return blake3(session.encode(errors="surrogateescape")).hexdigest(16)
