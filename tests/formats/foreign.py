"""Other tools' data, written as their specifications describe it."""

import json

from agentgit.model.debrief import Debrief

PROMPT = "a prompt that must never be copied"
PAY = (
    "def charge(order, gateway):\n"
    "    receipt = gateway.post('/charges', order.total)\n"
    "    order.mark_as_paid(receipt.identifier)\n"
    "\n"
    "def refund(order, gateway):\n"
    "    return gateway.post('/refunds', order.total_paid)\n"
)
CHECKPOINT = "a1b2c3d4e5f6"
BRANCH = "entire/checkpoints/v1"


def lines_of(*values):
    return "".join(json.dumps(value) + "\n" for value in values)


def debrief(body="# Done\n\nIt works.\n", session="s1"):
    times = ("2026-03-01T09:00:00Z", "2026-03-01T10:30:00Z")
    return Debrief("shop", "claude", "claude-code", session, *times, body.encode())


def tempyr_entry(number=1, **fields):
    return {
        "v": 1,
        "id": f"j-{number:032x}",
        "ts": f"2026-04-27T12:00:{number % 60:02}.123456789Z",
        "agent": "claude",
        "kind": "finding",
        "summary": f"Finding number {number} of the session",
        "session_id": "20260427-abcd1234-120000",
        "worktree_hash": "abcd1234",
    } | fields


def git_ai_note(attestations):
    def about(tool, session):
        return {"agent_id": {"tool": tool, "id": session, "model": f"{tool}-1"}}

    metadata = {
        "schema_version": "authorship/3.0.0",
        "prompts": {"abcd1234abcd1234": about("cursor", "old") | {"messages": [{"text": PROMPT}]}},
        "sessions": {"s_11111111111111": about("claude", "new")},
        "humans": {"h_22222222222222": {"author": "Test Author <author@example.com>"}},
    }
    return f"{attestations}---\n{json.dumps(metadata, indent=2)}\n"


def trace(commit, *ranges, path="pay.py", number=1, **fields):
    conversation = {
        "url": "file:///home/someone/transcript.jsonl",
        "contributor": {"type": "ai", "model_id": "openai/gpt-5"},
        "ranges": [{"start_line": a, "end_line": b, **dict(more)} for a, b, *more in ranges],
    }
    return {
        "version": "0.1.0",
        "id": f"00000000-0000-4000-8000-{number:012}",
        "timestamp": "2026-01-23T14:30:00Z",
        "vcs": {"type": "git", "revision": commit},
        "tool": {"name": "cursor"},
        "files": [{"path": path, "conversations": [conversation]}],
    } | fields


def entire_metadata(**fields):
    code = [{"path": "pay.py", "line": 2, "end_line": 3, "finding": "charge() marks it paid"}]
    return {
        "checkpoint_id": CHECKPOINT,
        "session_id": "e1",
        "created_at": "2026-02-10T01:39:00.469607+01:00",
        "agent": "Claude Code",
        "files_touched": ["pay.py"],
        "initial_attribution": {"agent_lines": 6, "human_added": 0, "human_modified": 0},
        "summary": {
            "intent": "Take payments",
            "outcome": "Payments are taken",
            "learnings": {"repo": ["Money is in cents"], "code": code, "workflow": None},
            "friction": [],
            "open_items": ["Refunds are not retried"],
        },
    } | fields


def put_ref(repo, ref, files):
    """A parentless commit of `files`, as the other tools write them."""
    script = f"reset {ref}\ncommit {ref}\ncommitter T <t@example.com> 1000000000 +0000\ndata 0\n"
    for path, content in files.items():
        script += f"M 100644 inline {path}\ndata {len(content.encode())}\n{content}\n"
    repo.git("fast-import", "--quiet", "--force", stdin=script)


def put_checkpoint(repo, *sessions):
    folder = f"{CHECKPOINT[:2]}/{CHECKPOINT[2:]}"
    files = {f"{folder}/metadata.json": json.dumps({"sessions": []})}
    for number, metadata in enumerate(sessions):
        files[f"{folder}/{number}/metadata.json"] = json.dumps(metadata)
        for name in ("full.jsonl", "prompt.txt", "context.md"):
            files[f"{folder}/{number}/{name}"] = PROMPT
    put_ref(repo, f"refs/heads/{BRANCH}", files)


def put_note(repo, text, ref="commits", commit="HEAD"):
    repo.git("notes", f"--ref={ref}", "add", "-f", "-F", "-", commit, stdin=text)


def put_records(repo, *records, **shared):
    """Store entries as a stranger's clone might have written them; returns their ids."""
    common = {"kind": "finding", "time": "2026-03-01T09:00:00Z", "agent": "bot"} | shared
    rows = repo.rows("import", "jsonl", "-", stdin=lines_of(*(common | r for r in records)))
    return [row["ids"][0] for row in rows]


def stored_text(repo):
    """Everything in the refs that hold records."""
    names = repo.git("rev-list", "--objects", "--no-object-names", "--glob=refs/agent/*")
    return repo.git("cat-file", "--batch", stdin=names + "\n")


def writers(repo, path="pay.py"):
    return [line["session"] for line in repo.json("blame", path)["lines"]]
