import sys
from pathlib import Path

import pytest

ROUNDS = dict.fromkeys(("record", "debrief", "manifest", "time", "anchor", "secrets"), 2000)
ROUNDS["config"] = 400


@pytest.mark.parametrize("parser", ROUNDS)
def test_mutated_and_excessive_input_is_read_or_refused(world, parser):
    fuzzer = Path(__file__).with_name("fuzzing.py")
    accepted = world.at(".").run(sys.executable, fuzzer, parser, ROUNDS[parser], 1).stdout
    assert int(accepted) > 0, "no mutant got past the first check, so little was tested"
