"""What a node and its item were when they were last synced, as records that all clones share.

Each is a `link` record about some fields. It holds hashes and the ids of items, and no text.
"""

import re
from dataclasses import dataclass, field

from agentgit.index.index import Index
from agentgit.index.tracker_queries import sync_records
from agentgit.model.ids import RecordId
from agentgit.model.record import Json, Record
from agentgit.trackers.items import Item

_ITEM_ID = re.compile(r"[\w:-]{1,80}", re.ASCII)  # it goes into the path of a request


@dataclass
class Baseline:
    """A text or a status has two hashes, ours and theirs: a tracker rewrites what it is given."""

    fields: dict[str, list[str]] = field(default_factory=dict)
    turn: int = 0  # orders the records that saw the item at one time


Baselines = dict[RecordId, dict[str, Baseline]]  # by node, then by item


def read_baselines(index: Index, tracker_key: str) -> Baselines:
    """For each field, the record that saw the item last counts, by the tracker's clock."""
    records = list(filter(_is_whole, sync_records(index, tracker_key)))
    records.sort(key=lambda each: (each.fields["synced"]["seen"], each.fields["synced"]["turn"]))
    found: Baselines = {}
    for record in records:
        synced = record.fields["synced"]
        of_node = found.setdefault(record.links["synced"][0], {})
        baseline = of_node.setdefault(synced["item"], Baseline())
        baseline.fields |= synced["fields"]
        baseline.turn = max(baseline.turn, synced["turn"])
    return found


def baseline_content(
    tracker_key: str, node_id: RecordId, item: Item, part: Baseline, rests_on: list[RecordId]
) -> Json:
    synced = {"tracker": tracker_key, "item": item.id, "seen": item.updated, "turn": part.turn}
    return {
        "kind": "link",
        "summary": "Synced with a tracker",
        "links": {"synced": [node_id]} | ({"rests_on": rests_on} if rests_on else {}),
        "synced": synced | {"fields": part.fields},
        "head": None,
        "branch": None,
    }


def _is_whole(record: Record) -> bool:
    synced = record.fields["synced"]
    match synced:
        case {"item": str(item), "seen": str(), "turn": int(), "fields": dict(fields)}:
            are_texts = all(
                isinstance(values, list) and all(isinstance(value, str) for value in values)
                for values in fields.values()
            )
            return are_texts and bool(record.links.get("synced") and _ITEM_ID.fullmatch(item))
    return False
