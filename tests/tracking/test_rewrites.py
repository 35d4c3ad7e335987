"""A record and its session stay on their lines, however history is rewritten."""

import textwrap
from itertools import pairwise

import pytest
from blame.shop import AFTER, BEFORE, HEAD, TAIL, WORK, Seen, at, explained, holds, lines_of
from support import AGENT, OTHER_AGENT

from agentgit.index.index import Index
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer
from agentgit.workspace.workspace import Workspace

NOTICE = "# Counts are in units, never in boxes.\n"


def advance_main(repo, text=NOTICE + BEFORE):
    repo.git("switch", "-q", "main")
    repo.commit({"stock.py": text})


def squash_elsewhere(world, repo):
    repo.git("push", "-q", "origin", "work")
    forge = world.clone("forge", init=False)
    forge.commit({"README": "Stock, by shelf\n"})
    forge.git("merge", "--squash", "origin/work")
    squash = forge.commit()
    forge.git("push", "-q", "origin", "main", ":work")
    world.origin.git("gc", "-q", "--prune=now")
    return squash


@pytest.mark.parametrize("flags", [(), ("--depth", "1"), ("--filter=blob:none",)])
def test_squash_where_no_hook_runs(world, flags):
    world.origin.git("config", "uploadpack.allowFilter", "true")
    repo, record = explained(world)
    squash_elsewhere(world, repo)
    holds(world.clone("reader", *flags), record)


@pytest.mark.parametrize(("edited", "text"), [(0, "patience=3"), (3, "urgent=True")])
def test_edit_in_review_then_squash(world, edited, text):
    repo, record = explained(world)
    repo.commit({"stock.py": AFTER.replace(text, "strict=None")})
    squash = squash_elsewhere(world, repo)
    seen, lines = Seen(world.clone("reader"), record), lines_of(AFTER, WORK)
    assert (seen.lines, seen.state, seen.record["stale_since"]) == (lines, "stale", squash)
    assert seen.credited == lines[:edited] + lines[edited + 1 :]


def test_rename_in_review_then_squash(world):
    repo, record = explained(world)
    repo.git("mv", "stock.py", "shelves.py")
    repo.commit()
    squash_elsewhere(world, repo)
    holds(world.clone("reader"), record, "shelves.py")


def test_rebase_with_a_conflict_gives_its_runner_no_credit(world):
    repo, record = explained(world)
    rival = "def audit(shelves):\n    return [shelf.label for shelf in shelves]\n"
    advance_main(repo, HEAD + rival + TAIL)
    assert repo.run("git", "rebase", "main", "work", check=False, env=OTHER_AGENT).returncode
    repo.commit({"stock.py": HEAD + rival + "\n\n" + WORK + TAIL}, env=OTHER_AGENT)
    repo.git("rebase", "--continue", env=OTHER_AGENT)
    holds(repo, record)
    assert not repo.ids("--all", "--session", "s2")


@pytest.mark.parametrize(
    "borrow",
    [
        ("merge", "--squash", "side"),
        ("merge", "--no-ff", "--no-commit", "side"),
        ("cherry-pick", "--no-commit", "side"),
    ],
)
def test_committing_a_persons_lines_again_earns_nothing(world, borrow):
    repo = world.start({"stock.py": BEFORE}, "--no-guard")
    repo.git("switch", "-qc", "side")
    repo.commit({"stock.py": AFTER})
    repo.git("switch", "-q", "main")
    repo.git(*borrow, env=AGENT)
    repo.commit(env=AGENT)
    assert Seen(repo, None).credited == []


@pytest.mark.parametrize("how", ["amend", "reset"])
def test_agent_redoing_a_persons_commit_is_credited_only_with_its_additions(world, how):
    repo = world.start({"stock.py": BEFORE}, "--no-guard")
    repo.commit({"stock.py": AFTER})
    if how == "reset":
        repo.git("reset", "-q", "--soft", "HEAD~", env=AGENT)
    repo.commit({"stock.py": NOTICE + AFTER}, *(["--amend"] if how == "amend" else []), env=AGENT)
    assert Seen(repo, None).credited == [1]


def test_agent_moving_and_reindenting_a_persons_code_earns_nothing(world):
    repo = world.start({"stock.py": AFTER}, "--no-guard")
    moved = "class Picker:\n" + textwrap.indent(WORK, "    ")
    repo.commit({"stock.py": BEFORE, "picker.py": moved}, env=AGENT)
    assert Seen(repo, None, "picker.py").credited == [1]


def test_split_commit(world):
    repo, record = explained(world)
    repo.git("reset", "-q", "main")
    repo.commit({"stock.py": HEAD + "".join(WORK.splitlines(True)[:3]) + TAIL})
    repo.commit({"stock.py": AFTER})
    holds(repo, record)


def test_history_filter_that_moves_every_file(world):
    repo, record = explained(world)
    quiet = {"FILTER_BRANCH_SQUELCH_WARNING": "1"}
    repo.git("filter-branch", "--tree-filter", "mkdir lib && mv stock.py lib", "HEAD", env=quiet)
    holds(repo, record, "lib/stock.py")


def test_true_merge_names_the_editing_commit(world):
    repo, record = explained(world)
    repo.git("switch", "-qc", "side")
    edit = repo.commit({"stock.py": AFTER.replace("patience=3", "patience=4")})
    repo.git("switch", "-q", "work")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "side")
    seen = Seen(repo, record)
    assert (seen.state, seen.record["stale_since"]) == ("stale", edit)


def test_uncommitted_rename(world):
    repo, record = explained(world)
    repo.git("mv", "stock.py", "shelves.py")
    holds(repo, record, "shelves.py")


def test_edited_then_moved_to_another_file(world):
    repo, record = explained(world)
    edited = WORK.replace("patience=3", "patience=4")
    repo.commit({"stock.py": HEAD + edited + TAIL})
    repo.commit({"stock.py": BEFORE, "pick.py": NOTICE + edited})
    seen = Seen(repo, record, "pick.py")
    assert (seen.lines, seen.state) == (list(range(3, 9)), "stale")  # the edited line has no hash
    assert seen.credited == list(range(3, 9))


def test_show_follows_code_into_another_file(world):
    repo, record = explained(world)
    repo.commit({"stock.py": BEFORE, "pick.py": NOTICE + WORK})
    assert repo.json("show", record)["state"] == "fresh"
    assert "pick.py:2-8" in repo.agent("show", record)
    assert record in repo.ids("--", "pick.py")


WRAPPED = WORK.replace(
    "('short of %s by %d', sku, wanted - on_hand(shelves, sku))",
    '(\n            "short of %s by %d",\n            sku,\n'
    "            wanted - on_hand(shelves, sku),\n        )",
)


@pytest.mark.parametrize("committed_first", [True, False])
def test_formatter_before_or_after_the_commit(world, committed_first):
    repo, record = explained(world, commit=committed_first)
    repo.commit({"stock.py": HEAD + WRAPPED + TAIL}, env=None if committed_first else AGENT)
    holds(repo, record, block=WRAPPED)


def test_formatter_joins_an_anchored_line_with_its_neighbours(world):
    repo = world.start({"stock.py": HEAD + WRAPPED + TAIL}, "--no-guard")
    line = lines_of(HEAD + WRAPPED, WRAPPED)[5]
    record = repo.journal("The shortfall, not the demand", *at("stock.py", [line]))
    repo.commit({"stock.py": AFTER})
    seen = Seen(repo, record)
    assert (seen.lines, seen.state) == ([lines_of(AFTER, WORK)[2]], "fresh")


def test_ignored_revision_keeps_the_session_and_the_commit(world):
    repo, record = explained(world)
    written = repo.git("rev-parse", "HEAD")
    sweep = repo.commit({"stock.py": AFTER.replace("log.warning", "log.warn")})
    line = lines_of(AFTER, WORK)[2]
    assert line not in Seen(repo, record).credited
    repo.git("config", "blame.ignoreRevsFile", ".ignore-revs")
    assert line not in Seen(repo, record).credited  # a missing file is no error
    repo.write(".ignore-revs", f"# A sweep\n{sweep}\n")
    seen = Seen(repo, record)
    assert line in seen.credited
    assert (seen.blame["lines"][line - 1]["commit"], seen.state) == (written, "stale")


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig", "shift_jis"])
def test_any_encoding(world, encoding):
    word = {"latin-1": "Größe", "shift_jis": "在庫"}.get(encoding, "上海 Größe")
    work = WORK.replace("short", word)
    repo = world.start({"stock.py": BEFORE.encode(encoding)}, "--no-guard")
    repo.write("stock.py", (HEAD + work + TAIL).encode(encoding))
    lines = lines_of(AFTER, WORK)
    record = repo.journal("Near shelves first", *at("stock.py", lines))
    repo.commit(env=AGENT)
    repo.commit({"stock.py": (NOTICE + HEAD + work + TAIL).encode(encoding)})
    seen, shifted = Seen(repo, record), [line + 1 for line in lines]
    assert (seen.lines, seen.credited, seen.state) == (shifted, shifted, "fresh")


def test_users_diff_settings_change_nothing(world):
    repo, record = explained(world)
    repo.git("mv", "stock.py", "shelves.py")
    repo.commit({"shelves.py": NOTICE + AFTER})
    settings = """diff.noprefix=true diff.interHunkContext=9 diff.external=false color.ui=always
        log.follow=true log.showRoot=false diff.renames=copies diff.suppressBlankEmpty=true
        log.decorate=full blame.showEmail=true log.abbrevCommit=true"""
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    holds(repo, record, "shelves.py")


def test_record_written_on_a_commit_older_than_all_earlier_records(world, monkeypatch):
    monkeypatch.setattr("agentgit.tracking.trace_scope._OLDEST_RECORDS", 1)
    repo = world.start({"stock.py": AFTER}, "--no-guard")
    edit = repo.commit({"stock.py": AFTER.replace("patience=3", "patience=4")})
    repo.git("push", "-q")
    repo.journal("The first record", "--at", "stock.py:6-10")
    repo.git("switch", "-q", "--detach", "HEAD~")
    record = repo.journal("On older code", *at("stock.py", lines_of(AFTER, WORK)))
    repo.git("switch", "-q", "main")
    workspace = Workspace(str(repo.path))
    trace = Tracer(Index(workspace), Revision.named(workspace.repo)).trace("stock.py")
    placement = trace.placements()[record]
    assert (placement.lines, placement.stale_since) == (lines_of(AFTER, WORK), edit)


def test_reformat_that_a_diff_splits_at_a_blank_line(world):
    old = "def page(rows):\n    table = render(rows,\n        border=1)\n\n"
    old += "    return table.replace('a', 'first'). \\\n        replace('b', 'second')\n"
    new = "def page(rows):\n    table = render(rows, border=1)\n"
    new += '    return (\n        table.replace("a", "first")\n'
    new += '        .replace("b", "second")\n    )\n\n'
    repo = world.start({"stock.py": old}, "--no-guard")
    record = repo.journal("All of it", "--at", "stock.py:1-6")
    repo.commit({"stock.py": new})
    assert (Seen(repo, record).lines, Seen(repo, record).state) == ([*range(1, 7)], "fresh")


def test_show_follows_a_file_through_many_renames(world):
    repo, record = explained(world)
    names = ["stock.py", *(f"stock_{n}.py" for n in range(8))]
    for old, new in pairwise(names):
        repo.git("mv", old, new)
        repo.git("commit", "-qm", "Rename")
    assert repo.json("show", record)["state"] == "fresh"
