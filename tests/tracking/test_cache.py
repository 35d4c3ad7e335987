"""An answer built on earlier ones is the answer that a fresh clone would give."""

import random
import shutil

import pytest
from desk_support import write_journal

from agentgit.authorship.change_records import record_commit
from agentgit.blame.annotate import blame
from agentgit.git.line_diff import changed_ranges
from agentgit.index.index import Index
from agentgit.index.queries import has_news
from agentgit.status.view import RevisionView
from agentgit.tracking import file_summary
from agentgit.tracking.place_records import Placer
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import Writer

FUNCTIONS, LENGTH = 24, 8


def function(n):
    return [
        f"def handle_{n}(request, retries={n}):",
        f"    if request.size > {n * 100}:",
        f"        log.warning('request {n} is too large', request.size)",
        "    else:",
        f"        queue.put(request, priority={n})",
        "    return None",
        "",
        "",
    ]


class Desk:
    """A long file with a record on every other function. An agent wrote its second half."""

    def __init__(self, world, monkeypatch):
        self.lines = [line for n in range(FUNCTIONS) for line in function(n)]
        half = "\n".join(self.lines[: len(self.lines) // 2]) + "\n"
        self.repo = world.start({"desk.py": half}, init=False)
        monkeypatch.chdir(self.repo.path)
        self.commit()
        record_commit(self.workspace())
        self.records = [self.journal(n * LENGTH + 1 + n % 3, 4) for n in range(0, FUNCTIONS, 2)]
        self.placed, place = [], Placer.place
        monkeypatch.setattr(
            Placer,
            "place",
            lambda own, record, wide: self.placed.append(record.id) or place(own, record, wide),
        )

    def workspace(self):
        workspace = Workspace(str(self.repo.path))
        workspace.writer = Writer("Test <test@example.com>", "bot", session="s1")
        return workspace

    def journal(self, first, count):
        self.save()
        entry = {"kind": "finding", "summary": "Why", "at": f"desk.py:{first}-{first + count - 1}"}
        return write_journal(self.workspace(), entry).id

    def save(self):
        self.repo.write("desk.py", "\n".join(self.lines) + "\n")

    def commit(self, *flags):
        self.save()
        self.repo.commit({}, "--allow-empty", *flags)

    def ask(self, revision=None):
        workspace = self.workspace()
        with RevisionView(Index(workspace), Revision.named(workspace.repo, revision)) as view:
            return blame(view, "desk.py").as_json(), view.tracer.trace("desk.py").placements()

    def states(self, revision=None):
        """Each record's state, once it is seen not to depend on the cache."""
        self.save()
        self.placed.clear()
        warm = self.ask(revision)
        self.redone = set(self.placed)
        cache, aside = self.repo.path / ".git/agentgit/cache", self.repo.path / ".git/aside"
        cache.rename(aside)
        assert self.ask(revision) == warm
        shutil.rmtree(cache)
        aside.rename(cache)
        return {record["id"]: record["state"] for record in warm[0]["records"]}


@pytest.fixture
def desk(world, monkeypatch):
    made = Desk(world, monkeypatch)
    assert set(made.states().values()) == {"fresh"}
    return made


def test_an_edit_costs_only_the_records_near_it(desk):
    desk.lines[1:1] = ["    request.validate(strict=True)"]
    assert desk.states()[desk.records[0]] == "stale"
    assert desk.redone == {desk.records[0]}
    desk.commit()
    desk.states()
    assert desk.redone == {desk.records[0]}
    desk.states()
    assert not desk.redone


def test_only_a_record_that_concerns_the_file_has_it_summarized_again(desk, monkeypatch):
    summarized = []
    work_out = file_summary._work_out
    monkeypatch.setattr(
        file_summary, "_work_out", lambda *given: summarized.append(1) or work_out(*given)
    )
    desk.repo.commit({"other.py": "print('nothing to do with the desk')\n"})
    desk.repo.journal("Elsewhere", "--at", "other.py:1")
    desk.repo.agent("retire", desk.records[0])
    retired = desk.ask()[0]["records"][0]
    assert retired["retired_by"] and not retired["lines"] and not summarized
    desk.repo.agent("forget", desk.records[1])
    assert desk.records[1] not in desk.states()
    assert desk.journal(3, 2) in desk.states()


def test_a_record_from_another_file_is_noticed_by_its_lines(desk):
    desk.repo.commit({"old.py": "\n".join(function(500)) + "\n"})
    desk.repo.git("branch", "before")
    desk.lines += function(500)
    desk.repo.write("old.py", "")
    desk.commit()
    desk.states()
    desk.repo.git("switch", "-q", "before")
    moved = desk.repo.journal("Written before the move", "--at", "old.py:1-6")
    desk.repo.git("switch", "-q", "main")
    assert desk.states()[moved] == "fresh"


def test_a_change_to_another_file_reaches_the_records_that_depend_on_it(desk):
    repo = desk.repo
    repo.commit({"limits.py": "LARGEST_REQUEST_IN_BYTES = 4096\n"})
    root = repo.journal("The limit", "--at", "limits.py:1")
    both = repo.journal("Both", "--at", "desk.py:2-3", "--at", "limits.py:1")
    echo = repo.journal("Echo", "--at", "desk.py:10-11", "--depends-on", root)
    assert set(desk.states().values()) == {"fresh"}
    repo.write("limits.py", "LARGEST_REQUEST_IN_BYTES = 512\n")
    assert {key for key, state in desk.states().items() if state == "stale"} == {both, echo}


def test_an_index_built_anew_is_not_taken_for_the_old_one(desk):
    index = Index(desk.workspace())
    before = index.extent()
    assert not has_news(index, before, ["desk.py"], [])
    index.rebuild()  # which may number the records differently
    assert has_news(index, before, ["desk.py"], [])


def test_an_index_that_does_not_name_its_build_still_shows_what_is_new(desk):
    Index(desk.workspace()).query("DELETE FROM meta WHERE name = 'birth'")
    before = desk.states()
    record = desk.journal(3, 2)
    assert desk.states() == before | {record: "fresh"}


def test_code_that_comes_back_elsewhere_is_found(desk):
    taken, desk.lines[:LENGTH] = desk.lines[:LENGTH], []
    desk.commit()
    assert desk.states()[desk.records[0]] == "stale"
    desk.lines += taken
    assert desk.states()[desk.records[0]] == "fresh"


def test_an_undone_edit_and_an_older_revision_leave_no_trace(desk):
    whole = list(desk.lines)
    del desk.lines[2 * LENGTH : 3 * LENGTH]
    assert desk.states()[desk.records[1]] == "stale"
    desk.commit()
    assert desk.states("HEAD^")[desk.records[1]] == "fresh"
    assert desk.states()[desk.records[1]] == "stale"
    desk.lines = whole
    desk.commit("--amend")
    assert set(desk.states().values()) == {"fresh"}


def test_a_state_that_depends_on_syntax_far_above_is_judged_again(desk):
    desk.lines[-2 * LENGTH + 2] = desk.lines[-2 * LENGTH + 2].replace("'", '"')
    desk.commit()
    assert desk.states()[desk.records[-1]] == "fresh"
    desk.lines[:0] = ["NOTES = '''"]
    desk.lines += ["'''"]
    assert desk.states()[desk.records[-1]] == "stale"


def test_unmerged_work_lands_though_a_formatter_left_no_line_the_same(desk):
    desk.lines[40:40] = ["LIMITS = configure(smallest_batch, largest_batch, patience_in_seconds)"]
    record = desk.journal(41, 1)
    del desk.lines[40]
    assert desk.states()[record] == "stale"
    wrapped = ["LIMITS = configure(", "    smallest_batch, largest_batch, patience_in_seconds", ")"]
    desk.lines[40:40] = wrapped
    assert desk.states()[record] == "fresh"


def test_a_file_made_again_under_its_name_has_no_past(desk):
    desk.repo.git("rm", "-q", "desk.py")
    desk.repo.git("commit", "-qm", "Drop")
    desk.lines = ["print('something else altogether')"]
    desk.commit()
    assert set(desk.states().values()) == {"stale"}


def explain_then_edit_again(desk):
    """A record whose line is edited again before any commit, so that it matches only in part."""
    desk.lines[2] = "        log.error('the first wording', request.size)"
    record = desk.journal(1, 5)
    desk.lines[2] = "        log.error('the second wording', request.size)"
    return record


def test_a_placement_that_depends_on_the_branch_name_follows_it(desk):
    record = explain_then_edit_again(desk)
    desk.commit()
    desk.states()
    assert desk.ask()[1][record].lines == [1, 2, 3, 4, 5]
    desk.repo.git("switch", "-qc", "other")
    desk.states()
    assert desk.ask()[1][record].lines == []


def test_a_placement_that_depends_on_its_runs_changes_follows_them(desk):
    record = explain_then_edit_again(desk)
    desk.repo.git("switch", "-qc", "other")
    desk.commit()
    desk.states()
    assert desk.ask()[1][record].lines == []
    record_commit(desk.workspace())
    desk.states()
    assert desk.ask()[1][record].lines == [1, 2, 3, 4, 5]


def test_a_commit_that_arrives_in_the_clone_is_noticed(desk):
    def outside_facts():
        workspace = desk.workspace()
        return Tracer(Index(workspace), Revision.named(workspace.repo)).outside

    other = desk.repo.path.with_name("other")
    desk.repo.git("clone", "-q", ".", other)
    desk.repo.git("-C", other, "commit", "-q", "--allow-empty", "-m", "Elsewhere")
    facts = outside_facts()
    assert facts.merge_base(desk.repo.git("-C", other, "rev-parse", "HEAD")) is None
    assert outside_facts().still_hold(facts.consulted)
    desk.repo.git("fetch", "-q", other)
    assert not outside_facts().still_hold(facts.consulted)


def test_a_records_commit_may_join_the_history_while_the_file_stays_the_same(desk):
    desk.repo.git("switch", "-qc", "side")
    desk.repo.commit({"other.py": "print('elsewhere')\n"})
    record = desk.journal(len(desk.lines) - LENGTH + 1, 5)
    desk.repo.git("switch", "-q", "main")
    desk.states()
    desk.repo.git("merge", "-q", "--ff-only", "side")
    desk.states()
    assert record in desk.redone


def test_every_asker_is_told_of_the_edit_that_a_merge_brought(desk):
    desk.repo.git("switch", "-qc", "side")
    desk.lines[1] += "  # changed"
    desk.commit()
    edit = desk.repo.git("rev-parse", "HEAD")
    desk.repo.git("switch", "-q", "main")
    desk.repo.git("merge", "-q", "--no-ff", "-m", "Merge", "side")
    merge = desk.repo.git("rev-parse", "HEAD")
    workspace = desk.workspace()
    trace = Tracer(Index(workspace), Revision.named(workspace.repo)).trace("desk.py")
    placement = trace.place(desk.records[:1])[desk.records[0]]
    assert (placement.stale_since, placement.changed_in) == (edit, merge)


@pytest.mark.parametrize("seed", range(3))
def test_random_edits(desk, seed):
    rng, lines, earlier = random.Random(seed), desk.lines, []
    for _ in range(12):
        earlier.append(list(lines))
        at, other, count = rng.randrange(len(lines)), rng.randrange(len(lines)), rng.randint(1, 9)
        match rng.choice(["cut", "copy", "move", "indent", "edit", "undo", "explain", "switch"]):
            case "cut":
                del lines[at : at + count]
            case "copy":
                lines[at:at] = lines[other : other + count]
            case "move":
                moved, lines[at : at + count] = lines[at : at + count], []
                lines[other:other] = moved
            case "indent":
                lines[at : at + count] = [f"    {line}" for line in lines[at : at + count]]
            case "edit":
                lines[at] += "  # changed"
            case "switch":
                lines.insert(at, rng.choice(['"""', "    else:", "class Desk:"]))
            case "undo":
                lines[:] = rng.choice(earlier)
            case "explain":
                lines[at:at] = function(rng.randrange(100, 1000))
                desk.journal(at + 1, 5)
        if rng.random() < 0.4:
            desk.commit(*rng.choice([(), (), ("--amend",)]))
        desk.states()


@pytest.mark.parametrize("seed", range(20))
def test_a_line_diff_leads_from_old_to_new_and_keeps_what_was_not_touched(seed):
    rng = random.Random(seed)
    old = [rng.choice(["", "}", f"line {n}", f"row {n}"]) for n in range(600)]
    new, touched = list(old), 0
    for _ in range(6):
        at, count = rng.randrange(len(new)), rng.randint(0, 5)
        new[at : at + count] = rng.choices(["}", f"new {at}", *old[: seed % 2 * 9]], k=3)
        touched += count
    changes = changed_ranges(old, new)
    rebuilt = list(old)
    for was, now in reversed(changes):
        rebuilt[was.start : was.stop] = new[now.start : now.stop]
    assert rebuilt == new
    assert sum(len(was) for was, _ in changes) <= touched + 6
