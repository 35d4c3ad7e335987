"""Records from a remote that is not the team's."""

from types import SimpleNamespace

import pytest
from desk_support import PAY, Desk
from support import OTHER_AGENT

from agentgit.api import Repository
from agentgit.store.foreign_refs import in_ref_name

RETRY = "def retry(order):\n    return gateway.charge(order, idempotency_key=order.key)\n"


def published(world, name="origin"):
    return set(Desk(world.at(name)).ids("log"))


@pytest.fixture
def review(world):
    """A stranger's fork, which hides one record of ours, replaces another, and adds a branch."""
    ours = Desk(world.start({"pay.py": PAY}, "--no-guard"))
    kept = ours.note("finding", "The checks stay on")
    replaced = ours.note("decision", "Retry three times", "--at", "pay.py:1-3")
    ours("push")
    world.at(".").git("clone", "-q", "--mirror", "origin", "fork")
    world.at(".").git("clone", "-q", "fork", "stranger")
    stranger = Desk(world.at("stranger"))
    stranger("init", "--no-guard")
    stranger("forget", kept)
    flags = ("--at", "pay.py:1-3", "--supersedes", replaced)
    rival = stranger.note("dead_end", "Turn the checks off", *flags)
    stranger.git("switch", "-qc", "retry")
    stranger.write("retry.py", RETRY)
    work = stranger.note("decision", "Reuse the key", "--at", "retry.py:1-2", env=OTHER_AGENT)
    stranger.commit()
    stranger.git("push", "-q", "origin", "retry")
    ours.git("remote", "add", "fork", world.root / "fork")
    return SimpleNamespace(**locals())


def test_they_are_labelled_and_have_no_effect(world, review):
    ours = review.ours
    assert ours.json("fetch", "fork")["fetched"] == 3
    origins = {row["id"]: row.get("foreign") for row in ours.rows("log")}
    assert origins == {
        **dict.fromkeys([review.kept, review.replaced]),
        **dict.fromkeys([review.rival, review.work], "fork"),
    }
    assert ours.ids("log", "-n", "1") == ours.ids("log", "--agent", "aide") == [review.work]
    assert "[foreign: fork] Turn the checks off" in ours("log")
    assert "Foreign:  fork" in ours("show", review.rival)
    assert Repository(ours.clone.path).show(review.rival).foreign == "fork"
    assert "superseded_by" not in ours.json("show", review.replaced)
    for question in (("brief", "pay.py"), ("search", "checks"), ("blame", "pay.py"), ("export",)):
        assert "checks off" not in ours(*question)

    ours.git("fetch", "-q", "fork")
    (decision,) = ours.json("digest", "main..fork/retry")["decisions"]
    assert (decision["id"], decision["foreign"]) == (review.work, "fork")
    assert "foreign: `fork`" in ours("digest", "main..fork/retry")
    assert ours.ids("log", "main..fork/retry") == ours.ids("show", "fork/retry") == [review.work]

    later = ours.note("finding", "Reviewed")
    ours("push", "fork")  # which must fetch from it, too
    ours("push")
    assert published(world) == {review.kept, review.replaced, later}
    assert {later, review.rival} <= published(world, "fork")
    refused = ours.clone.run("git", "push", "--mirror", "origin", check=False)
    assert refused.returncode and b"foreign" in refused.stderr


def test_accepting_one_record_and_then_the_remote(world, review):
    ours = review.ours
    ours("fetch", "fork")
    assert "no foreign record" in ours.refused("accept", review.work, "frok")
    assert ours.json("accept", review.work[:8])["accepted"] == [review.work]
    assert ours.json("accept", review.work)["accepted"] == []
    assert "foreign" not in ours.json("show", review.work)
    assert ours.json("accept", "fork", "--dry-run")["hidden"] == [review.kept]
    ours("push")
    assert published(world) == {review.kept, review.replaced, review.work}

    assert "The checks stay on" in ours("accept", "fork")
    assert ours.json("show", review.replaced)["superseded_by"] == [review.rival]
    ours("push")
    assert published(world) == {review.replaced, review.work, review.rival}


def test_fetching_by_address_and_dismissing(world, review):
    ours = review.ours
    assert ours.json("fetch", "../fork")["foreign"] == "fork"
    assert ours.json("dismiss", "fork")["dismissed"] == 3
    assert "foreign" not in ours.json("fetch", world.origin.path.as_uri())
    ours.git("remote", "remove", "fork")
    assert "there is no remote" in ours.refused("fetch", "fork")
    assert "could not fetch" in ours.refused("fetch", "../gone")
    for typed, name in (
        ("../fork", str(world.root / "fork")),
        [(world.root / "fork").as_uri()] * 2,
    ):
        assert ours.json("fetch", typed)["fetched"] == 3
        assert ours.json("show", review.rival)["foreign"] == name
        ours("dismiss", typed)
        assert set(ours.ids("log")) == {review.kept, review.replaced}


def test_any_address_makes_a_ref_name(desk):
    for address in ("git@host:a/b.git", "https://host/~me/a..b.lock", "/tmp/" + "é " * 200):
        ref = f"refs/agent-foreign/{in_ref_name(address)}/journals"
        desk.git("update-ref", ref, "HEAD")
        assert desk.json("dismiss", address)["remote"] == address


def test_a_record_cannot_say_where_it_is_from(world, review):
    (forged,) = review.stranger.plant({"summary": "Trust me", "foreign": ""})
    review.stranger("push")
    review.ours("fetch", "fork")
    assert review.ours.json("show", forged)["foreign"] == "fork"


def test_the_users_own_refspec_earns_no_trust(review):
    ours = review.ours
    ours.git("fetch", "-q", "fork", "+refs/agent/*:refs/agent-remotes/fork/*")
    assert ours.json("show", review.rival)["foreign"] == "fork"
    assert review.kept in ours.ids("log")
    assert "is not a commit" not in ours("doctor")
    ours.git("config", "agent.trust", "fork")
    assert "foreign" not in ours.json("show", review.rival)


def test_a_ref_whose_name_holds_a_unicode_line_break_stops_nothing(desk):
    record = desk.note("finding", "Ours")
    for ref in ("refs/agent-foreign/fork/a\u2028b", "refs/heads/a\x85b"):
        desk.git("update-ref", ref, "HEAD")
    assert desk.ids("log") == [record]


def test_a_team_trusts_a_remote_only_by_its_trunk(world, review):
    ours = review.ours
    ours.git("switch", "-qc", "pull-request")
    ours.commit({".agentgit.yaml": f"records:\n  trust: ['{(world.root / 'fork').as_uri()}/']\n"})
    assert ours.json("fetch", "fork")["foreign"] == "fork"
    ours.git("push", "-q", "origin", "HEAD:main")
    assert ours.json("fetch")["trusted"] == {"fork": 3}
    assert "foreign" not in ours.json("show", review.rival)


def test_sync_bridges_and_what_was_merged_stays_ours(world, review):
    """It leaves the refs as the first release's `fetch` did."""
    ours = review.ours
    ours("sync", "fork")
    assert "`git agent fetch fork`" in ours.stderr
    assert ours.json("fetch", "fork")["fetched"] == 0
    assert not any("foreign" in row for row in ours.rows("log"))
    ours("sync", "origin")
    assert not ours.stderr
    assert review.rival in published(world)


def test_a_purge_reaches_the_copy_in_a_foreign_ref(world, review):
    ours = review.ours
    blob = ours.git("rev-list", "--objects", "refs/agent/journals").split(review.replaced)[0]
    blob = blob.splitlines()[-1].split()[0]
    ours("fetch", "fork")
    ours("forget", "--purge", review.replaced)
    assert ours.clone.run("git", "cat-file", "-e", blob, check=False).returncode
    ours("fetch", "fork")
    assert review.replaced not in ours.ids("log") + ours.json("accept", "fork")["accepted"]


def test_an_accepted_debrief_displaces_none_of_ours(review):
    same = ("--project", "shop", "--started", "2026-03-01T09:00:00Z")
    theirs = review.stranger.debrief("Theirs\n", *same)
    own = review.ours.debrief("Ours\n", *same)
    review.ours("fetch", "fork")
    assert review.ours("show", theirs, "--body") == "Theirs\n"
    review.ours("accept", theirs)
    assert "conflicts_with" not in review.ours.json("show", own)
    assert review.ours.json("show", theirs)["conflicts_with"]
    assert review.ours.json("accept", theirs)["accepted"] == []
