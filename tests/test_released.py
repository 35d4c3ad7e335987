"""A remote and a clone as the first release left them, used by this one after an upgrade.

scripts/make_release_fixture.py wrote `released-1/` with that release. It is never made again.
"""

import json
import sys
import tarfile
from pathlib import Path

import blake3
import pytest
from support import AGENT, Clone, isolated_env

import agentgit

FIXTURE = Path(__file__).with_name("released-1")
ANSWERS = json.loads((FIXTURE / "answers.json").read_text())
PACKAGE = Path(agentgit.__file__).parent


@pytest.fixture
def clone(tmp_path):
    with tarfile.open(FIXTURE / "clones.tar.xz") as tar:
        tar.extractall(tmp_path, filter="tar")
    libraries = f"{PACKAGE.parent}', '{Path(blake3.__file__).parents[1]}"  # two items of a list
    places = {"@PACKAGE@": PACKAGE, "@PYTHON@": sys.executable, "@ROOT@": tmp_path}
    places["@LIBRARIES@"] = libraries.replace("'", "'\"'\"'")
    for path in (tmp_path / "dev/.git").rglob("*"):
        if path.is_file() and b"\0" not in (data := path.read_bytes()):
            filled = data
            for placeholder, place in places.items():
                filled = filled.replace(placeholder.encode(), str(place).encode())
            if filled != data:
                path.write_bytes(filled)
    return Clone(tmp_path / "dev", isolated_env(tmp_path))


def published(clone):
    origin = Clone(clone.path.with_name("origin"), clone.env)
    return {record["summary"] for record in origin.rows("log")}


def test_every_answer_is_the_same(clone):
    clone.env["AGENTGIT_READ_ONLY"] = "1"  # so that the edit which waits is not credited first
    for question, then in ANSWERS.items():
        now = clone.rows(*question.split())
        for row in (*then, *now):
            row.pop("score", None)  # it falls as a record ages
        assert now == then, question


def test_its_hooks_still_guard_credit_and_publish(clone):
    clone.write("prices.py", "PRICES = load_the_price_list()\n")
    clone.git("add", "prices.py")
    (clone.path / ".git/earlier-hook-ran").unlink()
    clone.git("commit", "-qm", "Load prices", env=AGENT)
    assert (clone.path / ".git/earlier-hook-ran").exists()
    assert clone.git("log", "-1", "--format=%(trailers:key=Agent-Session,valueonly)") == "s1"
    assert clone.json("blame", "prices.py")["lines"][0]["session"] == "s1"

    clone.write("conflict.txt", "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n")
    clone.git("add", "conflict.txt")
    assert clone.run("git", "commit", "-qm", "Half merged", check=False).returncode == 1

    clone.git("push", "-q")
    assert "Not yet published" in published(clone)
    assert "Kept on this machine" not in published(clone)
    assert set(clone.json("hooks", "status")["hooks"].values()) == {"installed"}


def test_an_edit_that_was_waiting_is_credited(clone):
    assert {line["session"] for line in clone.json("blame", "refund.py")["lines"]} == {"editing"}


def test_its_open_session_and_settings_carry_on(clone):
    last = next(row for row in ANSWERS["log --all"] if row["summary"] == "Not yet published")
    record = clone.json("show", clone.journal("The key is SHOP-KEY-42"))
    assert (record["run"], record["prev"]) == (last["run"], last["id"])
    assert record["summary"] == "The key is [REDACTED:ticket-key]"
    assert clone.json("permissions", "status")["profile"] == "local-changes"
    states = clone.json("status")["clients"]
    assert {states[name] for name in ("claude", "codex", "gemini", "cursor")} == {"connected"}
    assert [row for row in clone.rows("doctor") if row["severity"] == "error"] == []


def test_its_index_is_not_taken_for_a_damaged_one(clone):
    assert [row for row in clone.rows("doctor") if row["check"] == "index"] == []
