"""A store that the first release wrote. Never make it anew: every release must open it as it is."""

from pathlib import Path

from store_support import JOURNALS, opened, push, write

from agentgit.index.index import Index
from agentgit.index.queries import skipped
from agentgit.model.kinds import KINDS
from agentgit.store.snapshot import Snapshot

FIXTURE = Path(__file__).with_name("format-1")


def test_a_store_of_the_first_format_opens_whole_and_takes_more(world):
    world.origin.git("fetch", "-q", FIXTURE / "store.bundle", "refs/*:refs/*")
    clone = world.clone("clone")
    records = clone.rows("log", "--all")
    listed = sorted(f"{row['id']} {row['kind']} {row['summary']}" for row in records)
    assert listed == (FIXTURE / "records.txt").read_text("utf-8").splitlines()
    kinds = {row["kind"] for row in records}
    assert kinds >= {*KINDS, "debrief", "change", "session", "link", "task", "tombstone"}
    index = Index(opened(clone))
    assert not skipped(index) and not clone.rows("doctor")
    assert index.query("SELECT count(*) FROM entries") == [(len(records) + 1,)]  # one is forgotten
    tip = Snapshot(index.workspace.repo, clone.git("rev-parse", JOURNALS))
    assert len(tip.trees) > 1 and tip.epoch == 1

    by_summary = {row["summary"]: row for row in records}
    assert by_summary["The same identity, from another clone"]["path"].startswith(".conflicts/")
    body = clone.run("git", "agent", "show", "--body", by_summary["Retries"]["id"]).stdout
    assert body == "# Retries\r\n\r\nThe café is open.  ".encode()
    decision, blame = by_summary["Retry three times with one key"], clone.json("blame", "pay.py")
    assert [row["line"] for row in blame["lines"] if decision["id"] in row["records"]] == [2, 3, 4]
    assert {row["session"] for row in blame["lines"]} == {"s1"}
    assert [row["state"] for row in blame["records"] if row["id"] == decision["id"]] == ["fresh"]
    assert write(clone, "Written by this release") == push(clone)
