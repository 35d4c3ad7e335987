"""The digest, the report and an export say of a record what `show` and `log` do."""

import json

import pytest
from formats.foreign import PAY
from support import AGENT, OTHER_AGENT


@pytest.fixture
def decision(repo):
    """A decision that came with main's last commit."""
    repo.commit({"pay.py": PAY}, env=AGENT)
    return repo.journal("Post charges", "--at", "pay.py:1-3", kind="decision")


def replace_on_a_branch(repo, decision):
    repo.git("switch", "-qc", "work")
    repo.commit({"queue.py": "def enqueue(order):\n    QUEUE.put(order)\n"}, env=OTHER_AGENT)
    flags = ("--at", "queue.py:1-2", "--supersedes", decision)
    return repo.journal("Queue charges", *flags, kind="decision", env=OTHER_AGENT)


def digest_decisions(repo, *arguments):
    return [record["summary"] for record in repo.json("digest", *arguments)["decisions"]]


def report_states(repo, *flags):
    repo.agent("report", "-o", "../site", *flags)
    script = (repo.path / "../site/records.js").read_text()
    entries = json.loads(script.partition("=")[2].rstrip(";\n"))
    return {entry["summary"]: entry["state"] for entry in entries}


def test_a_successor_ends_a_record_only_where_its_work_is_merged(repo, decision):
    replace_on_a_branch(repo, decision)
    assert digest_decisions(repo, "main") == ["Post charges"]
    assert digest_decisions(repo, "main~..work") == ["Queue charges"]
    assert report_states(repo, "--rev", "work")["Post charges"] == "replaced"
    assert report_states(repo, "--rev", "main")["Post charges"] == "fresh"
    pages = "".join(page.read_text() for page in (repo.path / "../site").glob("session-*"))
    assert "Unmerged work would replace it" in pages
    assert "Superseded by" not in pages


def test_a_held_successor_ends_nothing_in_what_leaves_and_still_does_here(repo, decision):
    successor = replace_on_a_branch(repo, decision)
    repo.agent("hold", successor)
    for _ in ("cold", "warm"):
        assert digest_decisions(repo, "main~..work") == ["Post charges"]
        assert report_states(repo)["Post charges"] == "fresh"
        assert repo.json("show", decision)["superseded_by"] == [successor]


def test_an_export_of_a_path_follows_its_rename(repo, decision):
    repo.git("mv", "pay.py", "billing.py")
    repo.commit()
    lines = repo.agent("export", "--kind", "decision", "--", "billing.py").splitlines()
    assert [json.loads(line)["id"] for line in lines] == [decision]
