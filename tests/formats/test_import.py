import contextlib
import json
import os
import pty
import subprocess

import pytest
from formats import foreign
from formats.foreign import PAY, PROMPT, lines_of, stored_text, tempyr_entry, writers
from support import token

from agentgit.formats import importing
from agentgit.formats.agent_memory import as_written
from agentgit.model.ids import record_id
from agentgit.service.caller import Caller
from agentgit.service.importing import import_records

ARCHIVE = "refs/tempyr/journals/archive/2026/04/27/20260427-abcd1234-120000"
NOTE = foreign.git_ai_note(
    '"pay.py"\n  s_11111111111111::t_1 1,2\n  fffffff 3\n'
    "  h_22222222222222 4\n  abcd1234abcd1234 5-6\n"
)
TRAILER = f"Pay\n\nEntire-Checkpoint: {foreign.CHECKPOINT}"


def outcomes(repo, *args, code=0, **options):
    done = repo.run("git", "agent", "import", *args, "--json", check=False, **options)
    assert done.returncode == code, done.stderr
    return [json.loads(row) for row in done.stdout.splitlines()]


def reasons(repo, *args, **options):
    return [row["reason"] for row in outcomes(repo, *args, **options)]


def test_two_clones_import_the_same_records_and_again_adds_none(world, repo):
    commit = repo.commit({"pay.py": PAY}, message=TRAILER)
    foreign.put_note(repo, NOTE, "ai")
    foreign.put_note(repo, "Reviewed\n\nIt is sound.")
    foreign.put_checkpoint(repo, foreign.entire_metadata())
    foreign.put_ref(repo, ARCHIVE, {"entries.jsonl": lines_of(tempyr_entry())})
    repo.commit({".agent-trace/traces.jsonl": lines_of(foreign.trace(commit, (1, 3)))})
    repo.git("push", "-q", "origin", "main", foreign.BRANCH, "refs/notes/*", ARCHIVE)
    other = world.clone("other")
    other.git("fetch", "-q", "origin", "refs/notes/*:refs/notes/*", f"{ARCHIVE}:{ARCHIVE}")
    elsewhere = {"TZ": "Asia/Tokyo", "GIT_AUTHOR_NAME": "Other", "AGENTGIT_SESSION": "x"}
    for source in ("git-ai", "notes", "entire", "tempyr", "agent-trace"):
        here = outcomes(repo, source)
        assert {row["status"] for row in here} == {"imported"}
        assert outcomes(other, source, env=elsewhere) == here
        assert set(reasons(repo, source)) == {"it is already here"}
    assert PROMPT not in stored_text(repo)
    assert "/home/someone" not in stored_text(repo)


def test_git_ai_lines_show_in_blame_and_outlive_their_commit(repo):
    repo.commit({"pay.py": PAY})
    foreign.put_note(repo, NOTE.replace("\n", "\r\n"), "ai")
    repo.agent("import", "git-ai")
    repo.commit({"pay.py": "import gateway\n" + PAY}, "--amend")
    assert writers(repo) == [None, "new", "new", "fffffff", None, "old", "old"]
    assert {(r["agent"], r.get("model")) for r in repo.rows("log", "--kind", "change")} == {
        ("claude", "claude-1"),
        ("cursor", "cursor-1"),
        ("unknown", None),
    }
    assert reasons(repo, "notes", "ai") == ["it is git-ai's; use `git agent import git-ai`"]


def test_a_note_on_a_merge_credits_only_what_the_merge_wrote(repo):
    repo.git("switch", "-qc", "side")
    repo.commit({"pay.py": PAY})
    repo.git("switch", "-q", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    repo.commit({"pay.py": PAY + "RESOLVED = 'while merging the two'\n"})
    foreign.put_note(repo, foreign.git_ai_note("pay.py\n  abcd1234abcd1234 1-7\n"), "ai")
    repo.agent("import", "git-ai")
    assert writers(repo) == [None] * 6 + ["old"]


def test_a_note_on_a_rename_credits_only_what_was_added(repo):
    repo.commit({"old.py": PAY})
    repo.git("mv", "old.py", "pay.py")
    repo.commit({"pay.py": PAY + "RENAMED = 'from old to pay'\n"})
    foreign.put_note(repo, foreign.git_ai_note("pay.py\n  abcd1234abcd1234 1-7\n"), "ai")
    assert reasons(repo, "git-ai") == ["its commit did not add some of the lines that it names"]
    assert writers(repo) == [None] * 6 + ["old"]


def test_git_ai_accounts_for_every_note(repo):
    commit = repo.commit({"pay.py": PAY})
    claim = "pay.py\n  abcd1234abcd1234 {}\n"
    cases = {
        claim.format("5-999999999"): ("imported", "some of its lines are not in its commit"),
        claim.format("40"): ("skipped", "its lines are not in its commit"),
        "": ("skipped", "it credits no line to an agent"),
        "pay.py\n  human 1\n": ("skipped", "it credits no line to an agent"),
    }
    for attestations, (status, reason) in cases.items():
        notes = {commit: foreign.git_ai_note(attestations), "1" * 40: NOTE}
        foreign.put_ref(repo, "refs/notes/ai", notes)
        rows = {row["item"][-40:]: row for row in outcomes(repo, "git-ai")}
        assert (rows[commit]["status"], rows[commit]["reason"][: len(reason)]) == (status, reason)
        assert rows["1" * 40]["reason"] == "its commit is not in this clone"
    foreign.put_note(repo, foreign.git_ai_note(claim.format("3-1")), "ai")
    assert "line 2 is not a key and line ranges" in repo.refused("import", "git-ai")


def test_an_import_that_was_stopped_goes_on_from_there(repo, monkeypatch):
    for path in ("pay.py", "more.py"):
        repo.commit({path: PAY.replace("order", path[:3])})
        foreign.put_note(repo, NOTE.replace("pay.py", path), "ai")
    monkeypatch.setattr(importing, "_BATCH_SECONDS", 0)
    assert next(import_records(Caller(str(repo.path)), "git-ai").outcomes).ids
    assert reasons(repo, "git-ai") == ["it is already here", None]


def test_tempyr_keeps_each_kinds_fields_from_archived_and_open_sessions(repo):
    decision = {"kind": "decision", "chosen": "a", "rationale": "b", "reversible": False}
    decision |= {"alternatives": ["c"], "detail": "Why.\nAt length.", "tags": ["perf"]}
    files = ["app.py", "/etc/elsewhere"]
    entries = lines_of(tempyr_entry(1, **decision, files=files))
    foreign.put_ref(repo, ARCHIVE, {"entries.jsonl": entries, "meta.json": "{}"})
    risk = tempyr_entry(2, kind="risk", severity="warn")
    repo.write(".git/tempyr/journals/open/s.jsonl", lines_of(risk))
    assert reasons(repo, "tempyr") == ["it names a file outside the repository", None]
    risk, stored = repo.rows("log")
    assert decision.items() <= stored.items()
    assert (stored["time"], risk["severity"]) == ("2026-04-27T12:00:01.123456Z", "medium")
    assert [(r["id"], r["state"]) for r in repo.json("blame", "app.py")["records"]] == [
        (stored["id"], "unmeasured")
    ]


def test_entire_gives_summaries_and_the_lines_of_touched_files(repo):
    commit = repo.commit({"pay.py": PAY, "mine.py": "by_a_person = 'all of it'\n"}, message=TRAILER)
    foreign.put_checkpoint(repo, foreign.entire_metadata())
    repo.agent("import", "entire")
    assert (writers(repo), writers(repo, "mine.py")) == (["e1"] * 6, [None])
    (reason,) = repo.json("blame", "pay.py")["records"]
    assert (reason["lines"], reason["state"]) == ([1, 2, 3], "fresh")
    assert [(r["kind"], r["summary"], r["agent"]) for r in repo.rows("log", f"{commit}^!")] == [
        ("outcome", "Payments are taken", "claude"),
        ("finding", "charge() marks it paid", "claude"),
        ("risk", "Refunds are not retried", "claude"),
        ("finding", "Money is in cents", "claude"),
        ("plan", "Take payments", "claude"),
    ]


def test_entire_claims_no_line_that_may_be_anothers(repo):
    one = foreign.entire_metadata(summary=None)
    foreign.put_checkpoint(repo, one)
    assert reasons(repo, "entire") == ["no commit in this clone names it"]
    repo.commit({"pay.py": PAY}, message=f"{TRAILER}\nEntire-Checkpoint: {'0' * 12}")
    assert reasons(repo, "entire") == ["only a squash names it"]
    repo.commit({}, "--amend", message=TRAILER)
    foreign.put_checkpoint(repo, one | {"initial_attribution": {"human_added": 1}})
    assert "a person wrote some" in reasons(repo, "entire")[0]
    foreign.put_checkpoint(repo, one, one | {"session_id": "e2"})
    assert all("only this session touched" in reason for reason in reasons(repo, "entire"))
    assert not repo.ids("--all")


def test_agent_trace_credits_only_an_agents_lines_that_the_commit_added(repo):
    repo.commit({"pay.py": PAY.partition("\n")[0] + "\n"})
    commit = repo.commit({"pay.py": PAY})
    by_hand = ("contributor", {"type": "human"})
    trace = foreign.trace(commit, (1, 3), (5, 6, by_hand), metadata={"session_id": "t1"})
    file = repo.write("../one.json", json.dumps(trace, indent=2))
    assert reasons(repo, file) == ["its commit did not add some of the lines that it names"]
    assert writers(repo) == [None, "t1", "t1", None, None, None]
    mistyped = lines_of(foreign.trace(commit, (5, 6), number=2)).replace('"ai"', '"ai."')
    assert "not one of human, ai" in repo.refused("import", "agent-trace", "-", stdin=mistyped)


def test_a_trace_from_the_reference_hook_waits_for_the_next_commit(repo):
    about = {"session_id": "t1", "tool_name": "Edit", "command": PROMPT}
    base = repo.commit({"pay.py": "written_by_a_person = True\n"})
    file = repo.write("../t.jsonl", lines_of(foreign.trace(base, (1, 3), metadata=about)))
    file.write_text(file.read_text().replace("2026-01-23", "2020-01-23"))
    assert reasons(repo, file) == ["the edit that it traces is not in a commit here"]
    repo.commit({"pay.py": PAY + "written_by_a_person = True\n"})
    repo.agent("import", file)
    assert writers(repo) == ["t1"] * 3 + [None] * 4
    assert PROMPT not in stored_text(repo)


def test_a_note_is_masked_before_its_summary_is_cut(repo):
    secret = token()
    foreign.put_note(repo, f"{'word ' * 94}{secret} and more\n\nSecond paragraph.")
    done = repo.run("git", "agent", "import", "notes")
    assert b"masked what looks like a secret" in done.stderr
    assert secret[:12] not in stored_text(repo)
    (record,) = repo.rows("show", "HEAD")
    assert record["detail"].endswith("and more\n\nSecond paragraph.")
    assert record["author"] == "Test Author <author@example.com>"


def test_debriefs_are_stored_verbatim_or_not_at_all(repo):
    sound, secret = foreign.debrief("# Done\r\nIt works. "), token()
    folder = repo.path.parent / "memory"
    repo.write(f"../memory/debriefs/{sound.path}", sound.encode())
    repo.write("../memory/debriefs/x/edited.md", sound.encode() + b"more")
    repo.write("../memory/debriefs/x/leak.md", foreign.debrief(f"a\n{secret}\n", "s2").encode())
    repo.write("../memory/debriefs/x/notes.txt", "Not one")
    rows = outcomes(repo, folder, code=1)
    assert [(row["ids"], row["failed"]) for row in rows] == [
        ([record_id(sound.encode())], False),
        *[([], True)] * 2,
        ([], False),
    ]
    assert "content_sha256" in rows[1]["reason"]
    assert "line 13 looks like a secret" in rows[2]["reason"]
    assert secret not in stored_text(repo)
    rival = repo.write("../rival.md", foreign.debrief("Another\n").encode())
    assert "holds another debrief" in repo.refused("import", rival, code=2)
    assert repo.run("git", "agent", "show", rows[0]["ids"][0], "--body").stdout == sound.body


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: f"\n{text}\n\n".encode(),
    ],
)
def test_a_debrief_that_an_editor_saved_is_restored(resave):
    data = foreign.debrief("# Café\n\nIt works.\n").encode()
    assert as_written(resave(data.decode())) == data


def test_json_as_people_save_it_gives_the_same_records(repo):
    entries = [tempyr_entry(1, summary="Café\u2028crème"), tempyr_entry(2)]
    plain = "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
    forms = [
        plain.encode(),
        plain.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        plain.rstrip().encode("utf-16"),
        json.dumps(entries, indent=2).encode(),
        "\n".join(json.dumps(entry, indent=2) for entry in entries).encode(),
        "".join(json.dumps(entry).replace(", ", ",\n ") for entry in entries).encode(),
        plain.replace("T12:", " 14:").replace('789Z"', '789+02:00"').encode(),
        plain.replace('"finding"', '"Finding "').encode(),
    ]
    found = [
        [row["ids"] for row in outcomes(repo, repo.write("../in", form), "--dry-run")]
        for form in forms
    ]
    assert all(found[0]) and len(found[0]) == 2
    assert found == [found[0]] * len(forms)


def test_a_folder_of_more_files_than_may_be_open_is_read_and_its_format_found(repo):
    for number in range(60):
        repo.write(f"../journals/{number}.jsonl", lines_of(tempyr_entry(number)))
    repo.write("../journals/README.md", "Ours")
    repo.write("../journals/.git/state.json", "{}")
    done = repo.run("sh", "-c", "ulimit -n 50 && git agent import ../journals")
    assert b"Imported 60 of 60 items from tempyr" in done.stdout


def test_a_title_above_indented_json_is_the_only_failure(repo):
    file = repo.write("../j.json", f"// Exported\n{json.dumps([tempyr_entry()], indent=2)}")
    assert [row["status"] for row in outcomes(repo, file, code=1)] == ["skipped", "imported"]


def test_bad_items_are_named_and_the_rest_are_imported(repo):
    bad = [tempyr_entry(2, ts="2026-04-27T12:00:00"), tempyr_entry(3, kind="tombstone")]
    data = b'{"v": 1, "ts\n' + lines_of(tempyr_entry(1), *bad).encode() + b'{"a": "\xff"}\n'
    repo.write("j.jsonl", data)
    done = repo.run("git", "agent", "import", "j.jsonl", check=False)
    assert done.returncode == 1
    for said in (
        "Imported 1 of 5 items from tempyr",
        "j.jsonl:1: it is not JSON",
        "j.jsonl:3: its ts has no time zone",
        "j.jsonl:4: its kind is not one",
        "j.jsonl:5: it is not UTF-8",
    ):
        assert said in done.stdout.decode()
    assert len(repo.ids("--all")) == 1


def test_a_forgotten_record_is_not_imported_again(repo):
    file = repo.write("../j.jsonl", lines_of(tempyr_entry()))
    (key,) = outcomes(repo, file)[0]["ids"]
    repo.agent("forget", key)
    assert reasons(repo, file) == ["it was forgotten"]
    debrief = foreign.debrief("A mistake\n")
    (other,) = outcomes(repo, repo.write("../d.md", debrief.encode()))[0]["ids"]
    repo.agent("forget", "--purge", key, other)
    retimed = repo.write("../d.md", debrief._replace(ended_utc="2026-03-02T00:00:00Z").encode())
    assert reasons(repo, file) == reasons(repo, retimed) == ["it was forgotten"]
    assert "Finding number" not in stored_text(repo) and "A mistake" not in stored_text(repo)


def test_dry_run_read_only_and_missing_sources(repo):
    file = repo.write("../j.jsonl", lines_of(tempyr_entry(), tempyr_entry()))
    assert [row["status"] for row in outcomes(repo, file, "--dry-run")] == ["dry-run", "skipped"]
    assert "read-only" in repo.refused("import", file, env={"AGENTGIT_READ_ONLY": "1"})
    for source in ("git-ai", "entire", "tempyr", "notes"):
        assert "git fetch origin" in repo.refused("import", source)
    assert b"the source is empty" in repo.run("git", "agent", "import", "-").stderr
    assert "use one of jsonl" in repo.refused("import", "gitai")
    assert "cannot read absent" in repo.refused("import", "jsonl", file, "absent")
    assert not repo.ids("--all")


def test_progress_is_shown_on_a_terminal(repo):
    file = repo.write("../j.jsonl", lines_of(*map(tempyr_entry, range(3))))
    screen, terminal = pty.openpty()
    argv = ["git", "agent", "import", file]
    subprocess.run(argv, cwd=repo.path, env=repo.env, stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux says that the other end is closed
        while chunk := os.read(screen, 10_000):
            shown += chunk
    os.close(screen)
    assert b"3/3" in shown
