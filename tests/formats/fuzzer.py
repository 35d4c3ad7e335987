"""Feeds damaged input to the importers under a memory cap. Run in a throwaway repository:

    python fuzzer.py SEED ROUNDS

Any exception but a refusal ends it with a traceback.
"""

import io
import json
import os
import random
import resource
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta

import foreign

from agentgit.model.debrief import debrief_record
from agentgit.report.digest_markdown import digest_markdown
from agentgit.report.site import write_site
from agentgit.service.caller import Caller
from agentgit.service.digest import digest
from agentgit.service.importing import import_records
from agentgit.service.report import make_report

ODD_VALUES = (
    *(None, True, False, 0, -1, 2, 1.5, 10**30, float("nan"), [], {}, [[]], [None], [{}], {"": []}),
    *("", " ", "\0", "\ud800", "\n", "é", "../x", "/", "HEAD", "-x", "x" * 600, "pay.py", "<b>"),
    *("0001-01-01T00:00:00+23:00", "9999-12-31T23:59:59-23:00", "debrief", "change", "f" * 40),
)
SCRAPS = (b"\n", b"\r", b"\0", b"\xff", b'"', b"{", b"[", b"-", b",", b"9" * 30, b"\n---\n", b"  ")


def mutated_json(rng, value):
    """JSON with one part replaced or dropped."""
    if not value or not isinstance(value, dict | list) or rng.random() < 0.08:
        return rng.choice(ODD_VALUES)
    copy = value.copy()
    key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    if rng.random() < 0.15:
        del copy[key]
    else:
        copy[key] = mutated_json(rng, copy[key])
    return copy


def mutated_bytes(rng, data):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        data = data[:at] + rng.choice((*SCRAPS, b"")) + data[at + rng.choice((0, 1, 9, 9999)) :]
    return data


def damaged(rng, value):
    if rng.random() < 0.2:
        return mutated_bytes(rng, json.dumps(value).encode())
    return json.dumps(
        mutated_json(rng, mutated_json(rng, value) if rng.random() < 0.3 else value)
    ).encode()


def put_ref(ref, files):
    script = io.BytesIO()
    script.write(b"commit %s\ncommitter T <t@example.com> 1 +0000\ndata 0\n" % ref.encode())
    for path, data in files.items():
        script.write(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
    subprocess.run(
        ["git", "fast-import", "--quiet", "--force"], input=script.getvalue(), check=True
    )
    return [ref]


def put_files(name, contents):
    os.makedirs(folder := f"../fuzz-{name}", exist_ok=True)
    for number, data in enumerate(contents):
        with open(f"{folder}/{number}.md", "wb") as file:
            file.write(data)
    return [f"{folder}/{number}.md" for number in range(len(contents))]


def sources(rng, rounds, commits):
    each, head = range(rounds), commits[0]
    entry = {"kind": "decision", "summary": "s", "time": "2026-03-01T09:00:00Z", "commit": head}
    entry |= {"chosen": "c", "severity": "low", "tags": ["t"], "links": {"depends_on": ["a"]}}
    entry["anchors"] = [{"scheme": 1, "path": "pay.py", "lines": "0a1b2c3d", "start": 1}]
    debrief = foreign.debrief().encode()
    shapes = [entry, debrief_record(debrief).fields, {"stored": debrief.decode()}]
    yield "jsonl", put_files("jsonl", [damaged(rng, rng.choice(shapes)) for _ in each])
    more = {"files": ["pay.py"], "tags": ["t"], "final": True, "head": head, "detail": "d"}
    yield "tempyr", put_files("t", [damaged(rng, foreign.tempyr_entry(n, **more)) for n in each])
    traces = [damaged(rng, foreign.trace(commits[-1], (1, 3), number=n)) for n in each]
    yield "agent-trace", put_files("traces", traces)
    debrief = foreign.debrief(session="another").encode()
    yield (
        "agent-memory",
        put_files("memory", [debrief, *(mutated_bytes(rng, debrief) for _ in each)]),
    )
    attested = b"pay.py\n  s_11111111111111::t_1 1-2,5\n  abcd1234abcd1234 3\n---\n"
    metadata = json.loads(foreign.git_ai_note("").removeprefix("---"))
    notes = {
        commit: mutated_bytes(rng, attested) + json.dumps(metadata).encode()
        if n % 2
        else attested + damaged(rng, metadata)
        for n, commit in enumerate(commits)
    }
    yield "git-ai", put_ref("refs/notes/ai", notes)
    yield (
        "notes",
        put_ref("refs/notes/x", {c: mutated_bytes(rng, b"A note\n\nMore") for c in commits}),
    )
    folder = f"{foreign.CHECKPOINT[:2]}/{foreign.CHECKPOINT[2:]}"
    checkpoints = {
        f"{folder}/{n}/metadata.json": damaged(rng, foreign.entire_metadata(session_id=f"e{n}"))
        for n in range(rounds // 4)
    }
    yield "entire", put_ref(f"refs/heads/{foreign.BRANCH}", checkpoints)
    sessions = [damaged(rng, transcript_line(f"t{n}")) for n in range(rounds // 4)]
    yield "transcripts", put_files("transcripts", sessions)


def transcript_line(session):
    """An edit that wrote pay.py, a day before it was committed."""
    result = {"type": "create", "filePath": os.path.abspath("pay.py"), "content": foreign.PAY}
    return {
        "type": "user",
        "sessionId": session,
        "cwd": os.getcwd(),
        "timestamp": (datetime.now(UTC) - timedelta(days=1)).isoformat(),
        "message": {"content": [{"type": "tool_result", "tool_use_id": "e"}]},
        "toolUseResult": result | {"structuredPatch": []},
    }


def main(seed, rounds):
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    caller = Caller()
    commits = subprocess.check_output(["git", "rev-list", "HEAD"], text=True).split()[:-1]
    tally = Counter()
    for source, places in sources(random.Random(seed), rounds, commits):
        for outcome in import_records(caller, source, places).outcomes:
            assert outcome.ids or outcome.reason
            tally[f"{source} {'imported' if outcome.ids else 'skipped'}"] += 1
    digest_markdown(digest(caller, commits[0]), 5000).encode()
    write_site(make_report(caller), "../fuzz-site", dry_run=False)
    print(json.dumps(tally))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
