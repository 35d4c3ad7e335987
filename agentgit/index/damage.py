"""Telling a damaged index, which is rebuilt, from a failure that a rebuild would not cure."""

import sqlite3

_PRIMARY_CODE = 0xFF  # an extended result code has its primary code in the lowest byte


class UnusableIndexError(sqlite3.DatabaseError):
    """The index is of another version, out of step with the refs, or at odds with itself."""


def is_damage(error: Exception) -> bool:
    """Whether the index must be built again."""
    if isinstance(error, UnusableIndexError):
        return True
    return _code(error) & _PRIMARY_CODE in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_busy(error: Exception) -> bool:
    """Whether another process kept the index locked for longer than this one would wait."""
    return _code(error) & _PRIMARY_CODE in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def was_replaced(error: Exception) -> bool:
    """Whether another process deleted the file that this connection has open."""
    return _code(error) == sqlite3.SQLITE_READONLY_DBMOVED


def _code(error: Exception) -> int:
    """Errors that Python raises by itself carry no code."""
    return getattr(error, "sqlite_errorcode", 0)
