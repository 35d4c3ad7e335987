"""Records travel with the user's own push, fetch and pull, and never get in their way."""

import pytest
from store_support import JOURNALS, push, stored, write


def push_code(clone, *flags):
    """Commit, push, and return what was said."""
    clone.git("commit", "-qm", "Change", "--allow-empty")
    return clone.run("git", "push", "-q", *flags).stderr.decode()


def test_plain_push_fetch_and_pull_carry_records(world, repo):
    reader, records = world.clone("reader"), set()
    for arrival in ("fetch", "pull", "pull origin main"):
        records |= write(repo, arrival)
        assert push_code(repo) == ""
        reader.git(*arrival.split())
        assert stored(reader) == records


def test_dry_runs_move_nothing(world, repo):
    records = write(repo, "Waiting")
    refs = repo.git("for-each-ref", "refs/agent*/**")
    push_code(repo, "--dry-run")
    assert set(repo.json("sync", "--dry-run")["records"]) == records
    assert repo.git("for-each-ref", "refs/agent*/**") == refs
    assert not stored(world.origin)


@pytest.mark.parametrize("how", ["exit 1", "sleep 20"])
def test_a_refusal_is_told_each_time_a_hang_once_and_the_code_goes(world, repo, how):
    refuses = how == "exit 1"
    world.origin.script("hooks/update", f'case "$1" in refs/agent/*) {how};; esac')
    repo.git("config", "agent.timeout", "120" if refuses else "1")
    records = write(repo, "Waiting")
    assert "could not publish" in push_code(repo)
    assert bool(push_code(repo)) == refuses
    assert world.origin.git("rev-parse", "main") == repo.git("rev-parse", "HEAD")
    (world.origin.path / "hooks/update").unlink()
    assert push(repo) == records
    assert repo.json("status")["last_failure"] is None


def test_closing_a_session_offline_keeps_the_records(world, repo):
    world.origin.path.rename(world.root / "away")
    done = repo.run("git", "agent", "debrief", "-", stdin="Done")
    assert b"safe here" in done.stderr
    for command in (("fetch",), ("fetch", "--dry-run"), ("push",)):
        assert "origin" in repo.refused(*command)
    (world.root / "away").rename(world.origin.path)
    assert push(repo) == stored(repo) != set()


@pytest.mark.parametrize(
    ("mode", "on_close", "on_push"), [("true", 1, 1), ("push", 0, 1), ("false", 0, 0)]
)
def test_publish_modes(world, repo, mode, on_close, on_push):
    repo.git("config", "agent.publish", mode)
    repo.agent("debrief", "-", stdin="Done")
    assert bool(stored(world.origin)) == on_close
    push_code(repo)
    assert bool(stored(world.origin)) == on_push


def test_records_go_as_branches_where_other_refs_are_refused(world, repo):
    world.origin.script("hooks/update", 'case "$1" in refs/heads/*) ;; *) exit 1;; esac')
    records = write(repo, "As a branch")
    assert "agent.branches" in repo.refused("push")
    repo.git("config", "agent.branches", "true")
    repo.agent("init", "--no-guard")
    push_code(repo)
    assert stored(world.clone("reader")) == records


def test_a_mirror_carries_records_only_to_their_own_remote(world, repo):
    world.at(".").git("init", "-q", "--bare", "public")
    repo.git("remote", "add", "public", world.root / "public")
    records = write(repo, "For the team")
    assert b"not to go" in repo.run("git", "push", "--mirror", "public", check=False).stderr
    push_code(repo, "public", "main")
    assert "agent" not in world.at("public").git("for-each-ref")
    repo.git("push", "--mirror", "origin")
    assert stored(world.origin) == records


def test_records_follow_a_renamed_remote_and_not_its_old_name(world, repo):
    world.at(".").git("init", "-q", "--bare", "fork")
    repo.git("remote", "rename", "origin", "team")
    repo.git("remote", "add", "origin", world.root / "fork")
    records = write(repo, "For the team")
    push_code(repo, "origin", "main")
    push_code(repo, "team", "main")
    assert (stored(world.at("fork")), stored(world.origin)) == (set(), records)


def test_a_remote_that_drops_what_it_took_is_a_collision(world, repo):
    world.origin.script("hooks/post-receive", f"git update-ref -d {JOURNALS}")
    write(repo, "Dropped")
    assert "does not hold it" in repo.refused("push", code=2)


def test_read_only_mode_serves_fetched_records_and_writes_nothing(world, repo):
    reader, records = world.clone("reader"), write(repo, "Fetched, not folded")
    push(repo)
    reader.git("fetch")
    locked = {"AGENTGIT_READ_ONLY": "1"}

    def files():
        return {p: p.read_bytes() for p in (reader.path / ".git").rglob("*") if p.is_file()}

    before = files()
    assert reader.ids(env=locked) == records
    for command in ("push", "fetch", "sync"):
        assert "read-only" in reader.refused(command, env=locked)
    assert files() == before
