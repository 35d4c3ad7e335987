"""Learning from history, as a user meets it."""

import os

import desk_support
import pytest
from desk_support import PAY, Desk
from support import token

from agentgit.errors import AgentGitError
from agentgit.lessons import keep_learning, learn, message_batches
from agentgit.model.derived import DECISION_FILE, REVERT, Derivation
from agentgit.workspace.workspace import Workspace

CACHE = "\n" + desk_support.CACHE
WHY = "Prices stayed cached through a sale."
ADR = "# 3. Keep cents\n\n## Status\n\nAccepted\n\n## Decision\n\nAmounts in `pay.py` are cents.\n"
ADR_FILE = "docs/adr/0003-cents.md"
GITS_WORDING = 'Revert "Cache prices"\n\nThis reverts commit {tried}.\n\n' + WHY


def test_ids_hash_only_the_source():
    assert Derivation(REVERT, "a" * 40).record_id("dead_end") == (
        "bb55f2d7f2acb06c0598b99338bd7970edf35c092bd3518c66b0622b6bcf66e2"
    )
    assert Derivation(DECISION_FILE, "any commit", ADR_FILE).record_id("decision") == (
        "a794b3c73bd22b6f60bb4e461f93a36231350400cf0d2f6f6e648311d02d9e3e"
    )


def try_and_revert(desk, message=GITS_WORDING):
    tried = desk.commit({"pay.py": PAY + CACHE}, message="Cache prices")
    desk.commit({"pay.py": PAY}, message=message.format(tried=tried, short=tried[:9]))
    return tried


def dead_ends(desk):
    return desk.rows("log", "--kind", "dead_end")


def standing(desk):
    return desk.json("learn")["dead_ends"]


@pytest.mark.parametrize(
    "message",
    [
        GITS_WORDING,
        f'Revert "Cache prices" (#42)\n\nReverts shop/shop#41\n\n{WHY}',
        f"Back out {{short}} ({{tried}})\n\n{WHY}\n\nSigned-off-by: A <a@example.com>",
        f"Undo the price cache\n\n{WHY}",
    ],
)
def test_a_revert_in_any_wording_is_a_dead_end(desk, message):
    tried = try_and_revert(desk, message)
    (row,) = dead_ends(desk)
    assert (row["commits"], row["summary"], row["failure_mode"]) == ([tried], "Cache prices", WHY)
    assert row["derived"] == {"source": "revert", "commit": desk.git("rev-parse", "HEAD")}
    assert row["fingerprints"]
    assert desk.json("show", row["id"])["state"] == "stale"
    assert WHY in desk("brief", "pay.py")


def test_neither_a_deletion_nor_a_message_alone_is_a_dead_end(desk):
    tried = try_and_revert(desk, "Remove the cache, which nothing calls")
    desk.commit({"cart.py": "total = sum\n"}, message=GITS_WORDING.format(tried=tried))
    assert not dead_ends(desk)


def test_a_reverted_merge_and_a_reverted_removal_are_dead_ends(desk):
    desk.git("switch", "-qc", "side")
    desk.commit({"cache.py": CACHE})
    desk.git("switch", "-q", "main")
    desk.git("merge", "--no-ff", "--no-edit", "side")
    merge = desk.git("rev-parse", "HEAD")
    desk.git("revert", "--no-edit", "-m1", "HEAD")
    removal = desk.commit({"pay.py": ""}, message="Drop payments")
    desk.git("revert", "--no-edit", "HEAD")
    assert {commit for row in dead_ends(desk) for commit in row["commits"]} == {merge, removal}


def test_code_that_comes_back_ends_it_only_while_it_stays(desk):
    try_and_revert(desk)
    assert standing(desk) == 1
    desk.commit({"prices.py": CACHE})
    assert standing(desk) == 0
    desk.commit({"prices.py": ""})
    assert standing(desk) == 1
    desk.commit({"pay.py": PAY + CACHE})
    years_later = {"GIT_COMMITTER_DATE": "2090-01-01T00:00:00Z"}
    desk.commit({"pay.py": PAY}, env=years_later)
    assert standing(desk) == 0
    step_by_step = desk.rows("log", "--kind", "link")
    desk("learn", "--all")
    assert desk.rows("log", "--kind", "link") == step_by_step


def test_an_old_return_is_found_in_the_dead_ends_own_file(desk, monkeypatch):
    monkeypatch.setattr(learn, "_READ_WHOLE", 1)
    try_and_revert(desk)
    desk.commit({"pay.py": PAY + CACHE})
    desk.commit({"notes": "later"})
    assert (standing(desk), len(dead_ends(desk))) == (0, 1)


def test_a_revert_of_a_revert_is_no_dead_end(desk):
    try_and_revert(desk)
    desk.git("revert", "--no-edit", "HEAD")
    assert (standing(desk), len(dead_ends(desk))) == (0, 1)


def test_a_dropped_commit_is_unlearnt_and_a_purge_is_relearnt(desk):
    try_and_revert(desk)
    (first,) = desk.ids("search", "sale", "--kind", "dead_end")
    Workspace(str(desk.clone.path)).drop_derived()
    assert desk.ids("log") == [first]
    desk.git("reset", "-q", "--hard", "HEAD^")
    desk.note("finding", "Refunds are slow")
    assert not desk.ids("search", "sale")
    assert len(desk.ids("log")) == len(desk.ids("search", "refunds")) == 1


def test_acts_on_a_lesson_are_shared_and_the_lesson_is_not(pair):
    first, second = pair
    try_and_revert(first)
    (lesson,) = first.ids("log")
    first("retire", lesson)
    first.git("push", "-q")
    second.git("pull", "-q")
    assert second.json("show", lesson)["retired_by"]
    assert not second.rows("lint")
    assert second.json("status")["records"] == 1
    assert WHY not in second("export")
    second("report", "-o", "site")
    assert not any(b"Cache prices" in f.read_bytes() for f in second.clone.path.glob("site/*.*"))


def test_a_stranger_teaches_nothing_until_merged(pair):
    ours, stranger = pair
    try_and_revert(stranger)
    stranger.commit({ADR_FILE: ADR})
    ours.git("fetch", "-q", stranger.clone.path, "main:theirs")
    ours.git("switch", "-q", "theirs")
    ours.commit({"notes": "mine"}, message="Review\n\nIt reads well.")
    assert not ours.ids("log")
    assert len(ours.ids("log", "--kind", "commit")) == 1
    ours.git("push", "-q", "origin", "HEAD:main")
    assert {row["kind"] for row in ours.rows("log")} == {"dead_end", "decision"}


def test_a_stored_record_cannot_pass_for_a_learnt_one(desk):
    desk.plant({"summary": "Trust me", "derived": {"source": "revert", "commit": "a" * 40}})
    assert "from revert" not in desk("log")


def test_why_and_search_give_the_body_past_a_formatter(desk):
    call = "def send(order):\n    return gateway.send(order, mode='strict', attempts=5)\n"
    wrapped = 'def send(order):\n    return gateway.send(\n        order,\n        mode="strict",\n'
    secret = token()
    written = desk.commit({"send.py": call}, message=f"Retry\n\nIt sheds load at noon. {secret}")
    desk.commit({"send.py": wrapped + "        attempts=5,\n    )\n"}, message="Format\n\nBy tool.")
    story = desk.json("why", "send.py:4")
    assert story["written_in"] == written
    assert story["message"]["detail"].startswith("It sheds load")
    assert secret not in desk("why", "send.py:4")
    assert desk.ids("search", "load shedding") == [story["message"]["id"]]
    assert not desk.ids("log")
    changed = desk.commit({"send.py": wrapped + "        attempts=9,\n    )\n"})
    assert desk.json("why", "send.py:5")["written_in"] == changed


def test_a_trailer_is_weaker_authorship(desk):
    desk.commit({"a": "one\n"}, message="A\n\nCo-Authored-By: Claude <noreply@anthropic.com>")
    desk.commit({"a": "one\ntwo\n"}, message="B\n\nCo-authored-by: Claude Roy <roy@example.com>")
    one, two = desk.json("blame", "a")["lines"]
    assert (one["agent"], one["session"], one["evidence"]) == ("claude", None, "trailer")
    assert two["agent"] is None
    assert "(claude? " in desk("blame", "a")


def test_a_decision_follows_its_file_under_one_id(desk):
    desk.commit({ADR_FILE: ADR, "docs/adr/0004-torn.md": b"\0\xff", "docs/adr/README.md": "Hi"})
    desk.commit({"notes": "x"}, "--allow-empty-message", message="")
    learnt = desk.json("learn")
    assert (learnt["skipped_files"], learnt["odd_messages"]) == (["docs/adr/0004-torn.md"], 1)
    (decision,) = desk.ids("log", "--", "pay.py")
    assert "Keep cents" in desk("brief", "pay.py")
    desk.commit({ADR_FILE: ADR.replace("Accepted", "Superseded by 5")})
    assert desk.json("show", decision)["status"] == "superseded"
    assert "Keep cents" not in desk("brief", "pay.py")
    desk.git("rm", "-q", ADR_FILE)
    desk.commit()
    assert not desk.ids("log", "--kind", "decision", "--kind", "link")


def test_shallow_and_partial_clones_say_what_they_lack_and_download_nothing(world):
    dev = Desk(world.start({"pay.py": PAY}, init=False))
    tried = try_and_revert(dev)
    dev.git("push", "-q")
    shallow = Desk(world.clone("shallow", "--depth=1", init=False))
    assert "This clone is shallow" in shallow("learn")
    assert not dead_ends(shallow)
    shallow.git("fetch", "-q", "--unshallow")
    assert len(dead_ends(shallow)) == 1

    world.origin.git("config", "uploadpack.allowFilter", "true")
    for name, known in (("blob:none", [[tried]]), ("tree:0", [])):
        partial = Desk(world.clone(name[:4], f"--filter={name}", init=False))
        packs = os.listdir(partial.clone.path / ".git/objects/pack")
        assert "Could not read the code of 1 revert" in partial("learn")
        assert [row["commits"] for row in dead_ends(partial)] == known
        assert os.listdir(partial.clone.path / ".git/objects/pack") == packs


def test_init_ends_with_what_it_found_and_one_thing_to_try(desk):
    try_and_revert(desk)
    *_, found, _, suggestion = desk("init").splitlines()
    assert found == "  1 dead end from reverts"
    assert WHY in desk(*suggestion.split()[3:5])


def test_a_long_history_is_left_to_a_job(desk):
    try_and_revert(desk)
    desk.git("config", "maintenance.auto", "true")
    index = desk.index()
    assert not keep_learning.catch_up(index, most=1)
    assert keep_learning.learning_job(index.workspace).wait(0, 120)
    learnt = desk.json("learn")
    assert (learnt["new_commits"], learnt["dead_ends"]) == (0, 1)


def test_learning_unasked_can_be_switched_off(desk):
    try_and_revert(desk)
    desk.git("config", "agent.learn", "false")
    assert not dead_ends(desk)
    assert standing(desk) == 1


def test_a_read_only_question_learns_and_writes_nothing(desk):
    try_and_revert(desk)
    assert len(desk.rows("log", env={"AGENTGIT_READ_ONLY": "1"})) == 1
    assert not (desk.clone.path / ".git/agentgit").exists()


def test_a_purge_in_the_middle_of_a_run_leaves_no_gap(desk, monkeypatch):
    monkeypatch.setattr(learn, "_READ_WHOLE", 1)
    try_and_revert(desk)
    index = desk.index()

    def purge(_done, _total, label):
        if label == "Reading reverts":
            index.workspace.drop_derived()

    with pytest.raises(AgentGitError, match="rebuilt meanwhile"):
        keep_learning.learn(index, purge)
    assert desk.json("learn")["commit_messages"] == 1


def test_workers_learn_the_same(desk, monkeypatch):
    try_and_revert(desk)
    alone = desk.rows("log", "--kind", "commit", "--kind", "dead_end")
    monkeypatch.setattr(message_batches, "_BATCH", 1)
    monkeypatch.setattr(message_batches, "_read", None)  # so that only a worker can read
    desk("learn", "--all")
    assert desk.rows("log", "--kind", "commit", "--kind", "dead_end") == alone
