"""Changes a TOML file's values, and leaves the rest of its text alone.

tomlkit does the editing. But it takes the comment above a table for part of the table before, and
would move or drop that comment. So whole tables are added and removed as text where that works.
"""

import contextlib
import re
import tomllib
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from agentgit.clients.jsonc import canonical

Table = dict[str, Any]

_BEFORE_HEADER = re.compile(r"(?m)^(?=[ \t]*\[)")
_CLOSING_COMMENTS = re.compile(r"(?m)(?:^[ \t]*(?:#.*)?\n)*+\Z")


def edit_toml(text: str, old: Table, new: Table) -> str:
    """Returns `text`, which has whole lines and reads as `old`, changed to read as `new`."""
    attempt = text
    for keys, _ in _tables_only_in(old, new):
        attempt = _without_table(attempt, keys)
    for keys, table in _tables_only_in(new, old):
        attempt = _with_table(attempt, keys, table)
    with contextlib.suppress(ValueError):  # a header cannot add to an inline table
        old = tomllib.loads(attempt)
        text = attempt
    document = tomlkit.parse(text)
    _edit_table(document, old, new)
    return tomlkit.dumps(document)


def _tables_only_in(one: Table, other: Table) -> Iterator[tuple[list[str], Table]]:
    """Yields each table that `one` has and `other` lacks, after the keys that lead to it."""
    for key, value in one.items():
        if not isinstance(value, dict):
            continue
        if key not in other:
            yield [key], value
        elif isinstance(other[key], dict):
            for keys, table in _tables_only_in(value, other[key]):
                yield [key, *keys], table


def _with_table(text: str, keys: list[str], table: Table) -> str:
    for key in reversed(keys):
        table = {key: table}
    added = tomlkit.dumps(table)
    return f"{text}\n{added}" if text else added


def _without_table(text: str, keys: list[str]) -> str:
    """Removes a table and the blank line above it. Comments at its end belong to the next."""
    kept = ""
    for section in _BEFORE_HEADER.split(text):
        header = section.partition("\n")[0]
        if not _is_under(header, keys):
            kept += section
        elif closing := _CLOSING_COMMENTS.search(section):
            if kept.endswith("\n\n"):
                kept = kept[:-1]
            kept += closing[0]
    return kept


def _is_under(header: str, keys: list[str]) -> bool:
    """Tells whether a line opens the table at `keys`, or one inside it."""
    if not header.lstrip().startswith("["):
        return False
    try:
        found = tomllib.loads(header)
        for key in keys:
            found = found[key]
    except (ValueError, KeyError, TypeError):
        return False
    return True


def _edit_table(table: Any, old: Table, new: Table) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if key in old and canonical(old[key]) == canonical(value):
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _edit_table(table[key], old[key], value)
        elif isinstance(value, list) and isinstance(old.get(key), list):
            _edit_array(table[key], old[key], value)
        elif isinstance(value, dict) and isinstance(table, InlineTable):
            table[key] = tomlkit.inline_table()
            table[key].update(value)
        else:
            table[key] = value


def _edit_array(array: Any, old: list[Any], new: list[Any]) -> None:
    matcher = SequenceMatcher(
        a=[canonical(item) for item in old], b=[canonical(item) for item in new], autojunk=False
    )
    # From the end, so that each change leaves the earlier indexes as they are.
    for tag, old_start, old_stop, new_start, new_stop in reversed(matcher.get_opcodes()):
        if tag == "equal":
            continue
        for index in reversed(range(old_start, old_stop)):
            del array[index]
        for item in reversed(new[new_start:new_stop]):
            array.insert(old_start, item)
