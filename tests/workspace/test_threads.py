"""Work in threads keeps its order, its errors and its bound."""

import threading
from itertools import count

import pytest

from agentgit.system.threads import in_threads


def test_results_keep_their_order_though_a_later_one_ends_first():
    second_ended = threading.Event()

    def work(number):
        if number == 0:
            assert second_ended.wait(60)
        second_ended.set()
        return number

    assert list(in_threads(work, range(20))) == list(range(20))


def test_an_error_reaches_the_caller_and_few_more_items_are_taken():
    items = count()
    with pytest.raises(ZeroDivisionError):
        list(in_threads(lambda number: 1 / number, items))
    assert next(items) < 10
