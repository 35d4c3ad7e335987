"""The private files that the first release left in a clone."""

import json
from pathlib import Path

from store_support import opened


def test_a_purge_deletes_the_caches_of_both_releases_in_every_worktree(world, repo):
    repo.git("worktree", "add", "-q", "--detach", world.root / "linked")
    secret = repo.journal("A slip")
    caches = [
        "agentgit/blame/0a1b",
        "agentgit/blame.ahead",
        "agentgit/recall.json",
        "agentgit/vectors.sqlite-wal",
        "agentgit/cache/trace-0a1b",
        "worktrees/linked/agentgit/recall.json.0a1b.tmp",
    ]
    paths = [repo.path / ".git" / name for name in caches]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("A slip")
    repo.agent("forget", "--purge", secret)
    assert [path for path in paths if path.exists()] == []


def test_a_session_goes_on_from_its_stored_state(repo):
    first = repo.journal("First")
    (path,) = Path(opened(repo).worktree_file("sessions")).iterdir()
    opened_at = "2026-03-01T09:00:00.000000Z"
    state = {"run": "0a" * 6, "opened": opened_at, "count": 3, "prev": first, "closed": False}
    path.write_text(json.dumps(state))

    second = repo.json("show", repo.journal("Second"))
    assert (second["run"], second["prev"]) == (state["run"], first)
    assert json.loads(path.read_text()) == state | {"count": 4, "prev": second["id"]}
