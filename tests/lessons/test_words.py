"""A prompt, a plan or an error meets the dead end that it is like, and no other."""

import pytest

from agentgit.lessons.known_errors import dead_end_failing_like
from agentgit.lessons.similar_plans import dead_end_like


def dead_end(summary, approach="another way", failure_mode="it was slow", **more):
    fields = {"summary": summary, "approach": approach, "failure_mode": failure_mode}
    return {"kind": "dead_end", **fields, **more}


CACHE = dead_end("Cache prices", "keep catalogue prices in a process-wide cache")
LOCKED = "sqlite3.OperationalError: database table is locked: ledger"
FILLER = "invoice margins, receipt fonts, ledger exports, refund emails and shipping labels"


def test_a_plan_matches_by_close_and_telling_words(desk):
    cache, pool, *_ = desk.plant(
        CACHE,
        dead_end("Share one connectionPool between workers"),
        dead_end("Fix the tests", "update the code to use the new file"),
        {"kind": "finding", "summary": "Retry the card gateway twice"},
    )
    expected = {
        "Speed up checkout by caching the catalogue prices in the process": cache,
        "Let's cache the prices.": cache,
        "have the workers share a connection pool": pool,
        f"Clear the cache. Then see to {FILLER}. Lastly round the prices.": None,
        "Show prices in euros": None,
        "Fix the tests, and update the code to use the new file": None,
        "Retry the card gateway twice": None,
        "": None,
        '" OR * NEAR( \udc80': None,
    }
    index = desk.index()
    found = {text: getattr(dead_end_like(index, text), "id", None) for text in expected}
    assert found == expected


def test_a_projects_own_everyday_words_are_not_enough(desk):
    (record,) = desk.plant(dead_end("Ship the gateway hooks as a binary"))
    assert dead_end_like(desk.index(), "ship the gateway hooks today").id == record
    desk.plant(*({"summary": f"Shipped gateway hook {number}"} for number in range(10)))
    assert dead_end_like(desk.index(), "ship the gateway hooks today") is None
    assert dead_end_like(desk.index(), "make the gateway hooks a binary").id == record


def test_a_reverts_subject_must_be_met_more_closely(desk):
    desk.commit({"cart.py": "def total(cart):\n    return CACHE[cart.id].prices\n"})
    desk.git("commit", "--amend", "-qm", "Memoise basket totals nightly")
    desk.git("revert", "--no-edit", "HEAD")
    desk("learn")
    assert dead_end_like(desk.index(), "Print the basket totals nightly") is None
    assert dead_end_like(desk.index(), "Memoise the totals of baskets nightly").derived


def test_an_error_matches_whatever_its_paths_and_numbers(desk):
    locked, module, sale, port, *_ = desk.plant(
        dead_end("Parallel tests", failure_mode=f"{LOCKED} (worker 3)"),
        dead_end("Lazy import", detail="It died of `No module named 'yaml'` on the runners."),
        dead_end("Cache", failure_mode="FAILED test_sale_price"),
        dead_end("Fixed port", failure_mode="/srv/a/net.go:12: listen tcp :8080: address in use"),
        dead_end("Make", failure_mode="make: *** [test] Error 1: No such file or directory"),
    )
    expected = {
        f"collected 9 items\n\x1b[31mE   {LOCKED} (worker 1)\x1b[0m\n1 failed in 0.2s": locked,
        f"FAILED tests/test_pay.py::test_refund - {LOCKED}": locked,
        "ModuleNotFoundError: No module named 'yaml'": module,
        "FAILED tests/test_pay.py::test_sale_price - assert 3 == 4": sale,
        "C:\\work\\net.go:977: listen tcp :9191: address in use\r\n": port,
        "ok\n" * 100_000 + LOCKED: locked,
        LOCKED.replace("ledger", "orders"): None,
        "KeyError: ledger": None,
        "ModuleNotFoundError: No module named 'toml'": None,
        "FAILED test_sale_price_in_euros": None,
        "make: *** [test] Error 2\ncat: x: No such file or directory": None,
        "": None,
    }
    index = desk.index()
    for output, record in expected.items():
        assert getattr(dead_end_failing_like(index, output), "id", None) == record, output[-200:]


@pytest.mark.parametrize(
    ("match", "text"), [(dead_end_like, "cache prices"), (dead_end_failing_like, LOCKED)]
)
def test_a_retired_dead_end_gives_way_to_one_that_stands(desk, match, text):
    same = CACHE | {"failure_mode": LOCKED}
    older, newer = desk.plant(same, same | {"time": "2026-02-01T00:00:00Z"})
    assert match(desk.index(), text).id == newer
    desk("retire", newer)
    assert match(desk.index(), text).id == older
    desk("retire", older)
    assert match(desk.index(), text) is None
