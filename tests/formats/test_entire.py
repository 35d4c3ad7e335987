import json

import pytest
from formats import foreign
from formats.foreign import CHECKPOINT, PAY, PROMPT, stored_text, writers

from agentgit.formats.entire_findings import lines_meant

ULID = "01JQ8ZK3V7N4T6W9XB2C5DEFGH"
REFS = "refs/entire/checkpoints"


def trailer(checkpoint=CHECKPOINT):
    return f"Pay\n\nEntire-Checkpoint: {checkpoint}"


def put_checkpoint_ref(repo, checkpoint, metadata):
    files = {"metadata.json": '{"sessions": []}', "0/metadata.json": json.dumps(metadata)}
    files |= {"0/full.jsonl": PROMPT, "tasks/t1/metadata.json": "{}"}
    foreign.put_ref(repo, f"{REFS}/{checkpoint[-2:]}/{checkpoint}", files)


def finding(text, first, last, **fields):
    code = [{"path": "pay.py", "line": first, "end_line": last, "finding": text}]
    return foreign.entire_metadata(summary={"learnings": {"code": code}}, **fields)


def placed(repo):
    return [(r["lines"], r["state"]) for r in repo.json("blame", "pay.py")["records"] if r["lines"]]


def test_a_checkpoint_in_a_ref_of_its_own_is_imported(repo):
    repo.commit({"pay.py": PAY}, message=trailer(ULID))
    put_checkpoint_ref(repo, ULID, foreign.entire_metadata())
    assert "as 6 records" in repo.agent("import", "entire", REFS, "--dry-run")
    foreign.put_ref(repo, f"{REFS}/xx/unheard-of", {"metadata.json": "{}"})
    assert "unheard-of: it is in no layout known here" in repo.refused("import", "entire")
    assert writers(repo) == ["e1"] * 6
    assert PROMPT not in stored_text(repo)


def test_a_checkpoint_that_moved_to_a_ref_is_read_from_there_once(repo):
    foreign.put_checkpoint(repo, foreign.entire_metadata(summary={"intent": "Old"}))
    put_checkpoint_ref(repo, CHECKPOINT, foreign.entire_metadata(summary={"intent": "New"}))
    repo.agent("import", "entire")
    assert [record["summary"] for record in repo.rows("log")] == ["New"]


@pytest.mark.parametrize(
    ("text", "numbered", "expected"),
    [
        ("charge() calls mark_as_paid", range(1, 3), range(1, 3)),
        ("charge() is slow", range(1, 2), range(3)),
        ("refund() is like charge()", range(3), range(4, 6)),  # another version's numbers
        ("refund() is slow", range(90, 99), range(4, 6)),
        ("This path is slow, unlike refund()", range(3), None),
        ("A receipt marks it paid", range(1, 3), None),
    ],
)
def test_line_numbers_count_only_where_the_code_bears_them_out(text, numbered, expected):
    assert lines_meant("pay.py", PAY.encode().splitlines(), text, numbered) == expected


@pytest.mark.parametrize(("year", "lines"), [(2090, [2, 3]), (2001, [1, 2, 3])])
def test_numbers_are_not_applied_to_a_commit_made_after_the_checkpoint(repo, year, lines):
    repo.commit({"pay.py": PAY}, message=trailer())
    created = f"{year}-01-01T00:00:00Z"
    foreign.put_checkpoint(repo, finding("charge() calls mark_as_paid", 2, 3, created_at=created))
    repo.agent("import", "entire")
    assert placed(repo) == [(lines, "fresh")]


def test_importing_again_supersedes_a_finding_that_was_placed_on_trust(repo):
    repo.commit({"pay.py": PAY}, message=trailer())
    foreign.put_checkpoint(repo, finding("charge() is slow", 1, 3))
    repo.agent("import", "entire")
    (sound,) = repo.rows("log")
    repo.git("update-ref", "-d", "refs/agent/journals")
    repo.run("rm", "-r", ".git/agentgit")
    text = "refund() pays back"
    as_released = {k: v for k, v in sound.items() if k not in ("id", "place_checked")}
    (wrong,) = foreign.put_records(repo, as_released | {"summary": text})
    foreign.put_checkpoint(repo, finding(text, 1, 3))
    assert placed(repo) == [([1, 2, 3], "fresh")]

    assert "superseded" in repo.agent("import", "entire")
    assert placed(repo) == [([5, 6], "fresh")]
    assert repo.json("show", wrong)["superseded_by"]
    assert "as 0 records" in repo.agent("import", "entire")


def test_an_outcome_with_no_verdict_has_not_failed(repo):
    foreign.put_checkpoint(repo, foreign.entire_metadata())
    repo.agent("import", "entire")
    assert "Outcome: Payments are taken" in repo.agent("sessions")
    assert repo.rows("sessions")[0]["outcome"]["passed"] is None


def test_why_falls_back_on_the_sessions_nearest_summary(repo):
    repo.commit({"pay.py": PAY}, message=trailer())
    now = repo.git("log", "-1", "--format=%cI")
    foreign.put_checkpoint(repo, finding("charge() is slow", 1, 3))
    put_checkpoint_ref(repo, ULID, foreign.entire_metadata(created_at=now))
    far = foreign.entire_metadata(created_at="2090-01-01T00:00:00Z", summary={"intent": "Other"})
    put_checkpoint_ref(repo, "0" * 12, far)
    repo.agent("import", "entire")
    overview = repo.json("why", "pay.py:6")["overview"]
    assert [each["summary"] for each in overview] == ["Take payments", "Payments are taken"]
    assert "not about this line in particular" in repo.agent("why", "pay.py:6")
    assert repo.json("why", "pay.py:2")["overview"] == []
    assert repo.json("why", "app.py:1")["overview"] == []
