"""Stores of any size, with records of realistic shape anchored across a project's history."""

import os
import random
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from agentgit.anchors.create import Anchorer
from agentgit.anchors.line_hashes import split_lines
from agentgit.model.encoding import encode, journal_path
from agentgit.model.ids import record_id
from agentgit.model.record import Json, Record, make_record
from agentgit.model.redact import Redactor
from agentgit.store.manifest import MANIFEST, SEAL_AT, Manifest
from bench.lab import Lab

_KINDS = {"change": 25, "finding": 25, "plan": 12, "decision": 12, "outcome": 8, "dead_end": 6}
_KINDS |= {"assumption": 4, "question": 4, "risk": 4}
_ANCHORED = ("change", "finding", "decision", "dead_end", "assumption")
_SESSION_LENGTH = 20
_MOST_FILE_VERSIONS = 4000
_YEARS = 3 * 365 * 86400


def build(lab: Lab, size: int, recent: bool) -> Path:
    home = lab.kept / f"{lab.source.name if lab.source else 'generated'}-{size}{'-recent' * recent}"
    origin, work = home / "origin", home / "work"
    if not (home / "ready").exists():
        shutil.rmtree(home, ignore_errors=True)  # what an interrupted run left
        origin.mkdir(parents=True)
        lab.git(origin, "init", "-q", "--bare", "-b", "main")
        if lab.source:
            lab.git(origin, "fetch", "-q", "--no-tags", lab.source, "HEAD:refs/heads/main")
        else:
            lab.git(origin, "fast-import", "--quiet", stdin=_history(20 if lab.short else 1000))
        # In a process of its own: a child's peak memory starts from its parent's.
        filler = [sys.executable, "-m", "bench.stores", str(origin), str(size), str(int(recent))]
        subprocess.run(filler, env=os.environ | lab.env, check=True)
        lab.git(origin, "repack", "-adq")
        lab.git(home, "clone", "-q", origin.as_uri(), "work")
        (home / "ready").touch()
    # A kept store may have been set up, and indexed, by another installation.
    lab.git(work, "agent", "init", "--no-guard")
    lab.git(work, "agent", "search", "--json", "--mode", "lexical", "fix")  # waits for the index
    lab.settle(work)
    return work


def _history(commits: int) -> bytes:
    rng = random.Random(1)
    files: dict[str, list[str]] = {f"src/module_{n}.py": [] for n in range(40)}
    script = []
    for n in range(commits):
        path = rng.choices(list(files), [1 / (rank + 1) for rank in range(len(files))])[0]
        at = 5 * rng.randint(0, len(files[path]) // 5)
        steps = [f"    value_{k} = compute(argument, {rng.randrange(10**6)})\n" for k in range(3)]
        files[path][at : at + 5 * (n % 4 == 0)] = [f"def step_{n}(argument):\n", *steps, "\n"]
        text, message = "".join(files[path]), f"Compute step {n} of {path} with retries"
        script.append(f"commit refs/heads/main\ncommitter B <b@example.com> {10**9 + n} +0000\n")
        script.append(f"data {len(message)}\n{message}\n")
        script.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")
    return "".join(script).encode()


def _git(origin: str, *args: str) -> bytes:
    return subprocess.run(["git", "-C", origin, *args], capture_output=True, check=True).stdout


def _anchors(origin: str, rng: random.Random, wanted: int) -> list[tuple[str, str, Json]]:
    """Each anchor with its commit and that commit's parent. Files get them as they were edited."""
    log = _git(origin, "log", "--first-parent", "--no-merges", "--format=%x00%H %P", "--name-only")
    entries = (entry.split("\n") for entry in log.decode(errors="replace").split("\0")[1:])
    edits = [(ids.split(), path) for ids, *paths in entries for path in paths[:20] if path]
    chosen = rng.sample(edits, min(len(edits), _MOST_FILE_VERSIONS, wanted))
    found = []
    for (commit, *parents), path in chosen:
        lines = _lines(origin, commit, path)
        if not lines or not parents:
            continue
        patch = _git(origin, "diff", "-U0", parents[0], commit, "--", path).split(b"\n@@ ")[1:]
        anchorer = Anchorer(path, lines, Redactor())
        for hunk in rng.sample(patch, min(len(patch), 4)):
            start, _, count = hunk.split(b" ")[1].partition(b",")
            first = max(0, int(start) - 1)
            span = range(first, min(len(lines), first + min(int(count or 1), 40)))
            if span and (anchor := anchorer.span(span)):
                found.append((commit, parents[0], anchor))
    return found


def _recent_anchors(origin: str, rng: random.Random) -> list[tuple[str, str, Json]]:
    """Anchors spread over the files as they are today, for a team that has just begun."""
    head, found = _git(origin, "rev-parse", "HEAD").decode().strip(), []
    paths = _git(origin, "ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0")[:-1]
    for path in rng.sample(paths, min(len(paths), _MOST_FILE_VERSIONS)):
        if lines := _lines(origin, head, path):
            anchorer = Anchorer(path, lines, Redactor())
            starts = rng.choices(range(len(lines)), k=20)
            spans = (range(n, min(len(lines), n + rng.randint(2, 20))) for n in starts)
            found += [(head, head, anchor) for span in spans if (anchor := anchorer.span(span))]
    return found


def _lines(origin: str, commit: str, path: str) -> list[bytes] | None:
    shown = subprocess.run(["git", "-C", origin, "show", f"{commit}:{path}"], capture_output=True)
    return split_lines(shown.stdout) if len(shown.stdout) < 500_000 else None


def _records(origin: str, size: int, recent: bool) -> Iterator[Record]:
    rng = random.Random(size)
    words = _git(origin, "log", "-5000", "--format=%B").decode(errors="replace").split()
    anchors = _recent_anchors(origin, rng) if recent else _anchors(origin, rng, size)

    def prose(least: int, most: int) -> str:
        start = rng.randrange(max(1, len(words) - most))
        return " ".join(words[start : start + rng.randint(least, most)])[:2000]

    for n in range(size):
        if n % _SESSION_LENGTH == 0:
            agent, person = rng.choice(("claude", "codex", "gemini")), rng.randrange(50)
            session = {"agent": agent, "runtime": f"{agent}-cli", "run": rng.randbytes(6).hex()}
            session |= {"session": str(uuid.UUID(int=rng.getrandbits(128))), "branch": f"work-{n}"}
            session["author"] = f"dev{person} <dev{person}@example.com>"
        moment = time.gmtime(1_690_000_000 + n * _YEARS // size)
        (kind,) = rng.choices(list(_KINDS), list(_KINDS.values()))
        commit, parent, anchor = rng.choice(anchors)
        fields: Json = {"v": 1, "kind": kind, "summary": prose(5, 14)[:300], "head": parent}
        fields |= session | {"time": time.strftime("%Y-%m-%dT%H:%M:%S.000000Z", moment)}
        fields |= {"anchors": [anchor]} if kind in _ANCHORED else {}
        fields |= {"detail": prose(15, 60)} if kind != "change" and rng.random() < 0.6 else {}
        fields |= {
            "change": {"commit": commit, "provisional": True},
            "decision": {"chosen": prose(2, 6), "rationale": prose(8, 20), "reversible": True},
            "dead_end": {"approach": prose(4, 10), "failure_mode": prose(6, 16)},
            "assumption": {"polarity": "unknown"},
            "outcome": {"passed": True},
        }.get(kind, {})
        session["prev"] = record_id(encode(fields))
        yield make_record(session["prev"], fields)


def _fill(origin: str, size: int, recent: bool) -> None:
    """Publish the records as the publisher would have, sealing each full tree."""
    command = ["git", "-C", origin, "fast-import", "--quiet"]
    manifest, records = Manifest(), _records(origin, size, recent)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as importer:
        send = importer.stdin.write
        for first in range(0, size, SEAL_AT):
            manifest = manifest.replace(count=min(SEAL_AT, size - first))
            send(b"commit refs/agent/journals\nmark :1\ncommitter B <b@example.com> 1 +0000\n")
            send(b"data 8\nRecords\ndeleteall\n")
            files = {journal_path(r): encode(r.fields) for _, r in zip(range(SEAL_AT), records)}  # noqa: B905
            for path, data in (files | {MANIFEST: manifest.encode()}).items():
                send(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
            send(b"\nget-mark :1\n")
            importer.stdin.flush()
            manifest = manifest.replace(
                sealed=[*manifest.sealed, importer.stdout.readline().decode().strip()]
            )


if __name__ == "__main__":
    _fill(sys.argv[1], int(sys.argv[2]), sys.argv[3] == "1")
