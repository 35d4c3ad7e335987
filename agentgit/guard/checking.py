"""The configured checks, run on what is staged: set aside, fix, check, put back."""

from __future__ import annotations

from agentgit.git import staging
from agentgit.guard.findings import ERROR, FIXED, WARN, Finding, listed
from agentgit.guard.jobs import Interruptions, Pool, with_files
from agentgit.guard.settings import FILES
from agentgit.guard.stash import Stash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from agentgit.git.raw_diff import Changed
    from agentgit.guard.jobs import Job
    from agentgit.guard.settings import Check
    from agentgit.workspace.workspace import Workspace

_MOST_IN_A_COMMAND = 50


class Checking:
    """`work` gives each check its paths. For the two flags, see `Run`.

    What it finds joins `findings`, even if it then raises.
    """

    def __init__(
        self,
        workspace: Workspace,
        work: Mapping[Check, list[str]],
        changes: Mapping[str, Changed],
        findings: list[Finding],
        *,
        parallel: int,
        all_files: bool,
        may_write: bool,
    ) -> None:
        self._workspace, self._repo = workspace, workspace.repo
        self._work, self._changes, self._findings = work, changes, findings
        self._all_files, self._may_write = all_files, may_write
        self._interruptions = Interruptions()
        self._pool = Pool(self._repo, parallel, self._interruptions)
        self._partial: set[str] = set()
        self._fixed_before = False

    def run(self) -> None:
        with self._interruptions:
            self._run_isolated()

    def _run_isolated(self) -> None:
        work = self._work
        extra: list[str] = []
        if not self._all_files:
            matched = {path: self._changes[path] for paths in work.values() for path in paths}
            self._partial = staging.partly_staged(self._repo, list(matched.values()))
            if any(check.isolates_all for check in work):
                differing, extra = staging.unstaged_paths(self._repo)
                self._partial.update(differing)
        if not self._partial and not extra:
            self._fix_and_check()
            return
        if not self._may_write:
            self._workspace.require_writable()
        stash = Stash(self._workspace)
        try:
            stash.hide(sorted(self._partial), extra)
            self._fix_and_check()
        finally:
            self._findings += stash.restore()

    def _fix_and_check(self) -> None:
        unfixed = [check for check in self._work if check.fix and not self._fix(check)]
        jobs = [
            job
            for check, paths in self._work.items()
            if check.check and check not in unfixed
            for job in self._pool.batches(check, check.check, paths)
        ]
        self._report(self._pool.run(jobs))

    def _fix(self, check: Check) -> bool:
        """Returns whether its `check` command is still worth running."""
        from agentgit.guard.fixing import Fix

        if not self._may_write:
            self._findings.append(Finding(WARN, check.name, "its fixer does not run: read-only"))
            return True
        # With no `check`, a partly staged file is checked by seeing whether the fixer changes it.
        paths = [path for path in self._work[check] if path not in self._partial or not check.check]
        if not paths and (check.check or FILES in check.fix):
            return True
        if self._fixed_before and not self._all_files:  # time enough for an editor to save
            whole = [self._changes[path] for path in paths if path not in self._partial]
            if saved := sorted(staging.partly_staged(self._repo, whole)):
                self._fail_for_saves(check, saved)
                return False
        self._fixed_before = True
        fix = Fix(self._workspace, self._pool, check, self._findings)
        fix.run(paths, self._work[check], self._partial)
        self._report(fix.failed, fixing=True)
        if fix.doubted and not fix.failed:
            self._fail_for_saves(check, fix.doubted)
        if fix.undone and not check.check and not fix.failed:
            self._fail_on(check, fix.undone, "would change")
        if fix.fixed and self._all_files:
            self._fail(check, f"changed {listed(fix.fixed)}", [_git_add(fix.fixed)])
        elif fix.fixed:
            staging.stage_again(self._repo, [self._changes[path] for path in fix.fixed])
            self._findings.append(Finding(FIXED, check.name, f"{listed(fix.fixed)}, staged again"))
        return not fix.failed and not fix.doubted

    def _fail_for_saves(self, check: Check, paths: list[str]) -> None:
        said = f"{listed(paths)} changed while the fixers ran, and that change is not staged"
        self._fail(check, said, [_git_add(paths, "-p")], "stage what you want of it")

    def _report(self, failed: list[Job], fixing: bool = False) -> None:
        for check in dict.fromkeys(job.check for job in failed):
            jobs = [job for job in failed if job.check is check]
            if not jobs[0].ran_to_its_end:
                skipping = ["env", f"AGENTGIT_SKIP={check.name}", "git", "commit"]
                note = "mend that, or commit without it"
                self._fail(check, str(jobs[0].failure), [skipping], note)
            else:
                paths = [path for job in jobs for path in job.paths]
                self._fail_on(check, paths, f"{jobs[0].failure}{' on' * bool(paths)}", fixing)
            self._findings[-1].output = "\n".join(job.output for job in jobs).strip("\n")

    def _fail_on(self, check: Check, paths: list[str], how: str, fixing: bool = False) -> None:
        partial = [path for path in paths if path in self._partial]
        whole = [path for path in paths if path not in self._partial]
        if partial and check.fix and not fixing:  # the others were fixed already
            note = "a partly staged file is not fixed; fix it and stage it again"
            named, command, whole = partial, check.fix, []
        else:
            note = "the staged version was judged, not your unstaged changes; " * bool(partial)
            note += "mend what it reports"
            named, command = paths, check.fix if fixing else check.check
        mend = [with_files(command, named)]
        mend += [_git_add(whole)] if whole else []
        mend += [_git_add(partial, "-p")] if partial else []
        if len(named) > _MOST_IN_A_COMMAND:
            mend = [["git", "agent", "hooks", "run", *["--all-files"] * self._all_files]]
        self._fail(check, f"{how} {listed(paths)}".strip(), mend, note)

    def _fail(
        self, check: Check, message: str, mend: Sequence[Sequence[str]], note: str = ""
    ) -> None:
        level = WARN if check.only_warns else ERROR
        self._findings.append(Finding(level, check.name, message, mend, note=note))


def _git_add(paths: Sequence[str], *flags: str) -> list[str]:
    return ["git", "add", *flags, "--", *paths]
