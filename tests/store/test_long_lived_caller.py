"""One `Caller`, kept as a server keeps it, must see what has changed between its calls."""

import pytest
from store_support import push, stored, write

from agentgit.errors import AgentGitError
from agentgit.service import holds, sync
from agentgit.service.caller import Caller


def test_it_sees_a_hold_placed_after_its_first_call(world, repo):
    caller = Caller(str(repo.path))
    assert sync.push(caller).published == 0
    free = write(repo, "Free")
    (held,) = write(repo, "Embargoed")
    repo.agent("hold", held)

    pushed = sync.push(caller)
    assert [record.id for record in pushed.held] == [held]
    assert stored(world.origin) == free
    assert holds.list_holds(caller) == [(holds.Hold("record", held), [held])]

    repo.agent("release", held)
    assert [record.id for record in sync.push(caller).records] == [held]


def test_it_sees_that_publishing_was_turned_off(world, repo):
    caller = Caller(str(repo.path))
    first = write(repo, "First")
    assert sync.sync_unattended(caller).published == 1
    repo.git("config", "agent.publish", "false")
    write(repo, "Second")

    assert sync.sync_unattended(caller).pushed is None
    assert caller.warnings == ["agent.publish is false, so nothing was published"]
    with pytest.raises(AgentGitError, match=r"agent\.publish is false"):
        sync.push(caller)
    assert stored(world.origin) == first


def test_an_unattended_sync_only_fetches_until_init(world, repo):
    theirs = write(repo, "Theirs")
    push(repo)
    other = world.clone("other")
    other.git("update-ref", "-d", "refs/agent/journals")
    other.git("config", "--unset", "agent.remote")
    own = write(other, "Own")
    caller = Caller(str(other.path))

    assert sync.sync_unattended(caller).published == 0
    assert "git agent init" in caller.warnings[0]
    assert stored(other) == theirs | own
    assert stored(world.origin) == theirs
