"""Bring in records from another tool, or from an export.

  jsonl FILE...           what `git agent export` wrote; - for stdin
  agent-memory DIR...     debriefs, byte for byte
  tempyr [FILE...]        journals; by default, those archived and those still open
  git-ai [REF...]         who wrote each line; by default, refs/notes/ai
  entire [BRANCH...]      summaries and lines; by default, entire/checkpoints/v1
  agent-trace [PATH...]   who wrote each line; by default, .agent-trace/
  notes [REF...]          plain git notes; by default, refs/notes/commits

Before a file or folder, the format may be left out. Secrets are masked, and no prompt or
transcript is copied. Importing again adds only what is new. If an item cannot be read,
the rest are imported and the exit code is 1.
"""

from __future__ import annotations

import os
import time
from collections import Counter

from agentgit.cli.output import emit, plural, say, show_progress
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError, CollisionError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.formats.importing import Outcome

WRITES = True
_FAILURES_SHOWN = 20
_REDRAW_S = 0.1


def configure(parser: Parser) -> None:
    parser.add_argument("format", metavar="FORMAT", help="one of those above")
    parser.add_argument(
        "sources", nargs="*", default=[], metavar="SOURCE", help="files, folders or refs"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list every item")


def run(call: Call) -> None:
    from agentgit.formats.importing import READERS, format_of, run_import
    from agentgit.formats.intake import COLLIDES
    from agentgit.index.index import Index

    source, places = call.format.lower().replace("_", "-"), call.sources
    if source not in READERS:
        if call.format != "-" and not os.path.exists(call.format):
            known = ", ".join(READERS)
            raise AgentGitError(f"{call.format!r} is no format, file or folder; use one of {known}")
        source, places = format_of(call.format), [call.format, *places]
    index, tally = Index(call.workspace, show_progress), _Tally(call.dry_run)
    collided = False
    try:
        for outcome in run_import(index, source, places, call.dry_run, tally.progress):
            tally.add(outcome)
            collided |= outcome.reason == COLLIDES
            if call.json:
                emit(outcome.as_json(call.dry_run))
            elif call.verbose:
                say(_line(outcome, call.dry_run))
    except (AgentGitError, OSError, KeyboardInterrupt):
        if tally.records and not call.dry_run:
            stored = plural(tally.records, "record")
            call.workspace.warn(f"the import stopped after {stored}; run it again for the rest")
        raise
    if not call.json:
        say(*tally.summary(source))
    if tally.failed:
        error = CollisionError if collided else AgentGitError
        first = tally.failures[0]
        raise error(
            f"{plural(tally.failed, 'item')} could not be imported; "
            f"mend {'it' if tally.failed == 1 else 'them'} and import again "
            f"({first.item}: {first.reason})"
        )


def _line(outcome: Outcome, dry_run: bool) -> str:
    status = outcome.as_json(dry_run)["status"]
    return f"{status:8} {outcome.item}" + (f": {outcome.reason}" if outcome.reason else "")


class _Tally:
    def __init__(self, dry_run: bool) -> None:
        self._dry_run, self._drawn = dry_run, time.monotonic()
        self._items = self._imported = self.records = self.failed = 0
        self._reasons: Counter[str] = Counter()
        self.failures: list[Outcome] = []

    def progress(self, done: int, total: int) -> None:
        if done >= total > 0 or time.monotonic() - self._drawn > _REDRAW_S:
            self._drawn = time.monotonic()
            show_progress(done, total, "Importing")

    def add(self, outcome: Outcome) -> None:
        self._items += 1
        self._imported += bool(outcome.ids)
        self.records += len(outcome.ids)
        self.failed += outcome.failed
        if outcome.failed and self.failed <= _FAILURES_SHOWN:
            self.failures.append(outcome)
        elif outcome.failed:
            self._reasons["more failed; --verbose lists them"] += 1
        elif outcome.reason:
            self._reasons[f"{'in part' if outcome.ids else 'skipped'}: {outcome.reason}"] += 1

    def summary(self, source: str) -> list[str]:
        verb = "Would import" if self._dry_run else "Imported"
        lines = [
            f"{verb} {self._imported} of {plural(self._items, 'item')} from {source}, "
            f"as {plural(self.records, 'record')}",
            *(f"   failed: {outcome.item}: {outcome.reason}" for outcome in self.failures),
            *(f"{count:6} {reason}" for reason, count in self._reasons.most_common()),
        ]
        if self.records and not self._dry_run:
            lines.append("They go out with the next push; see `git agent push --dry-run`")
        return lines
