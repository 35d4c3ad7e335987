"""A remote that refuses records: who is told, and how they ride in a branch."""

import json
import shutil

import pytest
from client_support import Agent
from desk_support import PAY, Desk

from agentgit.mcp.calls import Connection
from agentgit.model.encoding import encode
from agentgit.model.ids import record_id
from agentgit.model.outbox_file import OUTBOX, outbox_path, pack

USES_OUTBOX = {".agentgit.yaml": "records:\n  outbox: true\n"}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("agentgit.store.remote_sync.sleep_at_random", lambda _: None)


def sandbox(world, files=USES_OUTBOX):
    desk = Desk(world.start({"pay.py": PAY, **files}, "--no-guard"))
    world.origin.script("hooks/update", 'case "$1" in refs/agent/*) exit 1;; esac')
    desk.git("switch", "-qc", "task")
    return desk


def in_outbox(desk):
    return {path.stem for path in (desk.clone.path / OUTBOX).glob("*")}


def maintainer_of(world, desk):
    desk.commit()
    desk.git("push", "-q", "--no-verify", "origin", "task")
    (world.origin.path / "hooks/update").unlink()
    return Desk(world.clone("maintainer"))


def test_a_refusal_is_told_to_the_agent_once_and_to_the_person_each_time(world):
    desk = sandbox(world, {})
    agent = Agent(desk.clone)
    desk.note("finding", "Stranded", env=agent.env)
    assert not agent.stop(stop_hook_active=True)
    assert "could not publish" in agent.stop()["reason"]
    assert not agent.stop()
    assert b"could not publish" in desk.clone.run("git", "push", "-q", "origin", "task").stderr
    tools = Connection(str(desk.clone.path))
    assert "refused to publish" in tools.call("debrief", {"body": "Done"}, "client", {}).text
    assert "could not publish" in tools.call("sync", {}, "client", {}).text
    assert not in_outbox(desk)


def test_the_agent_is_asked_to_commit_its_outbox(world):
    desk = sandbox(world)
    agent = Agent(desk.clone)
    held = desk.note("finding", "Private", env=agent.env)
    desk("hold", held)
    desk("forget", desk.note("finding", "Wrong", env=agent.env))
    record = desk.note("finding", "Stranded", env=agent.env)
    assert f"git add {OUTBOX}" in agent.stop()["reason"]
    assert in_outbox(desk) == {record}
    assert desk.git("status", "--porcelain") == "?? .agentgit/"
    desk.commit(env=agent.env)
    assert not agent.stop()  # and committing them made no record that needs committing

    later = desk.note("finding", "Later")
    assert "in the outbox" in desk.refused("push")
    desk("hold", later, record)
    assert "1 of them had been committed" in desk.stderr
    assert not in_outbox(desk)


def test_a_whole_push_that_is_turned_down_is_a_refusal_but_being_offline_is_not(world):
    desk = sandbox(world)
    record = desk.note("finding", "Stranded")
    world.origin.path.rename(world.root / "away")
    desk.refused("push")
    desk.refused("push", "--outbox")
    assert not in_outbox(desk)
    (world.root / "away").rename(world.origin.path)
    desk.git("config", "remote.origin.receivepack", "false")
    desk.refused("push")
    assert in_outbox(desk) == {record}


def test_records_with_a_remote_of_their_own_stay_out(world):
    desk = sandbox(world)
    shutil.copytree(world.origin.path, world.root / "records")
    desk.git("remote", "add", "records", world.root / "records")
    desk("init", "--no-guard", "--remote", "records")
    desk.note("finding", "For the team only")
    assert "refuses" in desk.refused("push")
    assert "of their own" in desk.refused("push", "--outbox")
    assert not in_outbox(desk)


def test_no_write_follows_a_link(world):
    desk = sandbox(world)
    (world.root / "outside").mkdir()
    (desk.clone.path / ".agentgit").symlink_to(world.root / "outside")
    desk.note("finding", "Stranded")
    assert "symbolic link" in desk.refused("push", "--outbox")
    assert not list((world.root / "outside").iterdir())


def test_they_are_foreign_until_they_have_been_on_the_remotes_trunk(world):
    desk = sandbox(world)
    ids = {desk.note("finding", "Clear the cache"), desk.debrief("Café \r\n\u2028no newline")}
    for path in (desk.clone.path / OUTBOX).iterdir():  # as a formatter and an editor might save it
        text = json.dumps(json.loads(path.read_bytes()), indent=4).replace("\n", "\r\n")
        path.write_bytes(text.encode("utf-8-sig"))
    maintainer = maintainer_of(world, desk)
    listed = maintainer.json("digest", "main..origin/task")["outbox"]
    assert ids <= {row["id"] for row in listed if row["foreign"] == "outbox"}
    assert "Clear the cache" in maintainer("digest", "main..origin/task")
    assert maintainer.json("show", listed[0]["id"])["foreign"] == "outbox"

    maintainer.git("merge", "-q", "origin/task")
    assert {row["foreign"] for row in maintainer.rows("log")} == {"outbox"}
    assert "Clear the cache" not in maintainer("search", "cache")
    maintainer.git("rm", "-rq", OUTBOX)
    maintainer.commit()
    maintainer.git("push", "-q")
    assert not world.origin.git("for-each-ref", "refs/agent")
    assert "Clear the cache" in maintainer("search", "cache")
    maintainer("push")
    assert set(Desk(world.origin).ids("log")) == ids


def test_a_file_that_a_merged_branch_deleted_again_was_never_on_the_trunk(world):
    desk = sandbox(world)
    dropped = desk.note("finding", "Dropped in review")
    desk("push", "--outbox")
    desk.commit()
    desk.git("rm", "-q", outbox_path(dropped))
    kept = desk.note("finding", "Kept")
    desk("push", "--outbox")
    (desk.clone.path / outbox_path(dropped)).unlink()
    maintainer = maintainer_of(world, desk)
    assert len(maintainer.json("digest", "main..origin/task")["outbox"]) == 2
    maintainer.git("merge", "-q", "--no-ff", "origin/task")
    maintainer.git("push", "-q")
    assert maintainer.json("push")["records"] == [kept]


def test_no_tombstone_and_no_edited_file_is_taken(world):
    desk = sandbox(world)
    edited = desk.note("finding", "Honest")
    desk("push", "--outbox")
    desk.write(outbox_path(edited), desk.clone.read(outbox_path(edited)).replace("Honest", "Sly"))
    fields = {"v": 1, "kind": "tombstone", "summary": "Hide", "time": "2026-01-01T00:00:00Z"}
    tombstone = encode(fields | {"links": {"forgets": [edited]}})
    desk.write(outbox_path(record_id(tombstone)), pack("journals", tombstone))
    for number, rubbish in enumerate(("[" * 100_000, '{"journals": 7}', "{}")):
        desk.write(f"{OUTBOX}/{number}.json", rubbish)
    maintainer = maintainer_of(world, desk)
    maintainer.git("push", "-q", "origin", "origin/task:main")
    assert maintainer.json("push")["records"] == []
    assert "tombstone is never taken" in maintainer.stderr and "edited" in maintainer.stderr


def test_a_fork_with_no_upstream_sends_its_branchs_records(pair):
    desk, _ = pair
    desk.note("finding", "From the trunk")
    desk.git("switch", "-qc", "task")
    record = desk.note("finding", "Published to the fork")
    desk("push")
    assert desk.json("push", "--outbox", "--dry-run")["outbox"] == [record]
    assert not in_outbox(desk)
    desk("push", "--outbox")
    assert in_outbox(desk) == {record}
