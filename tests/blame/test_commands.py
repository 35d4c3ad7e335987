"""blame, check, confirm, retire, why, and the records behind commits."""

import os
import pty
import subprocess

import pytest
from blame.shop import AFTER, BEFORE, WORK, Seen, at, explained, lines_of
from support import AGENT, OTHER_AGENT

EDITED = AFTER.replace("patience=3", "patience=4")
LINES = lines_of(AFTER, WORK)


def test_text_has_a_margin_and_the_records_below(world):
    repo, record = explained(world)
    rows = repo.agent("blame", "-L", "12,+2", "stock.py").splitlines()
    assert "(Test Author" in rows[0]
    assert rows[1].endswith(f" 13) [1] {WORK.splitlines()[0]}")
    assert "(bot/s1 " in rows[1]
    assert rows[3] == "[1] decision: Near shelves first"
    assert rows[4].startswith(f"    {record[:10]}, bot/s1, ")
    assert rows[4].endswith("lines 13-19, fresh")


def on_a_terminal(repo, pager, path):
    master, terminal = pty.openpty()
    env = repo.env | {"GIT_PAGER": pager, "TERM": "xterm"}
    streams = {"stdout": terminal, "stderr": subprocess.PIPE}
    done = subprocess.run(["git", "agent", "blame", path], cwd=repo.path, env=env, **streams)
    os.close(terminal)
    os.close(master)
    return done.returncode, done.stderr


def test_a_terminal_gets_colour_through_gits_pager(world):
    repo, _ = explained(world)
    assert on_a_terminal(repo, "cat > ../paged", "stock.py") == (0, b"")
    assert "\x1b[32mfresh\x1b[0m" in world.at(".").read("paged")


def test_a_pager_may_quit_before_the_end(world, repo):
    repo.write("long.txt", "100%s \x1b[2J of a line\n" * 10_000)
    assert on_a_terminal(repo, "head -n 1 > ../paged", "long.txt") == (0, b"")
    assert world.at(".").read("paged").endswith("100%s \\x1b[2J of a line\n")


def test_porcelain(world):
    repo, record = explained(world)
    assert repo.agent("blame", "--porcelain", "-L13,13", "stock.py").splitlines() == [
        f"record {record} decision fresh - Near shelves first",
        f"line 13 {repo.git('rev-parse', 'HEAD')} bot s1 {record}",
        f"\t{WORK.splitlines()[0]}",
    ]


def test_commits_are_those_of_git_blame(world):
    repo, _ = explained(world)
    repo.commit({"stock.py": EDITED})
    theirs = [row.split()[0] for row in repo.git("blame", "-l", "--root", "stock.py").splitlines()]
    repo.write("stock.py", "# Not committed.\n" + EDITED)
    assert [row["commit"] for row in repo.json("blame", "stock.py")["lines"]] == [None, *theirs]


def test_stat(world):
    repo, _ = explained(world)
    stat = repo.json("blame", "--stat")
    total = AFTER.count("\n") + 1
    assert (stat["files"], stat["lines"]) == (2, total)
    assert stat["agents"] == [{"name": "bot", "lines": 7, "share": round(7 / total, 4)}]
    assert repo.json("blame", "--stat", "README")["people"][0]["share"] == 1


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (("gone.py",), "no file gone.py"),
        (("nope", "--", "app.py"), "not a commit"),
        (("-L", "9,10", "app.py"), "only 2 lines"),
        (("-L", "x", "app.py"), "not a range"),
        ((), "one file"),
        (("--stat", "gone"), "tracks no file"),
    ],
)
def test_bad_input(repo, args, cause):
    assert cause in repo.refused("blame", *args)


def test_a_second_look_notices_new_records_and_a_damaged_cache(world):
    repo, record = explained(world)
    first = Seen(repo, record).blame
    assert Seen(repo, record).blame == first
    later = repo.journal("Another", "--at", "stock.py:6-10")
    assert Seen(repo, later).lines == [6, 7, 8, 9, 10]
    trace, sheet = (
        next((repo.path / ".git/agentgit/cache").glob(f"{name}-*"))
        for name in ("placements", "summary")
    )
    for damaged in ([sheet], [trace], [trace, sheet]):
        for file in damaged:
            file.write_text("{")
        assert Seen(repo, record).lines == LINES


def test_check_lists_root_causes_before_echoes(world):
    repo, root = explained(world)
    flags = ("--polarity", "positive", "--at", "stock.py:6-10", "--depends-on", root)
    echo = repo.journal("Counts are current", *flags, kind="assumption")
    repo.journal("Untouched", "--at", "stock.py:22-25", kind="decision")
    repo.write("stock.py", AFTER.replace("'", '"'))
    assert repo.rows("check", "--strict") == []
    repo.write("stock.py", EDITED)
    assert repo.rows("check", "--staged") == []
    repo.git("add", "stock.py")
    found = repo.rows("check", "--staged")
    assert [(row["id"], row.get("root_cause")) for row in found] == [(root, None), (echo, root)]
    commit = repo.commit()
    assert [row["stale_since"] for row in repo.rows("check", "HEAD~..")] == [commit, commit]
    assert repo.run("git", "agent", "check", "--strict", "HEAD", check=False).returncode == 1
    assert Seen(repo, echo).record["root_cause"] == root
    repo.agent("confirm", root)
    assert Seen(repo, echo).state == "fresh"
    assert repo.rows("check", "HEAD~..") == []


def test_check_sees_a_deleted_file_but_not_a_moved_block(world):
    repo, record = explained(world)
    repo.commit({"stock.py": BEFORE, "pick.py": WORK})
    assert repo.rows("check", "HEAD") == []
    repo.git("rm", "-q", "pick.py")
    assert [row["id"] for row in repo.rows("check", "--staged")] == [record]


def test_confirm_anchors_again(world):
    repo, old = explained(world)
    repo.write("stock.py", EDITED)
    repo.agent("confirm", "--dry-run", old)
    assert repo.ids() == {old}
    new = repo.json("confirm", old[:8])["id"]
    assert (Seen(repo, new).lines, Seen(repo, new).state) == (LINES, "fresh")
    assert (Seen(repo, old).lines, Seen(repo, old).record["superseded_by"]) == ([], [new])
    assert repo.json("show", new)["rationale"] == "it is cheap"
    assert repo.rows("check") == []


def test_confirm_needs_a_place_when_the_code_is_gone(world):
    repo, old = explained(world)
    repo.commit({"stock.py": BEFORE})
    assert "--at" in repo.refused("confirm", old)
    assert Seen(repo, repo.json("confirm", old, "--at", "stock.py:6-7")["id"]).lines == [6, 7]


def test_retire(world):
    repo, record = explained(world)
    note = repo.json("retire", record, "--reason", "Shelves are gone")["id"]
    assert repo.json("retire", record)["id"] == note
    repo.write("stock.py", EDITED)
    assert repo.rows("check") == []
    assert (Seen(repo, record).lines, Seen(repo, record).record["retired_by"]) == ([], [note])


def test_an_unmerged_successor_replaces_nothing(world):
    repo, record = explained(world)
    repo.git("switch", "-qc", "idea")
    repo.commit({"stock.py": EDITED})
    repo.agent("confirm", record)
    repo.git("switch", "-q", "work")
    assert Seen(repo, record).lines == LINES


def test_records_behind_a_squash(world):
    repo, decision = explained(world)
    dead_end = repo.journal("Locks per shelf", kind="dead_end")
    plan = repo.journal("Reserve stock", kind="plan")
    repo.journal("Someone else's", env=OTHER_AGENT)
    repo.journal("About older code", *at("stock.py", [6, 10]), env=OTHER_AGENT)
    debrief = repo.json("debrief", stdin="Reserved.\n", env=AGENT)["id"]
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "work")
    squash = repo.commit(message="Reserve stock")
    repo.commit({"README": "Later\n"})
    repo.git("push", "-q", "origin", "main")
    reader = world.clone("reader")
    behind = {decision, dead_end, plan, debrief}
    assert (
        reader.ids("HEAD~2..HEAD") == {row["id"] for row in reader.rows("show", squash)} == behind
    )
    assert reader.ids("HEAD~..HEAD") == set()
    assert reader.ids("HEAD~2..", "--kind", "dead_end") == {dead_end}

    story = reader.json("why", "stock.py:14")
    assert (story["commit"], story["session"]) == (squash, "s1")
    told = [[row["id"] for row in story[part]] for part in ("records", "dead_ends", "debriefs")]
    assert told == [[decision], [dead_end], [debrief]]
    assert "Reserved." in reader.agent("why", "stock.py:14")
    assert "a person's line" in reader.agent("why", "stock.py:1")
    assert "only 25 lines" in reader.refused("why", "stock.py:99")
