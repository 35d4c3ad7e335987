"""A digest shows the earlier records that its change retires, supersedes or confirms."""

import pytest
from desk_support import PAY, Desk
from support import OTHER_AGENT

BROKEN = PAY.replace("retries=3", "retries=0")
PERSON = {}


@pytest.fixture
def decision(desk):
    return desk.note("decision", "Retry three times", "--at", "pay.py:3", env=OTHER_AGENT)


def overturned(desk, commits="main..work"):
    digest = desk.json("digest", commits)
    acts = ("retired", "superseded", "confirmed", "stale")
    return {act: [each["id"] for each in digest[act]] for act in acts if digest[act]}


@pytest.mark.parametrize("when", ["on the trunk", "before the commit", "after the commit"])
def test_retiring_the_decision_that_it_breaks(desk, decision, when):
    def retire_if(now):
        if when == now:
            desk("retire", decision, "--reason", "Retries @hide faults", env=PERSON)

    retire_if("on the trunk")
    desk.git("switch", "-qc", "work")
    retire_if("before the commit")
    desk.commit({"pay.py": BROKEN})
    retire_if("after the commit")
    assert overturned(desk) == {"retired": [decision]}
    entry = desk("digest", "main..work").partition("this change retires")[2]
    assert "**Retry three times**" in entry and "Rationale: it is cheap" in entry
    assert "Retired by test-author" in entry and "Retries `@hide` faults" in entry


def test_superseding_and_confirming_but_not_its_own_second_thoughts(desk, decision):
    refunds = desk.note("decision", "Give a reason", "--at", "pay.py:7-8", env=OTHER_AGENT)
    desk.git("switch", "-qc", "work")
    desk.commit({"pay.py": BROKEN.replace("order, reason)", "order, reason, fast)")})
    first = desk.note("decision", "Hmm", "--at", "pay.py:3", "--supersedes", decision)
    desk.note("decision", "Never retry", "--at", "pay.py:3", "--supersedes", first)
    desk("confirm", refunds)
    assert overturned(desk) == {"superseded": [decision], "confirmed": [refunds]}


def test_an_ending_that_is_other_work_is_left_out(desk, decision):
    unrelated = desk.note("decision", "Sum the prices", "--at", "cart.py:2", env=OTHER_AGENT)
    desk("retire", unrelated, env=PERSON)
    confirmed = desk.json("confirm", decision, env=PERSON)["id"]
    desk.git("switch", "-qc", "work")
    desk.commit({"pay.py": BROKEN})
    assert overturned(desk) == {"stale": [confirmed]}


def test_a_retirement_on_its_branch_counts_though_the_code_is_untouched(desk, decision):
    desk.git("switch", "-qc", "work")
    desk("retire", decision, env=PERSON)
    desk.commit({"README": "Pay\n"})
    assert overturned(desk) == {"retired": [decision]}
    assert overturned(desk, "main..main") == {}


def test_a_forks_retirement_is_shown_and_ends_nothing(world):
    team = Desk(world.start({"pay.py": PAY}, "--no-guard"))
    decision = team.note("decision", "Retry three times", "--at", "pay.py:3", env=OTHER_AGENT)
    team("push")
    fork = Desk(world.clone("fork"))
    fork.git("switch", "-qc", "work")
    fork.commit({"pay.py": BROKEN}, "--no-verify")
    fork("retire", decision, env=PERSON)
    team.git("fetch", "-q", str(fork.clone.path), "work:work")
    team("fetch", fork.clone.path)
    assert overturned(team) == {"retired": [decision], "stale": [decision]}
    assert "only once the team accepts" in team("digest", "main..work")
