"""Diagnostics: the reasons that uncommitted edits make stale, and the dead ends they repeat."""

from lsprotocol import types

from agentgit.lsp.document import Document
from agentgit.lsp.wording import kind_of, label
from agentgit.model.kinds import REASON_KINDS
from agentgit.service.check import warning

_MOST_STALE = 200  # in one file; deleting all its text can outdate thousands


def diagnostics(document: Document) -> list[types.Diagnostic]:
    snapshot = document.snapshot
    if not snapshot:
        return []

    def diagnostic(numbers: range, code: str, message: str, warns: bool) -> types.Diagnostic:
        span = document.range_of(snapshot.lines, range(numbers.start - 1, numbers.stop - 1))
        levels = types.DiagnosticSeverity
        severity = levels.Warning if warns else levels.Information
        return types.Diagnostic(span, message, severity, code, source="agentgit")

    found = []
    for repeat in snapshot.annotations.repeats:
        lines = range(repeat.line, repeat.line + 1)
        found.append(diagnostic(lines, "dead-end", warning(repeat.record, go_on=""), True))
    outdated = sorted(
        snapshot.annotations.outdated, key=lambda each: each.status.record.kind not in REASON_KINDS
    )
    for status, lines in outdated[:_MOST_STALE]:
        record = status.record
        cause = status.freshness.reason if status.freshness else ""
        message = f"This edit makes {kind_of(record)} {record.short_id} stale ({cause}): "
        message += label(record.summary, 200)
        found.append(diagnostic(lines, "stale", message, record.kind in REASON_KINDS))
    return found
