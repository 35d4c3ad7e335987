"""Runs the config's checks on what is staged: set unstaged work aside, fix, check, put it back."""

from collections.abc import Mapping, Sequence

from agentgit.git import staging
from agentgit.git.raw_diff import ChangedFile
from agentgit.guard.check_commands import CommandRunner, Failure, with_files
from agentgit.guard.findings import ERROR, FIXED, WARN, Finding, Level, name_paths, suggest_git
from agentgit.guard.fixer_run import FixerRun
from agentgit.guard.settings import FILES, Check
from agentgit.guard.stash import Stash
from agentgit.model.ids import RepoPath
from agentgit.system.process_groups import DeferredSignals
from agentgit.workspace.workspace import Workspace

_MAX_PATHS_IN_ADVICE = 50


class ConfiguredChecks:
    """Runs each check in `plan` on its paths. `PreCommitRun` explains the two flags.

    It adds to `findings` as it goes, so that nothing is lost if it raises.
    """

    def __init__(
        self,
        workspace: Workspace,
        plan: Mapping[Check, list[str]],
        changes: Mapping[str, ChangedFile],
        findings: list[Finding],
        *,
        parallel: int,
        all_files: bool,
        may_write: bool,
    ) -> None:
        self._workspace = workspace
        self._repo = workspace.repo
        self._plan = plan
        self._changes = changes
        self._findings = findings
        self._all_files = all_files
        self._may_write = may_write
        self._signals = DeferredSignals()
        self._runner = CommandRunner(self._repo, parallel, self._signals)
        self._partly_staged: set[RepoPath] = set()
        self._has_run_a_fixer = False

    def run(self) -> None:
        with self._signals:  # a signal must stop the run only where everything can be put back
            self._run_isolated()

    def _run_isolated(self) -> None:
        untracked: list[str] = []
        if not self._all_files:
            matched = {path: self._changes[path] for paths in self._plan.values() for path in paths}
            self._partly_staged = staging.partly_staged(self._repo, list(matched.values()))
            if any(check.isolates_all for check in self._plan):
                unstaged = staging.unstaged_paths(self._repo)
                self._partly_staged.update(map(RepoPath, unstaged.modified))
                untracked = unstaged.untracked
        if not self._partly_staged and not untracked:
            self._fix_and_check()
            return
        if not self._may_write:
            self._workspace.require_writable()
        stash = Stash(self._workspace)
        try:
            stash.hide(sorted(self._partly_staged), untracked)
            self._fix_and_check()
        finally:
            self._findings += stash.restore()

    def _fix_and_check(self) -> None:
        batches = []
        for check, paths in self._plan.items():
            if check.fix and not self._fix(check):
                continue
            if check.check:
                batches += self._runner.batches(check, check.check, paths)
        self._report_failures(self._runner.run(batches), while_fixing=False)

    def _fix(self, check: Check) -> bool:
        """Run a check's fixer. Return whether its `check` command is still worth running."""
        if not self._may_write:
            self._findings.append(Finding(WARN, check.name, "its fixer does not run: read-only"))
            return True
        paths = self._plan[check]
        # With no `check`, a partly staged file is checked by seeing whether the fixer changes it.
        if check.check:
            paths = self._fully_staged(paths)
        if not paths and (check.check or FILES in check.fix):
            return True
        if self._has_run_a_fixer and not self._all_files:  # an editor has had time to save
            files = [self._changes[path] for path in self._fully_staged(paths)]
            if saved := sorted(staging.partly_staged(self._repo, files)):
                self._report_saved_meanwhile(check, saved)
                return False
        self._has_run_a_fixer = True
        fixer = FixerRun(self._workspace, self._runner, check, self._findings)
        fixer.run(paths, self._plan[check], self._partly_staged)
        if fixer.failures:
            self._report_failures(fixer.failures, while_fixing=True)
            return False
        if fixer.uncertain:
            self._report_saved_meanwhile(check, fixer.uncertain)
        if fixer.reverted and not check.check:
            message = f"would change {name_paths(fixer.reverted)}"
            self._findings.append(self._rejection(check, fixer.reverted, message))
        if fixer.fixed:
            self._stage_fixes(check, fixer.fixed)
        return not fixer.uncertain

    def _stage_fixes(self, check: Check, paths: list[str]) -> None:
        if self._all_files:  # nothing is being committed, so staging is left to the user
            message = f"changed {name_paths(paths)}"
            mend = [suggest_git("add", "--", *paths)]
            self._findings.append(Finding(_level(check), check.name, message, mend))
            return
        staging.stage_again(self._repo, [self._changes[path] for path in paths])
        self._findings.append(Finding(FIXED, check.name, f"{name_paths(paths)}, staged again"))

    def _fully_staged(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if path not in self._partly_staged]

    def _report_saved_meanwhile(self, check: Check, paths: Sequence[str]) -> None:
        message = f"{name_paths(paths)} changed while the fixers ran, and that change is not staged"
        mend = [suggest_git("add", "-p", "--", *paths)]
        note = "stage what you want of it"
        self._findings.append(Finding(_level(check), check.name, message, mend, note))

    def _report_failures(self, failures: list[Failure], while_fixing: bool) -> None:
        """Add one finding for each check, however many of its batches failed."""
        by_check: dict[Check, list[Failure]] = {}
        for failure in failures:
            by_check.setdefault(failure.check, []).append(failure)
        for check, own_failures in by_check.items():
            first = own_failures[0]
            if first.exited:
                paths = [path for failure in own_failures for path in failure.paths]
                message = f"{first.how} on {name_paths(paths)}" if paths else first.how
                finding = self._rejection(check, paths, message, while_fixing)
            else:
                skip_it = ("env", f"AGENTGIT_SKIP={check.name}", *suggest_git("commit"))
                note = "mend that, or commit without it"
                finding = Finding(_level(check), check.name, first.how, [skip_it], note)
            output = "\n".join(failure.output for failure in own_failures).strip("\n")
            self._findings.append(finding._replace(output=output))

    def _rejection(
        self, check: Check, paths: list[str], message: str, while_fixing: bool = False
    ) -> Finding:
        """Return the finding for files that a check rejects, with the commands that mend them."""
        partly_staged = [path for path in paths if path in self._partly_staged]
        if partly_staged and check.fix and not while_fixing:
            note = "a partly staged file is not fixed; fix it and stage it again"
            command = check.fix
            paths = partly_staged  # the others were fixed already
        else:
            note = "mend what it reports"
            if partly_staged:
                note = f"the staged version was judged, not your unstaged changes; {note}"
            command = check.fix if while_fixing else check.check
        return Finding(_level(check), check.name, message, self._advice(command, paths), note)

    def _advice(self, command: Sequence[str], paths: list[str]) -> list[Sequence[str]]:
        """Return the commands that run `command` on `paths` again, and stage the result."""
        if len(paths) > _MAX_PATHS_IN_ADVICE:
            if self._all_files:
                return [suggest_git("agent", "hooks", "run", "--all-files")]
            return [suggest_git("agent", "hooks", "run")]
        advice: list[Sequence[str]] = [with_files(command, paths)]
        if fully_staged := self._fully_staged(paths):
            advice.append(suggest_git("add", "--", *fully_staged))
        if partly_staged := [path for path in paths if path in self._partly_staged]:
            advice.append(suggest_git("add", "-p", "--", *partly_staged))
        return advice


def _level(check: Check) -> Level:
    return WARN if check.only_warns else ERROR
