"""Where a file's code came from: its former names, and other files that records place it in."""

from __future__ import annotations

import json
import os

from agentgit.index.queries import EACH, each, records_where
from agentgit.model.ids import printable
from agentgit.model.kinds import KINDS
from agentgit.store.refs import JOURNALS, LOCAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from agentgit.status.memo import Memo
    from agentgit.system.process import Process

# With the kinds named, SQLite can go straight to a file's newest rows in the table `paths`.
ANY_KIND = f"kind IN {(*KINDS, 'change')!r}"
_MOST_MOVED = 100
_MOST_OF_A_LINE = 10  # a line that many records share must not hide the others'


def past_of(memo: Memo, path: str, kinds: Sequence[str]) -> tuple[list[str], list[str]]:
    """A working file's names, and the ids of other files' records whose code it now holds."""
    # The refs count too: such a record may be fetched while HEAD and the file stay as they are.
    name = f"past {memo.index.refs.get(LOCAL + JOURNALS)} {memo.stamps([path])[path]} {path}"
    names, ids = memo.recall(name, lambda: _past(memo, path, kinds))
    return names, ids


def _past(memo: Memo, path: str, kinds: Sequence[str]) -> tuple[list[str], list[str]]:
    known = memo.facts.get(f"names {path}")
    log = None if known else _start_log(memo, path)  # the slowest step, so it runs meanwhile
    sharing = _sharing_lines(memo, path)
    names = known or [printable(path), *(_former_names(log) if log else ())]
    memo.keep(f"names {path}", names)
    at_home = f"SELECT n FROM paths WHERE path IN {EACH} AND {ANY_KIND} AND n >= ?"
    own = memo.index.query(at_home, [each(names), min(sharing)]) if sharing else []
    strangers = records_where(
        memo.index,
        f"r.n IN {EACH} AND +r.kind IN {EACH} ORDER BY r.n DESC LIMIT {_MOST_MOVED}",
        [json.dumps(list(sharing - {n for (n,) in own})), each(kinds)],
    )
    return names, [record.id for record in strangers if memo.glance.moved_to(record, path)]


def _sharing_lines(memo: Memo, path: str) -> set[int]:
    """The numbers of the newest records that are anchored on any of the file's lines."""
    oldest = f"""SELECT n FROM marks WHERE key = j.value
        ORDER BY n DESC LIMIT 1 OFFSET {_MOST_OF_A_LINE - 1}"""
    sql = f"""SELECT m.n FROM json_each(?) j CROSS JOIN marks m
        ON m.key = j.value AND m.n >= coalesce(({oldest}), 0)"""
    return {n for (n,) in memo.index.query(sql, [each(sorted(memo.glance.telling_keys(path)))])}


def _start_log(memo: Memo, path: str) -> Process | None:
    if not memo.commit:
        return None
    walk = ("log", "--follow", "--first-parent", "--diff-merges=first-parent", "--no-color")
    shape = ("--diff-filter=ACR", "--name-status", "-z", "--format=", "--no-show-signature")
    return memo.repo.start(*walk, *shape, memo.commit, "--", path)


def _former_names(log: Process) -> Iterator[str]:
    words = iter(os.fsdecode(log.finish().out).split("\0"))
    for status, old, _ in zip(words, words, words, strict=False):
        if not status.startswith("R"):  # it was created; before that, the name was another's
            return
        yield printable(old)
