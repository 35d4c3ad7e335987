"""The whole loop against a real host, over HTTP."""

from types import SimpleNamespace

import pytest
from desk_support import PAY, Desk

RETRY = "def retry(order):\n    return gateway.charge(order, idempotency_key=order.key)\n"


def clone(world, name, url):
    world.at(".").git("clone", "-q", "-c", "agent.timeout=120", url, name)  # for a busy machine
    desk = Desk(world.at(name))
    desk("init", "--no-guard")
    return desk


def explained_lines(desk, path, record):
    return [line["line"] for line in desk.json("blame", path)["lines"] if record in line["records"]]


@pytest.fixture
def team(gitea, world):
    owner = gitea.user()
    name = owner.create_repository()
    desk = clone(world, "dev", owner.url(name))
    desk.git("switch", "-qc", "main")
    desk.commit({"pay.py": PAY})
    first = desk.note("finding", "Refunds need a reason", "--at", "pay.py:6-8")
    desk.git("push", "-qu", "origin", "main")
    return SimpleNamespace(owner=owner, name=name, desk=desk, first=first)


def write_retry(desk):
    desk.git("switch", "-qc", "retry")
    desk.write("retry.py", RETRY)
    record = desk.note("decision", "Retries reuse the key", "--at", "retry.py:1-2")
    desk.commit()
    return record


def test_a_record_survives_a_squash_on_the_server(team, world):
    record = write_retry(team.desk)
    team.desk.git("push", "-q", "origin", "retry")
    team.owner.merge(team.name, team.owner.open_pull_request(team.name, "retry"))
    team.owner.api("DELETE", f"repos/{team.name}/branches/retry")

    reader = clone(world, "reader", team.owner.url(team.name))
    assert team.desk.git("rev-parse", "HEAD") not in reader.git("rev-list", "--all")
    assert explained_lines(reader, "retry.py", record) == [1, 2]
    assert explained_lines(reader, "pay.py", team.first) == [6, 7, 8]


def test_a_forks_pull_request(gitea, team, world):
    stranger = gitea.user()
    fork = stranger.fork(team.name)
    theirs = clone(world, "theirs", stranger.url(fork))
    theirs.git("remote", "add", "upstream", stranger.url(team.name))
    theirs("init", "--no-guard")
    assert "agent.trust upstream" in theirs.stderr
    assert theirs.ids("log") == []
    theirs.git("config", "agent.trust", "upstream")
    theirs("fetch")
    assert theirs.ids("log") == [team.first]

    record = write_retry(theirs)
    assert "it refuses" in theirs.refused("push", "upstream")
    assert stranger.token not in theirs.stderr
    assert theirs.json("push", "--outbox")["outbox"] == [record]
    theirs.commit()
    aside = theirs.note("finding", "Never mind the tests")
    theirs.git("push", "-q", "origin", "retry")
    number = stranger.open_pull_request(team.name, f"{stranger.name}:retry")

    ours = team.desk
    ours.git("fetch", "-q", "origin", f"pull/{number}/head:review")
    assert [row["id"] for row in ours.json("digest", "main..review")["outbox"]] == [record]
    ours("fetch", team.owner.url(fork))
    assert ours.json("show", aside)["foreign"] == f"{gitea.url}/{fork}.git"
    team.owner.merge(team.name, number)
    ours.git("pull", "-q")
    ours.git("rm", "-rq", ".agentgit/outbox")
    ours.commit()
    ours.git("push", "-q")

    reader = clone(world, "reader", team.owner.url(team.name))
    assert record in ours.git("ls-tree", "-r", "refs/agent-sync/origin/journals")
    assert set(reader.ids("log")) == {team.first, record}
    assert explained_lines(reader, "retry.py", record) == [1, 2]
