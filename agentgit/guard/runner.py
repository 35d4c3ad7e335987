"""The pre-commit run: what is staged, and which checks it calls for."""

from __future__ import annotations

import os

from agentgit.errors import AgentGitError
from agentgit.git import staging
from agentgit.git.commit_state import is_merging
from agentgit.guard.findings import ERROR, Finding, blocks, is_skipped
from agentgit.guard.reasons import Reasons
from agentgit.guard.recovery import recover, run_lock
from agentgit.guard.safe_file_moves import is_file
from agentgit.guard.settings import FILES, REASONS, Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.git.raw_diff import Changed
    from agentgit.guard.globs import Globs
    from agentgit.guard.settings import Check
    from agentgit.workspace.workspace import Workspace


class Run:
    """Judges what is staged. With `all_files`, every tracked file as it is, and stages nothing.

    With `may_write` off it runs no fixer, and refuses if it would have to set work aside.
    """

    def __init__(
        self, workspace: Workspace, all_files: bool = False, may_write: bool = True
    ) -> None:
        self._workspace, self._repo = workspace, workspace.repo
        self._all_files, self._may_write = all_files, may_write
        self._root = self._repo.worktree()
        self.findings: list[Finding] = []

    def judge(self) -> list[Finding]:
        if is_skipped(self._workspace, "pre-commit", self.findings):
            return self.findings
        try:
            if self._may_write:
                with run_lock(self._workspace):
                    self._judge()
            else:
                self._judge()
        except AgentGitError as error:
            self.findings.append(Finding(ERROR, "pre-commit", str(error)))
        except OSError as error:
            cause = f"{error.filename or 'could not go on'}: {error.strerror}"
            self.findings.append(Finding(ERROR, "pre-commit", f"{cause}; mend that and try again"))
        return self.findings

    def plan(self) -> dict[Check, list[str]]:
        """Each check that has something to do, and the files that it would get."""
        from agentgit.guard.globs import Globs

        settings = Settings(self._workspace.config)
        diff = self._start_diff(settings)
        try:
            return self._match(settings, Globs(self._workspace), self._changes(diff))
        finally:
            diff.stop()

    def _judge(self) -> None:
        if self._may_write and not self._recover():
            return
        settings = Settings(self._workspace.config)
        diff = self._start_diff(settings)
        minds_reasons = settings.levels[REASONS] != "off" and not self._all_files
        reasons = Reasons(self._workspace) if minds_reasons else None
        try:
            changes = self._check(settings, diff)
            altered = [file for file in changes.values() if file.old_blob]
            due = altered and not blocks(self.findings)
            if reasons and due and not is_skipped(self._workspace, REASONS, self.findings):
                self.findings += reasons.touched(altered)
        finally:
            diff.stop()
            if reasons:
                reasons.stop()

    def _check(self, settings: Settings, diff: staging.StagedDiff) -> dict[str, Changed]:
        # Imported only now, while git reads the staging area: in a large one that takes as long.
        from agentgit.guard.builtin import Builtins
        from agentgit.guard.checking import Checking
        from agentgit.guard.globs import Globs

        workspace = self._workspace
        builtins, globs = Builtins(workspace, settings), Globs(workspace)
        changes, spared = self._changes(diff), globs.matcher(settings.builtin_exclude)
        files = [file for file in changes.values() if file.is_file and not spared(file.path)]
        self.findings += builtins.judge(diff, files)
        if work := self._match(settings, globs, changes):
            Checking(
                workspace,
                work,
                changes,
                self.findings,
                parallel=settings.parallel,
                all_files=self._all_files,
                may_write=self._may_write,
            ).run()
        return changes

    def _recover(self) -> bool:
        """Returns whether the commit may go on."""
        self.findings += (recovered := recover(self._workspace))
        if stale := bool(recovered and staging.uses_other_index(self._repo)):
            said = "git read the working files before your work was back in them; commit again"
            self.findings.append(Finding(ERROR, "isolation", said))
        return not stale

    def _start_diff(self, settings: Settings) -> staging.StagedDiff:
        base = None
        if self._all_files:
            from agentgit.git.history import empty_tree

            base = empty_tree(self._repo)
        return staging.StagedDiff(self._repo, settings.max_file_bytes, base)

    def _changes(self, diff: staging.StagedDiff) -> dict[str, Changed]:
        files = diff.files()
        if not self._all_files and is_merging(self._repo):
            # A file that the other side brings whole was judged when it was committed there.
            ours = staging.staged_against(self._repo, "MERGE_HEAD")
            files = [file for file in files if file.path in ours]
        return {file.path: file for file in files}

    def _match(
        self, settings: Settings, globs: Globs, changes: dict[str, Changed]
    ) -> dict[Check, list[str]]:
        work = {}
        for check in settings.checks:
            wanted, spared = globs.matcher(check.files), globs.matcher(check.exclude)
            changed = [p for p in changes if (wanted(p) or not check.files) and not spared(p)]
            paths = [path for path in changed if self._is_judged(changes[path])]
            # Deleting a file can break the tree, so a command that takes no files runs for it too.
            due = paths or (changed and FILES not in (check.check or check.fix))
            if due and not is_skipped(self._workspace, check.name, self.findings):
                work[check] = paths
        return work

    def _is_judged(self, file: Changed) -> bool:
        """No link: a fixer would follow it to a file that is not being committed."""
        if not file.is_file:
            return False
        return not self._all_files or is_file(os.path.join(self._root, file.path))
