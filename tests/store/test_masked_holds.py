"""A hold goes by a name that the records themselves may not show."""

from desk_support import AGENT
from support import token

CONFIG = "redact:\n  patterns:\n    customer: 'CUST-[0-9]{8}'\n"


def write_on_two_branches(desk):
    desk.write(".agentgit.yaml", CONFIG)
    ids = []
    for branch in ("fix/CUST-11111111", "fix/CUST-22222222"):
        desk.git("switch", "-qc", branch)
        ids.append(desk.note("finding", f"Seen for the {len(ids)}th time"))
    return ids


def test_it_holds_its_own_branch_alone_even_once_the_pattern_is_gone(pair):
    desk, other = pair
    _, public = write_on_two_branches(desk)
    desk("hold", "--branch", "fix/CUST-11111111")
    desk.write(".agentgit.yaml", "")
    desk("push")
    other("fetch")
    assert other.ids("log") == [public]


def test_an_earlier_releases_record_is_held_if_it_may_be_that_branchs(desk):
    ids = write_on_two_branches(desk)
    (desk.clone.path / ".git/agentgit/debrief-branches").unlink(missing_ok=True)
    assert sorted(desk.json("hold", "--branch")["records"]) == sorted(ids)
    assert desk.json("hold", "--branch", "feature/CUST-11111111")["records"] == []


def test_a_masked_session(desk):
    secret = AGENT | {"AGENTGIT_SESSION": f"run-{token()}"}
    private = desk.note("finding", "Private", env=secret)
    desk.note("finding", "Public")
    assert desk.json("show", private)["session"] == "run-[REDACTED:github-token]"
    assert desk.json("hold", "--session", env=secret)["records"] == [private]
    assert "no record has" not in desk.stderr
