"""Work that is shared among files or anchors gives the same answers, for less."""

import os
import random

from support import AGENT

from agentgit.anchors.create import Anchorer
from agentgit.anchors.neighbours import matching_neighbours
from agentgit.anchors.source_tokens import Source
from agentgit.git.blame_by_replay import blame_by_replay
from agentgit.git.history import GitBlame, file_changes, last_change
from agentgit.git.history_batch import HistoryBatch
from agentgit.git.repo import Repo
from agentgit.model.anchor import CONTEXT, WITHHELD
from agentgit.model.record import make_record
from agentgit.system import cache
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.wide_records import WideRecord


def function(name):
    return f"def {name}(order):\n    total = price_of_{name}(order)\n    return tax_{name}(total)\n"


def test_a_batch_reads_each_history_as_it_is_read_alone(desk):
    names = ["a b.py", "café.py", 'q"uote', "old.py", "again.py", "link", "data.bin", "empty"]
    first = desk.commit({name: function(f"f{n}") for n, name in enumerate(names)} | {"empty": ""})
    desk.git("mv", "old.py", "new.py")
    desk.git("rm", "-q", "again.py", "link")
    (desk.clone.path / "link").symlink_to("pay.py")
    second = desk.commit({"data.bin": b"\0\1", "a b.py": "diff --git a/x b/x\ncommit 1"})
    tip = desk.commit({"again.py": "back\n", "café.py": "x\n", "a b.py": "++ y\n", "empty": "z"})
    paths = [*set(names) - {"old.py"}, "new.py", "pay.py"]
    repo = Repo(str(desk.clone.path))
    for cutoff in (None, first, second, tip):
        batch = HistoryBatch(repo, tip)
        batch.expect(paths, cutoff)
        for path in paths:
            assert batch.changes(path, cutoff) == file_changes(repo, tip, path, cutoff), path
            assert batch.last_change(path) == last_change(repo, tip, path), path


def test_a_replay_blames_as_git_does_and_leaves_it_every_history_that_is_not_plain(desk):
    chance = random.Random(1)
    plain = ["a b.py", "crlf.txt", "empty", "unended"]
    others = ["old.py", "link", "data.bin", "merged.py", "formatted.py"]
    desk.commit({name: function(f"f{n}") for n, name in enumerate(plain + others)})
    desk.git("switch", "-qc", "side")
    desk.commit({"merged.py": "from the side\n"})
    desk.git("switch", "-q", "main")
    for _ in range(12):
        lines = chance.choices(
            ["x", "y", "", "    }", "+ z", "commit 1"], k=chance.randrange(1, 20)
        )
        texts = ["\n".join([*lines, ""]), "\r\n".join([*lines, ""]), "", "\n".join(lines)]
        desk.commit(dict(zip(plain, texts, strict=True)))
    desk.git("merge", "-q", "--no-ff", "--no-edit", "side")
    desk.write(".ignored", desk.commit({"formatted.py": "formatted\n"}))
    desk.git("config", "blame.ignoreRevsFile", ".ignored")
    desk.git("mv", "old.py", "new.py")
    desk.git("rm", "-q", "link")
    (desk.clone.path / "link").symlink_to("pay.py")
    desk.commit({"data.bin": b"\0\1", "copy.py": function("f4"), "a b.py": "new\nx\n"})
    desk.git("commit", "-qam", "Two lines\nof subject", "--amend", "--author=Zoë <z@example.com>")
    tip = desk.commit({".mailmap": "Zoë Z <z@example.com>\n"})

    repo = Repo(str(desk.clone.path))
    blamed = blame_by_replay(repo, tip, [*plain, *others[1:], "new.py", "copy.py"])
    assert blamed == {path: GitBlame(repo, tip, path).finish() for path in plain}


def test_a_wide_commit_is_read_with_few_runs_of_git_and_its_code_may_move(desk, tmp_path):
    desk("init")
    files = {f"m{n}.py": function(f"step_{n}") for n in range(40)}
    for name, text in files.items():
        desk.write(name, text)
    finding = desk.note("finding", "Taxed last", "--at", "m7.py:1-3")
    desk.commit(env=AGENT)
    log = tmp_path / "started"
    assert finding in desk.ids("show", "HEAD", env=AGENT | {"GIT_TRACE": str(log)})
    assert 0 < log.read_text().count("built-in: git") < len(files)

    desk.commit({"m3.py": "", "m4.py": files["m4.py"] + files["m3.py"]})
    (agent,) = desk.json("blame", "--stat", ".")["agents"]
    assert agent["lines"] == 3 * len(files)


def test_a_header_added_to_every_file_is_looked_for_once_in_each(desk):
    desk("init")
    header = "# Copyright the authors of the shop. Licensed under the MIT licence; see LICENSE.\n"
    desk.commit({f"m{n}.py": header + function(f"step_{n}") for n in range(25)}, env=AGENT)
    (change,) = desk.clone.rows("log", "--kind", "change")
    history = LineHistory("m3.py")
    history.add_content(None, (header + function("step_3")).encode().splitlines())
    anchors = WideRecord(make_record(change["id"], change)).anchors_for(history, ["m3.py"])
    assert [anchor.path for anchor in anchors] == ["m3.py"]
    assert all(line["agent"] for line in desk.json("blame", "m3.py")["lines"])


def test_every_line_of_a_file_of_few_distinct_lines_keeps_its_writer(desk):
    desk("init")
    rows = [f"the_value_of_this_row = {n % 3}\n" for n in range(2400)]
    desk.commit({"data.txt": "".join(rows)})
    rows.insert(2300, rows[0])
    desk.commit({"data.txt": "".join(rows)}, env=AGENT)
    lines = desk.json("blame", "data.txt")["lines"]
    assert [line["line"] for line in lines if line["agent"]] == [2301]


def test_the_best_lookalike_is_that_of_a_search_line_by_line():
    chance = random.Random(1)
    for _ in range(1000):
        lines = [b"row %d" % chance.randrange(3) for _ in range(chance.randrange(2, 40))]
        secret = {n for n in range(len(lines)) if chance.random() < 0.05}
        source = Source("data.txt", lines)
        keys = [WITHHELD if n in secret else key for n, key in enumerate(source.keys)]
        first = chance.randrange(len(lines))
        stop = min(len(lines), first + chance.randrange(1, 3))
        around = keys[max(0, first - CONTEXT) : first], keys[stop : stop + CONTEXT]
        contexts = [
            sum(matching_neighbours(keys, range(start, start + stop - first), *around))
            for start in range(len(keys))
            if start != first and keys[start : start + stop - first] == keys[first:stop]
        ]
        anchor = Anchorer.of_source("data.txt", source, secret).span(range(first, stop), False)
        assert anchor.get("rival") == max(contexts, default=None)


def test_the_cache_stays_bounded_though_it_is_seldom_measured(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_MAX_FILES", 150)
    folder = str(tmp_path / "cache")
    for number in range(500):
        cache.Cache(folder, writable=True).put(f"entry {number}", 1, "value")
    assert 75 <= len(os.listdir(folder)) <= 251
