"""Bring in records from another tool, or from an export.

  jsonl FILE...           what `git agent export` wrote; - for stdin
  agent-memory DIR...     debriefs, byte for byte
  tempyr [PATH...]        the graph and journals; by default, graph/ and every journal
  git-ai [REF...]         who wrote each line; by default, refs/notes/ai
  entire [REF...]         summaries and lines; by default, refs/entire/checkpoints/*
                          and the branch entire/checkpoints/v1
  agent-trace [PATH...]   who wrote each line; by default, .agent-trace/
  notes [REF...]          plain git notes; by default, refs/notes/commits
  transcripts [PATH...]   who wrote each line, and abandoned attempts, from Claude Code's
                          sessions; by default, this checkout's. Held until released
  transcripts entire      the same, from the sessions in Entire's checkpoints

Before a file or folder, the format may be left out. Secrets are masked, and no prompt or
transcript is copied. Importing again adds only what is new. If an item cannot be read,
the rest are imported and the exit code is 1.
"""

from collections import Counter

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError, CollisionError
from agentgit.service.importing import IMPORT_FORMATS, ItemOutcome, import_records

WRITES = True
COMPLETIONS = {"format": IMPORT_FORMATS}
_FAILURES_SHOWN = 20


def configure(parser: Parser) -> None:
    parser.add_argument("format", metavar="FORMAT", help="one of those above")
    parser.add_argument(
        "sources", nargs="*", default=[], metavar="SOURCE", help="files, folders or refs"
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="list every item")


def run(call: Call) -> None:
    running = import_records(call.caller, call.format, call.sources, call.dry_run)
    tally = _Tally()
    try:
        for outcome in running.outcomes:
            tally.add(outcome)
            if call.json:
                emit(outcome.as_json(call.dry_run))
            elif call.verbose:
                say(_outcome_line(outcome, call.dry_run))
    except (AgentGitError, OSError, KeyboardInterrupt):
        if tally.records and not call.dry_run:
            stored = plural(tally.records, "record")
            call.caller.warn(f"the import stopped after {stored}; run it again for the rest")
        raise
    if not call.json:
        say(*tally.summary(running.format, call.dry_run))
    if tally.failed:
        raise tally.error()


def _outcome_line(outcome: ItemOutcome, dry_run: bool) -> str:
    line = f"{outcome.status(dry_run):8} {outcome.item}"
    return f"{line}: {outcome.reason}" if outcome.reason else line


class _Tally:
    """Counts the outcomes of an import, for its summary and its exit code."""

    def __init__(self) -> None:
        self.records = 0
        self.failed = 0
        self._items = 0
        self._imported = 0
        self._collided = False
        self._first_failures: list[ItemOutcome] = []
        self._remarks: Counter[str] = Counter()

    def add(self, outcome: ItemOutcome) -> None:
        self._items += 1
        if outcome.ids:
            self._imported += 1
            self.records += len(outcome.ids)
        if outcome.failed:
            self._add_failure(outcome)
        elif outcome.reason:
            extent = "in part" if outcome.ids else "skipped"
            self._remarks[f"{extent}: {outcome.reason}"] += 1

    def _add_failure(self, outcome: ItemOutcome) -> None:
        self.failed += 1
        self._collided |= outcome.collided
        if self.failed <= _FAILURES_SHOWN:
            self._first_failures.append(outcome)
        else:
            self._remarks["more failed; --verbose lists them"] += 1

    def summary(self, format_name: str, dry_run: bool) -> list[str]:
        verb = "Would import" if dry_run else "Imported"
        lines = [
            f"{verb} {self._imported} of {plural(self._items, 'item')} from {format_name}, "
            f"as {plural(self.records, 'record')}"
        ]
        lines += [f"   failed: {item.item}: {item.reason}" for item in self._first_failures]
        lines += [f"{count:6} {remark}" for remark, count in self._remarks.most_common()]
        if self.records and not dry_run and format_name == "transcripts":
            lines.append("They are held here; see `git agent hold`, and `git agent release`")
        elif self.records and not dry_run:
            lines.append("They go out with the next push; see `git agent push --dry-run`")
        return lines

    def error(self) -> AgentGitError:
        first = self._first_failures[0]
        pronoun = "it" if self.failed == 1 else "them"
        message = (
            f"{plural(self.failed, 'item')} could not be imported; "
            f"mend {pronoun} and import again ({first.item}: {first.reason})"
        )
        return CollisionError(message) if self._collided else AgentGitError(message)
