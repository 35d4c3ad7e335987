"""Records in full: how each stands, its thread of links, and who published it."""

from __future__ import annotations

from agentgit.index.queries import EACH, Filter, each, later_first, records_where
from agentgit.planning.tasks import Task, journal_of, load_tasks
from agentgit.status.links import RELATIONS, UNANSWERED, Web
from agentgit.status.status import Assessor, Standing
from agentgit.store.provenance import provenance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.index.index import Index
    from agentgit.model.record import Json, Record
    from agentgit.status.freshness import Freshness

LONGEST_THREAD = 100
_PAGE = 500

Step = tuple[Standing, list[tuple[str, str]]]  # a record, with each of its links: how, and to what


class Account:
    """All that is known of one record. `thread` is empty if nothing is linked to it."""

    def __init__(self, standing: Standing, freshness: Freshness | None) -> None:
        self.standing, self.record, self.freshness = standing, standing.record, freshness
        self.thread: list[Step] = []
        self.thread_is_cut_short = False
        self.outranked_by: list[Standing] = []
        self.task: Task | None = None
        self.published: Json | None = None

    def as_json(self) -> Json:
        def step(standing: Standing, links: list[tuple[str, str]]) -> Json:
            record, ways = standing.record, dict.fromkeys(how for how, _ in links)
            return {"id": record.id, "kind": record.kind, "summary": record.summary} | {
                "links": {way: [key for how, key in links if how == way] for way in ways},
                "stands": not standing.ended,
            }

        return (
            (self.task.as_json() if self.task else {})
            | self.standing.as_json()
            | ({"status": self.task.status} if self.task else {})
            | {"thread": [step(*item) for item in self.thread], "published": self.published}
            | {"outranked_by": [standing.as_json() for standing in self.outranked_by]}
        )


def accounts(index: Index, records: list[Record]) -> list[Account]:
    assessor = Assessor(index, followed=lambda _: True)
    states = {}
    with_code = [r for r in records if r.anchors or "depends_on" in r.links]
    if judged := [record for record in with_code if record.kind not in ("change", "task")]:
        from agentgit.status.freshness import Judge

        states = Judge(assessor.memo.tracer(history=True)).judge_all(judged)
    assessor.merges.prepare(records)
    told = [Account(s, states.get(s.record.id)) for s in assessor.by_links(records)]
    for account in told:
        record = account.record
        account.standing.merged = assessor.is_merged(record)
        account.standing.freshness = account.freshness.as_json() if account.freshness else {}
        account.published = provenance(index.workspace, record)
        seeds = [record]
        if record.kind == "task":
            (account.task,) = load_tasks(index, seeds)
            seeds += journal_of(index, account.task)[-LONGEST_THREAD // 2 :]
        elif record.kind == "debrief":
            account.outranked_by = assessor.outranking(record)
        web = Web(index, seeds, RELATIONS, most=LONGEST_THREAD)
        if len(linked := web.in_order()) > 1:
            account.thread = [(s, web.links_of(s.record.id)) for s in assessor.by_links(linked)]
            account.thread_is_cut_short = web.is_cut_short
    assessor.save()
    return told


def open_records(index: Index, wanted: Filter, limit: int | None = None) -> list[Record]:
    """The unanswered questions and standing risks among those wanted, newest first."""
    where, values = wanted.where()
    sql = f"""SELECT r.id FROM records r WHERE r.kind IN ('question', 'risk') AND {where}
        AND {UNANSWERED} ORDER BY r.time DESC"""
    ids = [key for (key,) in index.query(sql, values)]
    assessor = Assessor(index)
    found: list[Record] = []
    for start in range(0, len(ids), _PAGE):
        if limit is not None and len(found) >= limit:
            break
        page = [each(ids[start : start + _PAGE])]
        records = records_where(index, f"r.id IN {EACH} ORDER BY r.time DESC", page)
        found += [standing.record for standing in assessor.by_links(records) if not standing.ended]
    assessor.save()
    return later_first(found[:limit])
