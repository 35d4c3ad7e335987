"""Marks on explained code: a code lens above it, or an inlay hint after its first line."""

from lsprotocol import types

from agentgit.lsp.document import Document, Snapshot
from agentgit.lsp.wording import kind_of, label


def titles(snapshot: Snapshot | None) -> dict[int, str]:
    """The mark for each line on which reasons begin."""
    found = {}
    for position, reasons in snapshot.reasons_by_first_line().items() if snapshot else ():
        best = reasons[0]
        state = "stale " if best.status.is_outdated else ""
        more = f" (+{len(reasons) - 1} more)" if len(reasons) > 1 else ""
        found[position] = f"{state}{kind_of(best.record)}: {label(best.record.summary, 80)}{more}"
    return found


def lenses(document: Document) -> list[types.CodeLens]:
    # With no command's name, a lens is only text.
    return [types.CodeLens(span, types.Command(title, "")) for span, title in _marks(document)]


def hints(document: Document, within: types.Range) -> list[types.InlayHint]:
    return [
        types.InlayHint(span.end, title, padding_left=True)
        for span, title in _marks(document)
        if within.start.line <= span.end.line <= within.end.line
    ]


def _marks(document: Document) -> list[tuple[types.Range, str]]:
    snapshot = document.snapshot
    if not snapshot:
        return []
    return [
        (document.range_of(snapshot.lines, range(position, position + 1)), title)
        for position, title in titles(snapshot).items()
    ]
