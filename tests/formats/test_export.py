import json
import uuid

import pytest
from formats import foreign
from formats.foreign import PAY, lines_of, writers
from support import AGENT, OTHER_AGENT, token

from agentgit.model.ids import record_id


def tree(repo, stream):
    return repo.git("ls-tree", "-r", f"refs/agent/{stream}").splitlines()[1:]


def test_json_lines_import_again_with_the_same_ids(world, repo):
    repo.commit({"pay.py": PAY}, env=AGENT)
    repo.journal("Café", "--at", "pay.py:1-3", kind="decision")
    repo.agent("debrief", stdin="\ufeff# Done\r\n\u2028", env=AGENT)
    odd = '{"v": 2, "id": 1.50, "kind": "x", "summary": "/home/a", "time": "2026-01-01T00:00:00Z"}'
    repo.agent("import", "-", stdin=lines_of({"id": record_id(odd.encode()), "stored": odd}))
    file = repo.path.parent / "all.jsonl"
    assert repo.json("export", "-o", file)["count"] == len(repo.ids("--all")) == 5
    other = world.at("other")
    world.at(".").git("init", "-q", "other")
    other.agent("import", file)
    for stream in ("journals", "debriefs"):
        assert tree(other, stream) == tree(repo, stream)
    assert other.agent("export") == file.read_text().strip()
    assert [row["kind"] for row in repo.rows("export", "--kind", "decision")] == ["decision"]


def test_an_edited_line_is_refused_and_a_secret_is_masked(repo):
    repo.journal("The original")
    (line,) = repo.rows("export")
    edited = lines_of(line | {"summary": "Edited"})
    assert "does not match its id" in repo.refused("import", "-", stdin=edited)
    leak = json.dumps({k: v for k, v in line.items() if k != "id"} | {"summary": token()})
    row = repo.json("import", "-", stdin=lines_of({"id": record_id(leak.encode()), "stored": leak}))
    assert "has a new id" in row["reason"]
    assert token() not in foreign.stored_text(repo)


def test_an_agent_memory_folder_comes_out_as_it_went_in(world, repo):
    debriefs = [foreign.debrief("é\r\nno end", "s1"), foreign.debrief("---\n", "s2")]
    files = {f"debriefs/{one.path}": one.encode() for one in debriefs}
    loser = foreign.debrief("Lost its path\n", "s1")
    files[f"debriefs/.conflicts/{loser.path}/{record_id(loser.encode())}.md"] = loser.encode()
    for name, data in files.items():
        repo.write(f"../in/{name}", data)
    repo.agent("import", "../in")
    other = world.clone("other", init=False)
    other.agent("import", "-", stdin=repo.agent("export"))
    assert tree(other, "debriefs") == tree(repo, "debriefs")
    out = repo.path.parent / "out"
    assert repo.json("export", "agent-memory", "-o", out, "--dry-run")["count"] == 3
    assert not out.exists()
    for _ in range(2):
        repo.agent("export", "agent-memory", "-o", out)
        assert {
            str(f.relative_to(out)): f.read_bytes() for f in out.rglob("*.md") if f.is_file()
        } == files
    theirs = repo.write(f"../out/debriefs/{debriefs[1].path}", "Someone's own work")
    assert "holds something else" in repo.refused("export", "agent-memory", "-o", out, code=2)
    assert theirs.read_text() == "Someone's own work"


def test_forgotten_records_stay_behind_and_their_tombstones_go(repo):
    entry = repo.journal("A mistake")
    debrief = repo.json("debrief", stdin="Another mistake")["id"]
    repo.agent("forget", entry, debrief)
    exported = repo.agent("export")
    assert "mistake" not in exported and "tombstone" in exported
    assert repo.json("export", "agent-memory", "-o", "../out")["count"] == 0


def test_agent_trace_names_the_commit_and_lines_that_git_blame_leads_to(world, repo):
    name = "pay é.py"
    repo.git("switch", "-qc", "work")
    repo.commit({name: PAY.partition("\n\n")[0] + "\n"}, env=AGENT | {"AGENTGIT_MODEL": "claude-x"})
    repo.commit({name: PAY}, env=OTHER_AGENT)
    repo.git("switch", "-q", "main")
    repo.git("merge", "--squash", "work")
    squash = repo.commit()
    repo.git("mv", name, "moved.py")
    repo.commit({"moved.py": "import gateway\n" + PAY})
    traces = repo.rows("export", "agent-trace")
    conversations = [
        {"contributor": {"type": "ai", "model_id": "anthropic/claude-x"}},
        {"contributor": {"type": "ai"}},
    ]
    for trace, conversation, (first, last) in zip(
        traces, conversations, [(1, 3), (4, 6)], strict=True
    ):
        conversation["ranges"] = [{"start_line": first, "end_line": last}]
        assert trace["files"] == [{"path": name, "conversations": [conversation]}]
        assert trace["vcs"] == {"type": "git", "revision": squash}
        assert (trace["version"], str(uuid.UUID(trace["id"]))) == ("0.1.0", trace["id"])
    repo.git("push", "-q", "--no-verify", "origin", "main")
    other = world.clone("other")
    other.agent("import", "agent-trace", "-", stdin=lines_of(*traces))
    assert writers(other, "moved.py") == [None, *["s1"] * 3, *["s2"] * 3]


@pytest.mark.parametrize("env", [{}, {"AGENTGIT_READ_ONLY": "1"}])
def test_held_records_leave_in_no_file_unless_asked_for(repo, env):
    repo.commit({"pay.py": PAY}, env=AGENT)
    repo.journal("Embargoed", "--at", "pay.py:1-3", kind="decision")
    repo.journal("Public", "--at", "pay.py:1-3", env=OTHER_AGENT)
    repo.agent("hold", "--session", "s1")
    assert "more than you named" in repo.refused("release", "--all", "--branch")
    done = repo.run("git", "agent", "export", env=env)
    assert [json.loads(row)["summary"] for row in done.stdout.splitlines()] == ["Public"]
    assert b"left out 2 held record(s)" in done.stderr
    assert repo.agent("export", "agent-trace", env=env) == ""
    assert "Embargoed" not in repo.agent("digest", "HEAD", env=env)
    repo.agent("report", "-o", "../site", env=env)
    site = "".join(file.read_text() for file in (repo.path.parent / "site").iterdir())
    assert "Public" in site and "Embargoed" not in site
    assert "Embargoed" in repo.agent("export", "--held", env=env)


def test_refusals(repo):
    assert "-o DIR" in repo.refused("export", "agent-memory")
    assert "does not apply" in repo.refused("export", "agent-trace", "--kind", "plan")
    assert "existing folder" in repo.refused("export", "-o", "absent/file")


def test_a_private_file_stays_private_when_it_is_replaced(repo):
    (file := repo.write("../out.jsonl", "old")).chmod(0o600)
    repo.agent("export", "-o", file)
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("", 0o600)
