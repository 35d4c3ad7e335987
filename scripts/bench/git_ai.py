"""Importing the notes of git-ai's own repository, beside `git log -p` over their commits."""

from bench.lab import Job, Lab, print_target


def run(lab: Lab) -> None:
    work = lab.clone_with_every_ref("https://github.com/git-ai-project/git-ai")
    if not work:
        return
    annotated = [row.split()[1] for row in lab.git(work, "notes", "--ref=ai").splitlines()]
    names = "\n".join(annotated).encode()
    kinds = lab.git(work, "cat-file", "--batch-check=%(objecttype)", stdin=names).splitlines()
    commits = [name for name, kind in zip(annotated, kinds, strict=True) if kind == "commit"]
    print(f"{len(annotated):,} notes, {len(commits):,} of them on commits that are here")
    log = ["git", "log", "-p", "--no-walk", "--stdin"]
    log_ms, _ = lab.time(Job(log, work, stdin="\n".join(commits).encode()))
    ms, peak_mb = lab.time(Job(["git", "agent", "import", "git-ai"], work))
    print(f"git log -p: {log_ms / 1000:.1f} s; import: {ms / 1000:.1f} s, {ms / log_ms:.1f}x")
    print_target("3 times git log -p", ms, 3 * log_ms)
    print_target("memory", peak_mb, 500, "MB")
