"""Keeps scripts/fuzz_targets.py working, and replays what its runs have found."""

import pytest
from fuzz_targets import TARGETS

FOUND = {"payloads": [rb'{"cwd":"\ud800"}']}


@pytest.mark.parametrize("name", TARGETS)
def test_seeds_and_past_faults_raise_nothing(name):
    target = TARGETS[name]()
    assert target.seeds
    for data in (*target.seeds, *FOUND.get(name, ())):
        target.run(data)
