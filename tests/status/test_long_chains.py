"""A long chain of links is walked a few times, and not once for each of its records."""

from unittest import mock

from agentgit.index.queries import in_given_order
from agentgit.model.encoding import from_fields
from agentgit.status.endings import endings_of
from agentgit.status.link_graph import LinkGraph
from agentgit.status.view import RevisionView

LENGTH = 200
USUAL = {"v": 1, "kind": "finding", "time": "2026-01-01T00:00:00Z", "session": "far"}


def superseding(summary, *earlier, **fields):
    links = {"links": {"supersedes": [from_fields(each).id for each in earlier]}} if earlier else {}
    return USUAL | {"summary": summary} | links | fields


def endings_in_linear_time(desk, contents):
    ids = desk.plant(*contents)
    desk("log", "-n1")
    index = desk.index()
    counting = mock.patch.object(LinkGraph, "later", autospec=True, side_effect=LinkGraph.later)
    with counting as later, RevisionView(index) as view:
        endings = endings_of(view, in_given_order(index, ids))
    assert later.call_count < 15 * len(contents)
    return endings


def test_one_merged_record_ends_a_whole_chain_of_unmerged_ones(desk):
    chain = [superseding("First")]
    for number in range(LENGTH):
        chain.append(superseding(f"Try {number}", chain[-1], head="1" * 40, branch=f"b{number}"))
    merged = superseding("Merged", chain[-1])
    endings = endings_in_linear_time(desk, [*chain, merged])
    assert [each.ended for each in endings] == [True] * len(chain) + [False]


def test_only_the_last_of_many_disputes_is_still_a_conflict(desk):
    contents = [superseding("First")]
    for number in range(LENGTH // 3):
        rivals = [superseding(f"{side} {number}", contents[-1]) for side in ("Left", "Right")]
        contents += [*rivals, superseding(f"Settled {number}", *rivals)]
    endings = endings_in_linear_time(desk, contents[:-1])
    rivals = {tuple(conflict.rivals) for each in endings for conflict in each.conflicts}
    assert rivals == {tuple(sorted(each.record.id for each in endings[-2:]))}
