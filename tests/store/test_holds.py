from store_support import every_object, fetch, push, stored, write
from support import AGENT

from agentgit.store.publish_plan import PublishPlan


def test_a_held_record_waits_for_its_release(world, repo):
    free, (held,) = write(repo, "Free"), write(repo, "Embargoed")
    assert repo.json("hold", held[:8], "--dry-run")["records"] == [held]
    assert repo.rows("hold") == []
    repo.agent("hold", held[:8])
    reply = write(repo, "It bears on this", links={"depends_on": [held]})
    plan = repo.json("push", "--dry-run")
    assert (set(plan["records"]), set(plan["held"])) == (free, {held} | reply)
    repo.commit({"a": "a"})
    repo.git("push")
    assert repo.run("git", "push", "--mirror", check=False).returncode
    assert b"Embargoed" not in every_object(world.origin)
    other = world.clone("other")
    news = write(other, "News")
    push(other)
    fetch(repo)
    assert stored(repo) == free | news | reply | {held}
    assert set(repo.json("release", held[:8])["records"]) == {held} | reply
    assert push(repo) == {held} | reply


def test_a_held_session_keeps_its_later_records_and_debriefs(world, repo):
    uuid = AGENT | {"AGENTGIT_SESSION": "0199a3f2-7c1e-4b7a-9d55-3f0c2b8e6a41"}
    repo.journal("Embargoed", env=uuid)
    repo.agent("hold", "--session", "0199a3f2")
    free = repo.journal("Free")
    for run in ("first", "second"):
        repo.journal(f"Embargoed {run}", env=uuid)
        repo.agent("debrief", "-", stdin=f"Embargoed {run}", env=uuid)
    assert stored(world.origin) == {free}
    repo.agent("release", "--session", env=uuid)
    push(repo)
    assert stored(world.origin) == stored(repo)


def test_a_held_branch_keeps_what_is_written_on_it(world, repo):
    free = repo.journal("Free")
    repo.git("switch", "-qc", "fix/cve")
    repo.agent("hold", "--branch")
    repo.journal("Embargoed")
    repo.git("switch", "-q", "--detach")
    repo.journal("Embargoed, in the middle of a rebase")
    repo.git("switch", "-q", "fix/cve")
    repo.agent("debrief", "-", "--session", "unrelated", stdin="Embargoed")
    repo.git("switch", "-q", "main")
    push(repo)
    assert stored(world.origin) == {free}
    assert len(repo.json("release", "--all")["records"]) == 3


def test_holds_that_would_mislead_are_pointed_out(repo):
    (public,) = write(repo, "Public")
    push(repo)
    assert b"cannot call back" in repo.run("git", "agent", "hold", public).stderr
    assert b"check the name" in repo.run("git", "agent", "hold", "--branch", "typo").stderr
    assert "no hold on branch:main" in repo.refused("release", "--branch")
    assert "nothing is named" in repo.refused("release")
    assert "read-only" in repo.refused("hold", "--branch", env={"AGENTGIT_READ_ONLY": "1"})
    repo.git("config", "--add", "agent.hold", "main")
    write(repo, "Waits")
    assert "agent.hold" in repo.refused("push")


def test_many_holds_cost_one_reading_of_the_records(desk, monkeypatch):
    ids = desk.plant(*({"summary": f"Embargoed {n}"} for n in range(5)))
    plans = []
    make_plan = PublishPlan.__init__

    def counted(plan, *arguments, **options):
        plans.append(plan)
        make_plan(plan, *arguments, **options)

    monkeypatch.setattr(PublishPlan, "__init__", counted)
    assert [row["records"] for row in desk.rows("hold", *ids)] == [[key] for key in ids]
    assert len(plans) == 2  # one for the warnings, and one for the list
