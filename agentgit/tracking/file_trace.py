"""One file at one revision: the records placed on it and its lines' commits, both remembered."""

from __future__ import annotations

import marshal
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from agentgit.anchors.line_hashes import digest, split_lines, telling_keys
from agentgit.git.history import GitBlame, merged_by, session_trailers
from agentgit.index.queries import anchored_to, has_news, of_runs, records_by_id
from agentgit.model.record import Json, Record, make_record
from agentgit.tracking.ancestry import hints
from agentgit.tracking.placement import UNCOMMITTED, Placement
from agentgit.tracking.trace_cache import cache_file, recall, remember

if TYPE_CHECKING:
    from agentgit.tracking.cache_validity import Drift
    from agentgit.tracking.file_history import Past
    from agentgit.tracking.place_records import Placer
    from agentgit.tracking.tracer import Tracer

_OUTLINE = ("kind", "summary", "time", "agent", "session", "run")
_BATCH = 2000
_NO_PAST = marshal.dumps(({}, {}))


class Commits(NamedTuple):
    by_line: list[str | None]  # None for a line that is not committed
    about: dict[str, tuple[str, int, str]]  # author, time and subject
    sessions: dict[str, str]  # the one that a commit's trailer names
    merged: dict[str, set[str]]  # which of them came with a merge that made a record stale


class Trace:
    """`lines` is empty for a binary file.

    What is remembered of it, in `_known`, lasts for different times:

    - `past`, its history and each record's footing, is built on at any revision;
    - `blamed`, git's own answer, holds until a commit changes the file;
    - the rest holds until any change, after which most of `placed` is carried over.
    """

    def __init__(self, tracer: Tracer, path: str, data: bytes) -> None:
        self._tracer, self._repo, self.path = tracer, tracer.repo, path
        lines = split_lines(data)
        self.is_binary, self.lines = lines is None, lines or []
        # Git takes UTF-16 for binary, and counts its lines by its bytes.
        self._is_wide = not self.is_binary and b"\0" in data[:8000]
        # Of its lines, so that a checkout with CRLF is the same file as the commit's.
        form = bytes([self.is_binary, self._is_wide])
        self._content = digest(b"\n".join([form, *self.lines]), 16)
        self.cache = cache_file(tracer.workspace, path, tracer.to_the_start)
        self._unsaved = self._commits_follow = False
        self._git_blame: GitBlame | None = None
        self._past: Past | None = None
        self._placer: Placer | None = None
        self._footings: Json = {}  # by id: the footing's fields, the record's hints, their forks
        # The same from before the file last changed, until each is carried over or given up.
        self._placed_earlier: Json = {}
        self._footings_earlier: Json = {}
        self._drift: Drift | None = None

    def adopt(self, begun: GitBlame) -> None:
        """Use a `git blame` that the caller started on this path and revision, and will stop."""
        if self._committed_path == self.path:
            self._git_blame = begun

    def start_git_blame(self) -> None:
        """Let git work out each line's commit while the records are being placed."""
        commit, self._commits_follow = self._tracer.revision.commit, True
        if "blamed" not in self._known and not self._git_blame and commit and self._committed_path:
            self._git_blame = GitBlame(self._repo, commit, self._committed_path)

    def commits(self) -> Commits:
        """Place the records first, so that git works meanwhile, and their culprits are named."""
        known = self._known
        if "commits" not in known:
            self.start_git_blame()
            past = self._read_past()
            if "blamed" not in known:
                blamed, about = self._git_blame.finish() if self._git_blame else ([], {})
                known["blamed"] = blamed, about, session_trailers(self._repo, blamed), {}
            known["commits"], self._unsaved = past.commits(known["blamed"][0]), True
        blamed, about, sessions, merged = known["blamed"]
        placements = (found[0] for found in known["placed"].values() if found)
        culprits = {Placement._make(fields).stale_since or "" for fields in placements if fields[0]}
        if unknown := culprits.difference(merged, ("", UNCOMMITTED)):
            brought, on_lines = merged_by(self._repo, unknown), set(blamed)
            merged |= {commit: on_lines.intersection(brought.get(commit, ())) for commit in unknown}
            self._unsaved = True
        self._git_blame, self._commits_follow = None, False
        self._save()
        return Commits(known["commits"], about, sessions, merged)

    def may_have_records(self, kinds: Collection[str] = ()) -> bool:
        """A quick look that reads no history, for passing over most files of a large change."""
        return bool(anchored_to(self._tracer.index, [self.path], telling_keys(self.lines), kinds))

    def placements(self, kinds: Collection[str] = ()) -> dict[str, Placement]:
        """Every record about the file (or those of some kinds), by id, oldest first."""
        while True:
            placed = self.place(self._candidates(kinds))
            if "reach" in self._known:  # else a record needed older history, which may show more
                return placed

    def place(self, ids: Collection[str]) -> dict[str, Placement]:
        """Those of the records `ids` that are about the file."""
        placed = self._known["placed"]
        if any(record_id not in placed for record_id in ids):
            self._read_past()
            self._carry_over(ids)
            unplaced = [record_id for record_id in ids if record_id not in placed]
            for start in range(0, len(unplaced), _BATCH):
                self._place(records_by_id(self._tracer.index, unplaced[start : start + _BATCH]))
                if self._tracer.progress and len(unplaced) > _BATCH:
                    self._tracer.progress(min(start + _BATCH, len(unplaced)), len(unplaced))
        if not self._commits_follow:  # else both are saved at once
            self._save()
        return {key: Placement._make(found[0]) for key in ids if (found := placed.get(key))}

    def outline(self, record_id: str) -> Record:
        """A placed record with only its kind, summary, time and writer, and at no cost.

        It is whole if its state also turns on other files or records.
        """
        return make_record(record_id, self._known["placed"][record_id][1])

    def grounds(self) -> Json | None:
        """All that its last `placements` and `commits` rest on; None if they must not be kept."""
        if not self._may_keep or not self._known["extent"]:
            return None
        names = ("key", "content", "last_change", "reach", "extent")
        commit = self._tracer.revision.commit if self._committed_path == self.path else None
        return {name: self._known[name] for name in names} | {"commit": commit}

    def stands_on(self, grounds: Json) -> bool:
        """Whether they would be the same now. It reads no history, and nothing remembered."""
        tracer = self._tracer
        if not tracer.history or grounds["key"] != tracer.cache_key:
            return False
        is_same_commit = grounds["commit"] and grounds["commit"] == tracer.revision.commit
        return (
            grounds["content"] == self._content
            and (is_same_commit or grounds["last_change"] == self._last_change)
            and self._has_all_candidates(grounds)
        )

    def _has_all_candidates(self, known: Json) -> bool:
        index, (horizon, names, telling) = self._tracer.index, known["reach"]
        if known["extent"] and known["extent"] == index.extent():
            return True
        news = has_news(index, known["extent"], names, telling.split())
        return not news and (horizon is None or horizon == self._horizon)

    def _candidates(self, kinds: Collection[str]) -> list[str]:
        """The records anchored in any of its names, or on a line that it ever had."""
        known, index = self._known, self._tracer.index
        was_asked = "reach" in known and known["kinds"] == sorted(kinds)
        if was_asked and self._has_all_candidates(known):
            return list(known["candidates"])
        if "reach" not in known or known["reach"][0] not in (None, self._horizon):
            past = self._read_past()
            known["reach"] = past.horizon, sorted(past.names), " ".join(past.telling_keys)
        _, names, telling = known["reach"]
        known["kinds"], known["extent"], self._unsaved = sorted(kinds), index.extent(), True
        known["candidates"] = found = anchored_to(index, names, telling.split(), kinds)
        return found

    def _place(self, records: list[Record]) -> None:
        from agentgit.tracking.place_records import Placer

        past, lineage, index = self._read_past(), self._tracer.lineage, self._tracer.index
        if not all(map(past.reaches, set(map(hints, records)))):
            past = self._read_past(to_the_start=True)
            self._known.pop("reach", None)
        if self._placer is None:
            self._placer = Placer(lineage, past.weave, past.names, lambda r: of_runs(index, [r]))
        lineage.expect(record.head for record in records)
        placed = self._known["placed"]
        for record in records:
            placement, footing = self._placer.place(record)
            placed[record.id] = placement and (tuple(placement), _outline(record))
            if footing:
                hinted = hints(record)
                self._footings[record.id] = tuple(footing), hinted, lineage.forks_of(hinted)
        self._unsaved = True

    @property
    def _horizon(self) -> str | None:
        return None if self._is_wide else self._tracer.horizon

    def _read_past(self, to_the_start: bool = False) -> Past:
        if self._past is None or to_the_start:
            from agentgit.tracking.file_history import Past

            earlier, footings = marshal.loads(self._known.get("past", _NO_PAST))
            whole = to_the_start or (earlier and earlier["horizon"] is None)
            self._past = past = Past(
                self._tracer.lineage,
                self.path,
                self._committed_path,
                self.lines,
                None if whole else self._horizon,
                earlier,
            )
            self._placer, self._footings = None, {}
            if past.shared and self._placed_earlier:
                self._drift, self._footings_earlier = past.drift(), footings
            else:
                self._drift, self._footings_earlier = None, {}
                if past.shared:
                    self._footings = {
                        k: v for k, v in footings.items() if k in self._known["placed"]
                    }
        return self._past

    def _carry_over(self, ids: Iterable[str]) -> None:
        """Keep each placement on which the changes since it was made can have no bearing."""
        drift, forks_of = self._drift, self._tracer.lineage.forks_of
        placed, footings = self._known["placed"], self._footings_earlier
        for key in ids:
            if drift and key in footings:
                footing, hinted, forks = footings.pop(key)
                if forks_of(hinted) == forks and (carried := drift.carry(*footing)):
                    entry = self._placed_earlier[key]
                    if entry and entry[0][0]:
                        (lines, *rest), outline = entry
                        entry = (drift.renumber(lines), *rest), outline
                    placed[key], self._footings[key] = entry, (carried, hinted, forks)
                    self._unsaved = True

    @cached_property
    def _known(self) -> Json:
        if not self._tracer.history:
            return {"placed": {}}
        key, last_change = self._tracer.cache_key, self._last_change
        now = {"key": key, "last_change": last_change, "content": self._content}
        cached = recall(self.cache)
        if now.items() <= cached.items():
            return cached
        known: Json = now | {"placed": {}}
        if cached.get("key") == key:
            lasting = ("past", "blamed") if cached["last_change"] == last_change else ("past",)
            known |= {name: cached[name] for name in lasting if name in cached}
            self._placed_earlier = cached["placed"]
        return known

    @cached_property
    def _last_change(self) -> str:
        path = self._committed_path
        return f"{self._tracer.revision.last_change(self._repo, path)} {path}" if path else ""

    @cached_property
    def _committed_path(self) -> str | None:
        if not self._tracer.history or self.is_binary:
            return None
        return self._tracer.revision.committed_path(self._repo, self.path)

    @property
    def _may_keep(self) -> bool:
        turns_on_working_files = self._placer and self._placer.moves.read_working_files
        return self._tracer.remembers and not turns_on_working_files

    def _save(self) -> None:
        if not self._unsaved or not self._may_keep:
            return
        self._carry_over(list(self._footings_earlier))
        self._unsaved = False
        if self._past:
            self._known["past"] = marshal.dumps((self._past.saved(), self._footings))
        remember(self.cache, self._known)


def _outline(record: Record) -> Json:
    fields = record.fields
    if record.kind != "change" and (len(record.paths) > 1 or "depends_on" in record.links):
        return fields
    return {name: fields[name] for name in _OUTLINE if name in fields}
