"""Anchors are stored, so their hashes and the way that files are decoded may never change."""

import pytest

from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import split_lines
from agentgit.anchors.line_ranges import as_ranges
from agentgit.anchors.neighbours import matching_neighbours
from agentgit.model.redact import Redactor

TEXT = """\
def ship(order):
    if order.paid:
        release_stock(order.items)

        notify_warehouse(order.id, 'café')
    return None
"""
# As the first release made it.
ANCHOR = {
    "scheme": 1,
    "path": "pay.py",
    "start": 5,
    "lines": "91c0f9df",
    "before": "06e367e9 a4e9708b dd4f39c1",
    "after": "3f40d4a2",
    "keys": "91c0f9df",
    "pad_before": 1,
    "flow": "2839f08470c7ed33",
    "flow_length": 29,
    "text": "139af3db9670f89f",
    "tokens": "3340e2621057c996",
    "indent": 8,
    "depth": 2,
    "parent": "a4e9708b",
    "sibling": "dd4f39c1",
}


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.rstrip().encode(),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("latin-1"),
        *(
            f"\ufeff{TEXT}".encode(f"utf-{form}")
            for form in ["8", "16-le", "16-be", "32-le", "32-be"]
        ),
    ],
    ids=lambda data: f"{data[:4].hex()}-{len(data)}",
)
def test_the_same_text_gives_the_same_anchor_however_it_was_saved(data):
    anchorer = Anchorer("pay.py", split_lines(data), Redactor())
    assert anchorer.span(range(3, 5)) == ANCHOR


def test_utf_16_without_a_byte_order_mark_is_binary():
    assert split_lines(TEXT.encode("utf-16-le")) is None


def test_blank_lines_make_no_anchor():
    assert Anchorer("pay.py", split_lines(TEXT.encode()), Redactor()).span(range(3, 4)) is None


def test_an_edge_of_the_file_counts_as_matching_neighbours():
    assert matching_neighbours("abXcde", range(2, 3), "ab", "cdz") == (3, 2)
    assert matching_neighbours("zabXc", range(3, 4), "ab", "c") == (2, 3)


def test_numbers_are_gathered_into_ranges():
    assert as_ranges([1, 2, 4, 9]) == [range(1, 3), range(4, 5), range(9, 10)]
    assert as_ranges([1, 2, 4, 9], step=2) == [range(1, 5), range(9, 10)]
