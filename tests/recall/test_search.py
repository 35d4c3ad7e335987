import random
import sqlite3

import pytest

from agentgit.index import word_search, word_table
from agentgit.index.queries import Filter
from agentgit.model.times import now
from agentgit.recall.search import search

FILLER = [{"summary": f"Unrelated note number {n}"} for n in range(10)]


def found(index, query, **options):
    return [hit.record.summary for hit in search(index, query, **options).hits]


def test_any_text_finds_its_record(desk):
    cases = {
        "Raise retryCount to five": ["retry_count", "retry count", "RetryCount", "retrycount"],
        "Lower MAX_POOL_SIZE": ["maxPoolSize", "pool"],
        "The HTTPServer leaks": ["http server", "leaking"],
        "Bind it from C++": ["C++", "c++"],
        "Port it to C#": ["C#"],
        "Keep foo-bar in order": ["foo-bar", '"foo bar"', 'foo"', "foo*", "NEAR(foo"],
        "Look in src/net/tls.rs": ["src/net/tls.rs", "tls.rs"],
        "支付网关在中午超时": ["网关", "超时", "网", "支付网关超时"],
        "Le café est fermé": ["cafe", "CAFÉ", "cafe\u0301"],
        "Ошибка соединения": ["ошибка"],
        "Arrow => is slow": ["=>"],
        "To be or not": ["OR", "to be"],
    }
    desk.plant(*({"summary": summary} for summary in cases), {"summary": "Plain C is fine"})
    index = desk.index()
    for summary, queries in cases.items():
        for query in queries:
            assert found(index, query)[:1] == [summary], query
    assert found(index, "C++") == ["Bind it from C++"]


def test_no_query_is_syntax(desk):
    desk.plant({"summary": "a haystack with a needle"})
    index, rng = desk.index(), random.Random(1)
    scraps = [
        *"\"'*^:(){}-+,.\\%_\0\n",
        "AND",
        "NOT",
        "NEAR",
        "rest:",
        "é",
        "\u0301",
        "\udcff",
        "😀",
    ]
    for _ in range(150):
        noise = "".join(rng.choices(scraps, k=rng.randint(1, 8)))
        assert found(index, f"{noise} needle") == ["a haystack with a needle"], noise
        if noise.strip():
            found(index, noise)
    assert found(index, "needle " * 100_000)


def test_every_part_of_a_record_is_searched(desk):
    dead_end = desk.note("dead_end", "No good", "--at", "cart.py:1", "--tag", "checkout")
    debrief = desk.debrief("# Handoff\n\nThe ledger drifts.\n")
    for query in ("lost orders", "queue", "explanation", "cart.py", "checkout"):
        assert desk.ids("search", query) == [dead_end]
    assert desk.ids("search", "ledger") == [debrief]
    assert desk.ids("search", "session closed") == []


def test_kind_age_and_freshness_weigh_on_equal_words(desk):
    same = {"summary": "Cache prices", "time": now()}
    plan, dead_end, new, old = desk.plant(
        same | {"kind": "plan"},
        same | {"kind": "dead_end"},
        same,
        same | {"time": "2019-01-01T00:00:00Z"},
    )
    assert desk.ids("search", "cache") == [dead_end, new, plan, old]

    fresh = desk.note("finding", "Gateway limit", "--at", "pay.py:6-8")
    stale = desk.note("finding", "Gateway limit", "--at", "pay.py:1-3")
    replaced = desk.note("finding", "Gateway limit", "--at", "pay.py:7")
    heir = desk.note("finding", "Something else", "--supersedes", replaced)
    assert [row["state"] for row in desk.rows("search", "gateway")] == ["fresh"] * 3
    desk.write("pay.py", desk.clone.read("pay.py").replace("retries=3", "retries=9"))
    rows = desk.rows("search", "gateway", "--explain")
    assert [row["id"] for row in rows] == [fresh, stale, replaced]
    assert [row["explain"]["weights"]["freshness"] for row in rows] == [1, 0.8, 0.5]
    assert (rows[1]["state"], rows[2]["superseded_by"]) == ("stale", [heir])
    assert "[stale: its code changed]" in desk("search", "gateway")
    assert "x freshness 0.80" in desk("search", "gateway", "--explain")


def test_in_a_long_history_moved_code_is_fresh_and_changed_code_is_stale(desk):
    kept = desk.note("finding", "Gateway limit", "--at", "pay.py:6-8")
    edited = desk.note("finding", "Gateway limit", "--at", "pay.py:1-3")
    empty = "commit refs/heads/main\ncommitter A <a@example.com> 1700000000 +0000\ndata 0\n"
    desk.clone.git("fast-import", "--quiet", stdin=f"{empty}from main^0\n{empty * 320}")
    desk.git("mv", "pay.py", "billing.py")
    desk.commit()
    desk.commit({"billing.py": desk.clone.read("billing.py").replace("retries=3", "retries=9")})
    states = {row["id"]: row["state"] for row in desk.rows("search", "gateway")}
    assert states == {kept: "fresh", edited: "stale"}


def test_the_filters_of_log_apply(desk):
    mine = desk.note("risk", "Slow gateway", "--at", "pay.py:1", "--tag", "speed")
    (theirs,) = desk.plant({"summary": "Slow cart", "agent": "aide", "author": "Kim <k@b.example>"})
    for flags in (("--kind", "risk"), ("--agent", "bot"), ("--tag", "speed"), ("--", "pay.py")):
        assert desk.ids("search", "slow", *flags) == [mine]
    for flags in (("--author", "kim"), ("--until", "2026-01-01"), ("--session", "far")):
        assert desk.ids("search", "slow", *flags) == [theirs]
    assert len(desk.ids("search", "slow", "-n", "1")) == 1
    assert desk.ids("search", "slow", "-n", "0") == []
    assert desk.ids("search", "--", "--cart") == desk.ids("search", "-e=--cart") == [theirs]


def test_a_common_word_hides_neither_an_old_full_match_nor_a_filtered_one(desk, monkeypatch):
    monkeypatch.setattr(word_search, "_MOST_SCORED", 30)
    desk.plant({"summary": "gateway timeout"}, {"summary": "gateway", "kind": "risk"})
    index = desk.index()
    desk.plant(*({"summary": f"{word} {n}"} for n in range(200) for word in ("gateway", "timeout")))
    index.refresh()
    assert found(index, "timeout gateway")[0] == "gateway timeout"
    apart = word_search.best_matches(index, "timeout gateway", Filter(), 20)
    monkeypatch.setattr(word_search, "_FAR", 2)  # so that one pass scores them all
    assert word_search.best_matches(index, "timeout gateway", Filter(), 20) == pytest.approx(apart)
    assert found(index, "gateway", wanted=Filter(kinds=["risk"])) == ["gateway"]


def test_the_table_of_words_keeps_up_and_mends_itself(desk, monkeypatch):
    monkeypatch.setattr(word_table, "_BATCH", 4)
    assert desk.ids("search", "anything") == []
    first, *_ = desk.plant({"summary": "First zebra"}, *FILLER)
    steps = []
    search(desk.index(), "zebra", progress=lambda *step: steps.append(step[:2]))
    assert steps == [(4, 11), (8, 11), (11, 11)]
    (second,) = desk.plant({"summary": "Second zebra"})
    read_only = {"AGENTGIT_READ_ONLY": "1"}
    before = (desk.clone.path / ".git/agentgit/index.sqlite").read_bytes()
    assert set(desk.ids("search", "zebra", env=read_only)) == {first, second}
    assert (desk.clone.path / ".git/agentgit/index.sqlite").read_bytes() == before
    with sqlite3.connect(desk.index().path) as db:
        db.execute("UPDATE words_data SET block = x'ffffffff'")
    assert set(desk.ids("search", "zebra")) == {first, second}
    desk.plant({"kind": "tombstone", "summary": "Forgot", "links": {"forgets": [first]}})
    assert desk.ids("search", "zebra") == [second]


def test_it_says_what_it_used(desk):
    desk.plant({"summary": "A zebra"})
    assert desk.json("search", "zebra")["method"] == "bm25"
    desk("search", "zebra")
    assert desk.stderr.startswith("Ranked by bm25; ") and "by meaning" in desk.stderr


@pytest.mark.parametrize(
    ("settings", "query", "complaint"),
    [("", " ", "query is empty"), ("search: {mode: psychic}", "a", "search.mode")],
)
def test_bad_input_is_refused(desk, settings, query, complaint):
    desk.write(".agentgit.yaml", settings)
    assert complaint in desk.refused("search", query)
