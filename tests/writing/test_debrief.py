"""Debriefs are verbatim, immutable, and safe to send twice."""

import pytest
import yaml
from support import AGENT, token

BODY = "\ufeff# Handoff\r\n\r\n---\r\nIt's done.  \n\tNo final newline".encode()
FIXED = ("--project", "o'shop", "--agent", "null", "--session", "s9")
TIMES = ("--started", "2026-03-01T23:30-01:00", "--ended", "20260302T090000Z")


@pytest.fixture
def alone(world):
    """A repository with no remote and no set-up, which is quicker to make than `repo`."""
    world.at(".").git("init", "-q", "--template=", "alone")
    return world.at("alone")


def test_stored_form(repo):
    dry = repo.run("git", "agent", "debrief", *FIXED, *TIMES, "--dry-run", stdin=BODY).stdout
    assert not repo.git("for-each-ref", "refs/agent")
    stored = repo.json("debrief", *FIXED, *TIMES, stdin=BODY)
    assert (stored["path"], stored["status"]) == ("o'shop/2026/03/20260302-null-s9.md", "created")
    assert repo.run("git", "show", f"refs/agent/debriefs:{stored['path']}").stdout == dry
    front = yaml.safe_load(dry.split(b"---\n")[1])
    assert (front["project"], front["agent"]) == ("o'shop", "null")
    assert front["started_utc"] == "2026-03-02T00:30:00Z"
    assert repo.run("git", "agent", "show", stored["id"], "--body").stdout == BODY


@pytest.mark.parametrize("env", [AGENT, {}])
@pytest.mark.parametrize("journal_first", [True, False])
def test_with_defaults_the_same_body_again_is_a_no_op(repo, world, env, journal_first):
    if journal_first:
        repo.journal("Work", env=env)
    first = repo.json("debrief", stdin=BODY, env=env)
    refs = repo.git("for-each-ref", "refs/agent")
    assert repo.json("debrief", stdin=BODY, env=env) == first | {"status": "unchanged"}
    assert repo.git("for-each-ref", "refs/agent") == refs
    assert world.clone("other").json("debrief", stdin=BODY, env=env)["id"] == first["id"]
    assert first["path"].startswith("origin/")


def test_collision_then_correction(repo):
    repo.journal("Work")
    first = repo.json("debrief", stdin=BODY, env=AGENT)
    assert first["path"].endswith("-bot-s1.md")
    remedy = repo.refused("debrief", stdin=b"Wrong", env=AGENT, code=2)
    assert remedy.endswith(f"--supersedes {first['id'][:10]}")
    second = repo.json("debrief", "--supersedes", first["id"], stdin=b"Right", env=AGENT)
    assert repo.ids("--kind", "debrief", "--session", "s1") == {first["id"], second["id"]}
    assert repo.json("show", first["id"])["superseded_by"] == [second["id"]]


def test_work_after_a_close_gets_its_own_debrief(repo):
    client = {"CODEX_SESSION_ID": "0b1e5c1a-7d2f-4e55-9a31-5e0f8c7d6b21"}
    paths = set()
    for text in ("Morning", "Afternoon"):
        repo.journal(text, env=client)
        paths.add(repo.json("debrief", stdin=text, env=client)["path"])
    assert len(paths) == 2
    assert any(path.endswith("-codex-0b1e5c1a7d2f4e559a315e0f8c7d6b21.md") for path in paths)


@pytest.mark.parametrize(
    ("flags", "body", "cause"),
    [
        ((), b" \r\n", "empty"),
        ((), b"fine\ncaf\xe9", "line 2"),
        pytest.param((), f"one\ntwo\n{token()}".encode(), "line 3", id="secret"),
        (("--agent", "bot\n"), BODY, "agent"),
        (("--project", ".hidden"), BODY, "project"),
        (("--project", "a/b"), BODY, "project"),
        (("--project", "GIT~1"), BODY, "reserves"),
        (("--started", "2026-03-01T09:00"), BODY, "no time zone"),
        (("--started", "2026-03-02T00:00Z", "--ended", "2026-03-01T00:00Z"), BODY, "ends before"),
        (("gone.md",), b"", "cannot read gone.md"),
    ],
)
def test_refusals(alone, flags, body, cause):
    assert cause in alone.refused("debrief", *flags, stdin=body)
    assert not alone.git("for-each-ref", "refs/agent")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_title_is_the_first_line(alone, ending):
    stored = alone.json("debrief", stdin=ending.join(["", "# Title", "Body"]))
    assert alone.json("show", stored["id"])["summary"] == "Title"


def test_a_purged_debrief_is_refused_when_sent_again(repo):
    repo.agent("forget", "--purge", repo.json("debrief", stdin=BODY)["id"])
    again = repo.run("git", "agent", "debrief", stdin=BODY, check=False)
    assert (again.returncode, b"was purged" in again.stderr) == (1, True)
