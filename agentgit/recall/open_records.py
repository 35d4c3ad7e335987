"""Which questions and risks are still open."""

from agentgit.index.index import Index
from agentgit.index.lint_queries import question_and_risk_ids
from agentgit.index.queries import Filter, in_given_order, later_first
from agentgit.model.record import Record
from agentgit.status.endings import answered_ids, endings_of
from agentgit.status.view import RevisionView

_PAGE = 200


def open_records(index: Index, wanted: Filter, limit: int | None = None) -> list[Record]:
    """The wanted questions and risks that nothing has answered or ended, newest first."""
    ids = question_and_risk_ids(index, wanted)
    found: list[Record] = []
    with RevisionView(index) as view:
        for start in range(0, len(ids), _PAGE):
            if limit is not None and len(found) >= limit:
                break
            page = ids[start : start + _PAGE]
            answered = answered_ids(view, page)
            unanswered = in_given_order(index, [key for key in page if key not in answered])
            found += [each.record for each in endings_of(view, unanswered) if not each.ended]
    return later_first(found[:limit])
