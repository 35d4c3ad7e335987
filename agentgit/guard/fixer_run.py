"""Runs a check's fixer, and tells its changes from a person's.

An editor may save a file while the fixer runs, and that save was never staged. So a change counts
as the fixer's only if a second run, from the same content, makes the same change.
"""

from collections.abc import Collection, Sequence

from agentgit.guard.check_commands import CommandRunner, Failure
from agentgit.guard.findings import Finding
from agentgit.guard.settings import Check
from agentgit.guard.stash import Stash, StashEntry
from agentgit.workspace.workspace import Workspace


class FixerRun:
    """One run of a fixer. Findings about work that it set aside are added to `findings`."""

    def __init__(
        self, workspace: Workspace, runner: CommandRunner, check: Check, findings: list[Finding]
    ) -> None:
        self._workspace = workspace
        self._runner = runner
        self._check = check
        self._findings = findings
        self.failures: list[Failure] = []
        self.fixed: list[str] = []  # changed by the fixer, and left so
        self.reverted: list[str] = []  # changed by the fixer, and put back
        self.uncertain: list[str] = []  # changed, perhaps by someone else

    def run(
        self, paths: Sequence[str], watched: Collection[str], partly_staged: Collection[str]
    ) -> None:
        """Fix `paths`, and look for changes in `watched`. A partly staged file keeps no fix."""
        backup = Stash(self._workspace)
        try:
            backup.back_up(watched)
            self.failures = self._run_fixer(paths)
            changed = backup.changed_entries()
            if changed and all(failure.exited for failure in self.failures):
                self.uncertain = self._not_repeated(changed, paths)
            else:
                self.uncertain = [entry.path for entry in changed]
            uncertain = set(self.uncertain)
            for entry in changed:
                if entry.path in uncertain:
                    if entry.path in partly_staged:  # the stash that hid it will merge the change
                        entry.delete_saved()
                elif self.failures or entry.path in partly_staged:
                    entry.revert()
                    self.reverted.append(entry.path)
                else:
                    entry.delete_saved()
                    self.fixed.append(entry.path)
        finally:
            self._findings += backup.restore()

    def _run_fixer(self, paths: Sequence[str]) -> list[Failure]:
        return self._runner.run(self._runner.batches(self._check, self._check.fix, paths))

    def _not_repeated(self, changed: Sequence[StashEntry], paths: Sequence[str]) -> list[str]:
        """Fix the originals again, and return the paths that come out differently."""
        originals = {entry.path: entry.saved for entry in changed}
        first_results = Stash(self._workspace)
        try:
            first_results.substitute(originals)
            # Some fixers reach past the files that they are given, as rustfmt follows `mod`.
            changed_only_its_own = originals.keys() <= set(paths)
            self._run_fixer(list(originals) if changed_only_its_own else paths)
            differing = {entry.path for entry in first_results.changed_entries()}
            return [path for path in originals if path in differing]
        finally:
            self._findings += first_results.restore()
