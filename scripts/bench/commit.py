"""A whole `git commit` with the same one check, under agentgit and four other runners; a rebase."""

import json
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from pathlib import Path

from bench.lab import AGENT, Job, Lab, print_target

CHECK = "true"  # it takes no time, so what is left is the runner's own
_HOOK = {"id": "one", "name": "one", "entry": CHECK, "language": "system", "files": r"\.txt$"}
_PRE_COMMIT = (".pre-commit-config.yaml", {"repos": [{"repo": "local", "hooks": [_HOOK]}]})
_LEFTHOOK = {"commands": {"one": {"glob": "*.txt", "run": f"{CHECK} {{staged_files}}"}}}
_OURS = {"name": "one", "files": ["*.txt"], "check": f"{CHECK} {{files}}"}
CONFIGS = {
    "agentgit": (".agentgit.yaml", {"hooks": {"pre-commit": [_OURS]}}),
    "pre-commit": _PRE_COMMIT,
    "prek": _PRE_COMMIT,
    "lefthook": ("lefthook.yml", {"pre-commit": _LEFTHOOK}),
    "lint-staged": (".lintstagedrc.json", {"*.txt": CHECK}),
}
_ON_ANY_FILE = {"hooks": {"pre-commit": [_OURS | {"files": []}]}}
_CHANGED = "d0/f0.txt"
_MANY_FILES = 50_000
_BARE = "no hooks"
_PERSONS = "agentgit, a person's"
_AGENTS = "agentgit, an agent's"
PEERS = [tool for tool in CONFIGS if tool != "agentgit"]


def run(lab: Lab) -> None:
    peers = [tool for tool in PEERS if shutil.which(tool)]
    if missing := [tool for tool in PEERS if tool not in peers]:
        print(f"Not timed, since `make tools` has not installed them: {', '.join(missing)}")
    for size in (100,) if lab.short else (100, _MANY_FILES):
        added = _on_a_file_without_records(lab, size, peers)
    for records in lab.sizes:
        _on_files_with_decisions(lab, records, added.get("prek"), size)
    _rebase(lab, 5 if lab.short else 200)


def _on_a_file_without_records(lab: Lab, size: int, peers: list[str]) -> dict[str, float]:
    print(f"\n{size:,} tracked files; the one that changes has no records", flush=True)
    seed = _seed(lab, size)
    jobs = {_BARE: _job(lab, _clone(lab, seed, "bare"))}
    jobs |= {tool: _job(lab, _configured(lab, seed, tool, tool)) for tool in peers}
    jobs[_PERSONS] = _job(lab, _configured(lab, seed, "person", "agentgit"))
    jobs[_AGENTS] = _job(lab, _configured(lab, seed, "agent", "agentgit"), AGENT)
    for records in lab.sizes if size < _MANY_FILES else ():
        work = _configured(lab, seed, f"agent-{records}", "agentgit")
        _lend_store(lab, lab.store(records), work)
        jobs[f"{_AGENTS}, {records:,} records"] = _job(lab, work, AGENT)
    added = _compare(lab, jobs, rounds=5 if size == _MANY_FILES else 11)
    print_target("a person's plus a quarter", added[_AGENTS], 1.25 * added[_PERSONS])
    if size == _MANY_FILES and "prek" in added:
        print_target("half of prek's", added[_AGENTS], added["prek"] / 2)
    shutil.rmtree(seed.parent)
    return added


def _on_files_with_decisions(lab: Lab, records: int, preks: float | None, size: int) -> None:
    """A usual file, and the worst case for the check on reasons: the one with most of them."""
    store, seed = lab.store(records), lab.scratch / "commit-project" / "seed"
    edits = Counter(lab.git(store, "log", "--format=", "--name-only").split("\n"))
    by_edits = sorted(lab.git(store, "ls-files").split("\n"), key=edits.__getitem__, reverse=True)
    usual = next(
        path for path in by_edits[len(by_edits) // 10 :] if _has_decision(lab, store, path)
    )
    print(f"\nFiles with decisions, among {records:,} records", flush=True)
    lab.git(lab.scratch, "clone", "-q", "--bare", "--shared", store, seed)
    jobs = {_BARE: _job(lab, _clone(lab, seed, "bare"), path=usual)}
    for name, path in {"usual": usual, "busiest": by_edits[0]}.items():
        print(f"The {name} file is {path}, edited {edits[path]} times")
        work = _clone(lab, seed, name, "agentgit", {".agentgit.yaml": _ON_ANY_FILE})
        _lend_store(lab, store, work)
        jobs[f"{_AGENTS}, the {name} file"] = _job(lab, work, AGENT, path)
    for name, added in _compare(lab, jobs, rounds=5).items():
        if preks:
            file = name.removeprefix(f"{_AGENTS}, ")
            print_target(f"{file}, against prek's on {size:,} files", added, preks)
    shutil.rmtree(seed.parent)


def _has_decision(lab: Lab, store: Path, path: str) -> bool:
    return bool(lab.git(store, "agent", "log", "--json", "--kind", "decision", "--", path))


def _rebase(lab: Lab, count: int) -> None:
    print(f"\nAn agent's rebase of {count} commits", flush=True)
    seed = _seed(lab, 100)
    stream = []
    for n in range(count + 1):
        branch = "topic" if n else "moved"
        stream.append(f"commit refs/heads/{branch}\ncommitter B <bench@example.com> 2 +0000")
        stream.append("data 4\nStep" + "\nfrom refs/heads/main" * (n < 2))
        stream.append(f"M 100644 inline new/{n}.txt\ndata 4\nnew\n")
    lab.git(seed, "fast-import", "--quiet", stdin="\n".join(stream).encode())

    def job(work: Path) -> Job:
        def go_back() -> None:
            lab.git(work, "checkout", "-qB", "topic", "origin/topic")

        return Job(["git", "rebase", "-q", "origin/moved"], work, AGENT, prepare=go_back)

    floor = _clone(lab, seed, "floor")
    for hook in ("prepare-commit-msg", "post-commit", "post-index-change"):
        (floor / ".git/hooks" / hook).write_text("#!/bin/sh\n")
        (floor / ".git/hooks" / hook).chmod(0o755)
    jobs = {_BARE: job(_clone(lab, seed, "bare")), "the same three hooks, empty": job(floor)}
    jobs[_AGENTS] = job(_clone(lab, seed, "agent", "agentgit"))
    figures = lab.compare(jobs, rounds=5)
    print_target("2.5 times no hooks", figures[_AGENTS].ms, 2.5 * figures[_BARE].ms)
    shutil.rmtree(seed.parent)


def _compare(lab: Lab, jobs: dict[str, Job], rounds: int) -> dict[str, float]:
    """Returns the milliseconds that each adds. The agents' jobs must come last.

    Their records are written in the background, off the clock, before the next round starts.
    """
    stage = jobs[_BARE].prepare

    def start_round() -> None:
        for job in jobs.values():
            lab.settle(job.cwd)
        if stage:
            stage()

    figures = lab.compare(jobs | {_BARE: replace(jobs[_BARE], prepare=start_round)}, rounds)
    start_round()
    bare = figures.pop(_BARE).ms
    added = {name: figure.ms - bare for name, figure in figures.items()}
    for name, ms in added.items():
        print(f"{name + ' adds':52} {ms:9.1f} ms")
    return added


def _seed(lab: Lab, size: int) -> Path:
    seed = lab.scratch / f"commit-{size}" / "seed"
    lab.git(lab.scratch, "init", "-q", "--bare", "-b", "main", seed)
    stream = ["commit refs/heads/main\ncommitter B <bench@example.com> 1 +0000\ndata 5\nStart"]
    for n in range(size):
        content = f"file {n}\n"
        stream.append(f"M 100644 inline d{n // 100}/f{n}.txt\ndata {len(content)}\n{content}")
    lab.git(seed, "fast-import", "--quiet", stdin="\n".join(stream).encode())
    return seed


def _configured(lab: Lab, seed: Path, name: str, tool: str) -> Path:
    file, config = CONFIGS[tool]
    return _clone(lab, seed, name, tool, {file: config})


def _clone(
    lab: Lab, seed: Path, name: str, tool: str = "", configs: dict[str, object] | None = None
) -> Path:
    work = seed.parent / name
    lab.git(lab.scratch, "clone", "-q", "-c", "gc.auto=0", seed, work)
    for file, config in (configs or {}).items():
        (work / file).write_text(json.dumps(config))
        lab.git(work, "add", file)
        lab.git(work, "commit", "-qm", "Configure")
    if tool == "lint-staged":  # it has no installer
        (hook := work / ".git/hooks/pre-commit").write_text("#!/bin/sh\nexec lint-staged\n")
        hook.chmod(0o755)
    elif tool:
        install = ["git", "agent", "init"] if tool == "agentgit" else [tool, "install"]
        subprocess.run(install, cwd=work, env=lab.env, capture_output=True, check=True)
    return work


def _lend_store(lab: Lab, store: Path, work: Path) -> None:
    """Give `work` the records and the index of `store`, which its commits then leave alone."""
    with (work / ".git/objects/info/alternates").open("a") as alternates:
        alternates.write(f"{store.resolve() / '.git/objects'}\n")
    shape = "--format=update %(refname) %(objectname)"
    refs = lab.git(store, "for-each-ref", shape, "refs/agent*/**")
    lab.git(work, "update-ref", "--stdin", stdin=f"{refs}\n".encode())
    shutil.copy(store / ".git/agentgit/index.sqlite", work / ".git/agentgit")


def _job(lab: Lab, work: Path, env: dict[str, str] | None = None, path: str = _CHANGED) -> Job:
    def stage() -> None:
        with (work / path).open("a") as file:
            file.write("one more line of ordinary text\n")
        lab.git(work, "add", path)

    return Job(["git", "commit", "-qm", "Add a line"], work, env or {}, prepare=stage)
