import json

import pytest

from agentgit.lessons.attempts import AttemptTracker
from agentgit.lessons.command_results import note_command

BASE = b"import os\n"
TRIED = b"""\
pool = make_pool(size=4)
for job in pending_jobs:
    pool.submit(job.run)
pool.wait_until_idle()
"""
OTHER = b"run_one_by_one(queue)\n"
FAILS = ("pytest -q", "..F\nFAILED test_pay.py::test_sale - assert 1 == 2\n1 failed", True)
PASSES = ("pytest -q", "3 passed", False)


def abandoned(*steps, code=TRIED):
    """A step is a command's result, a new text of a.py, or a path with its new text."""
    tracker = AttemptTracker()
    files = {"a.py": BASE}
    for step in (BASE + code, *steps):
        if isinstance(step, tuple) and len(step) == 3:
            note_command(tracker, *step)
        else:
            path, text = step if isinstance(step, tuple) else ("a.py", step)
            tracker.edited(path, files.get(path, b""), text)
            files[path] = text
        tracker = AttemptTracker(json.loads(json.dumps(tracker.as_json())))
    return [attempt.failure.line for attempt in tracker.abandoned()]


@pytest.mark.parametrize(
    ("output", "failed", "line"),
    [
        ("ok\n--- FAIL: TestSale (0.1s)\nFAIL", False, "--- FAIL: TestSale (0.1s)"),
        ("Traceback\n  File 'a'\n\x1b[31mKeyError: 'sku'\x1b[0m", None, "KeyError: 'sku'"),
        ("Exit code 2\nstarting\nthe ledger is locked", True, "the ledger is locked"),
    ],
)
def test_the_line_that_names_the_failure_is_kept(output, failed, line):
    assert abandoned(("make run | tail", output, failed), BASE + OTHER) == [line]


def test_code_that_passed_one_test_and_failed_another_counts():
    assert abandoned(PASSES, FAILS, BASE)


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([BASE], id="nothing failed"),
        pytest.param([FAILS], id="still there"),
        pytest.param([FAILS, PASSES, BASE], id="it passed after all"),
        pytest.param([FAILS, BASE, BASE + TRIED], id="put back"),
        pytest.param([FAILS, BASE, ("b.py", TRIED)], id="moved"),
        pytest.param([("b.py", TRIED), FAILS, BASE], id="moved before the failure"),
        pytest.param([FAILS, BASE + TRIED.replace(b")\n", b", x)\n")], id="mended"),
        pytest.param([FAILS, ("git commit -am x", "", False), BASE], id="committed"),
        pytest.param([("python a.py", "SyntaxError: bad", True), BASE], id="a slip"),
        pytest.param([FAILS, ("pytest", "NameError: x", True), BASE], id="a later slip"),
        pytest.param([("ruff check", "error: too long", True), BASE], id="style"),
        pytest.param([("grep x a.py", "", True), BASE], id="a search"),
        pytest.param([("python b.py", "No module named 'yaml'", True), BASE], id="the machine"),
        pytest.param([("python a.py", "KeyError: 'x'", True), b""], id="a throwaway script"),
    ],
)
def test_what_is_no_dead_end(steps):
    assert not abandoned(*steps)


def test_debugging_output_is_no_attempt():
    assert not abandoned(FAILS, BASE, code=b"print(pool)\nprint(jobs)\nprint(state)\n")
