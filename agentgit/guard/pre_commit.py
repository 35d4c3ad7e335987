"""The pre-commit run: finds what is staged, and puts it through each kind of check in turn."""

import os
from functools import cached_property

from agentgit.errors import AgentGitError
from agentgit.git import staging
from agentgit.git.commit_state import is_merging
from agentgit.git.raw_diff import ChangedFile
from agentgit.guard.builtin_checks import BuiltinChecks
from agentgit.guard.findings import ERROR, Finding, blocks, skip_if_asked
from agentgit.guard.globs import Globs
from agentgit.guard.recovery import recover, run_lock
from agentgit.guard.settings import DEAD_ENDS, FILES, REASONS, Check, Settings
from agentgit.guard.stored_kinds import kinds_to_check
from agentgit.model.kinds import REASON_KINDS
from agentgit.system.safe_file_moves import is_file
from agentgit.workspace.workspace import Workspace


class PreCommitRun:
    """Checks what is staged. With `all_files`, it checks every tracked file and stages nothing.

    With `may_write` off it runs no fixer, and refuses if it would have to set work aside.
    """

    def __init__(
        self, workspace: Workspace, all_files: bool = False, may_write: bool = True
    ) -> None:
        self._workspace = workspace
        self._repo = workspace.repo
        self._root = self._repo.worktree()
        self._all_files = all_files
        self._may_write = may_write
        self._findings: list[Finding] = []

    def run(self) -> list[Finding]:
        """Return all findings. A failure to run the checks is one too, and stops the commit."""
        if skip_if_asked(self._workspace, "pre-commit", self._findings):
            return self._findings
        try:
            if not self._may_write:
                self._run_checks()
            else:
                with run_lock(self._workspace):
                    if self._recover_earlier_runs():
                        self._run_checks()
        except AgentGitError as error:
            self._findings.append(Finding(ERROR, "pre-commit", str(error)))
        except OSError as error:
            cause = f"{error.filename or 'could not go on'}: {error.strerror}"
            self._findings.append(Finding(ERROR, "pre-commit", f"{cause}; mend that and try again"))
        return self._findings

    def plan(self) -> dict[Check, list[str]]:
        """Return each configured check that would run, with the files that it would get."""
        settings = Settings(self._workspace.config)
        with self._start_diff(settings) as diff:
            return self._match_checks(settings, self._changed_files(diff))

    def _recover_earlier_runs(self) -> bool:
        """Put back what interrupted runs set aside. Return whether the commit may go on."""
        recovered = recover(self._workspace)
        self._findings += recovered
        if recovered and staging.temporary_index(self._repo):
            message = "git read the working files before your work was back in them; commit again"
            self._findings.append(Finding(ERROR, "isolation", message))
            return False
        return True

    def _run_checks(self) -> None:
        settings = Settings(self._workspace.config)
        with self._start_diff(settings) as diff:
            builtin_checks = BuiltinChecks(self._workspace, settings)
            changes = self._changed_files(diff)
            excluded = Globs(settings.builtin_exclude, self._workspace.cache)
            files = [f for f in changes.values() if f.is_file and not excluded.match(f.path)]
            self._findings += builtin_checks.run(diff, files)
        if plan := self._match_checks(settings, changes):
            # Imported late: with no check to run, nothing is started or set aside.
            from agentgit.guard.configured_checks import ConfiguredChecks

            ConfiguredChecks(
                self._workspace,
                plan,
                changes,
                self._findings,
                parallel=settings.parallel,
                all_files=self._all_files,
                may_write=self._may_write,
            ).run()
        # With `all_files`, every file counts as new.
        alters_old_code = any(file.old_blob for file in changes.values())
        if settings.levels[REASONS] != "off" and alters_old_code and not blocks(self._findings):
            self._check_reasons()
        if changes and not self._all_files and not blocks(self._findings):
            self._check_dead_ends(changes)

    @cached_property
    def _stored_kinds(self) -> frozenset[str]:
        return kinds_to_check(self._workspace)

    def _check_dead_ends(self, changes: dict[str, ChangedFile]) -> None:
        if skip_if_asked(self._workspace, DEAD_ENDS, self._findings):
            return
        if "dead_end" not in self._stored_kinds:
            return
        # Imported late: with no dead end, nothing needs the matcher.
        from agentgit.guard.repeat_sieve import may_bring_back_a_dead_end

        if not may_bring_back_a_dead_end(self._workspace, changes.values()):
            return
        # Imported late: it loads the index and line tracking, which only a match needs.
        from agentgit.guard.repeat_warnings import warn_of_repeats

        self._findings += warn_of_repeats(self._workspace, changes)

    def _check_reasons(self) -> None:
        if skip_if_asked(self._workspace, REASONS, self._findings):
            return
        if self._stored_kinds.isdisjoint(REASON_KINDS):
            return
        # Imported late: it loads the index and line tracking, which many commits do not need.
        from agentgit.guard.reason_warnings import warn_of_changed_reasons

        self._findings += warn_of_changed_reasons(self._workspace)

    def _start_diff(self, settings: Settings) -> staging.StagedDiff:
        base = None
        if self._all_files:
            # Imported late: a commit reads no history.
            from agentgit.git.history import empty_tree

            base = empty_tree(self._repo)
        return staging.StagedDiff(self._repo, settings.max_file_bytes, base)

    def _changed_files(self, diff: staging.StagedDiff) -> dict[str, ChangedFile]:
        files = diff.files()
        if not self._all_files and is_merging(self._repo):
            # A file that the other side brings whole was checked when it was committed there.
            ours = staging.staged_against(self._repo, "MERGE_HEAD")
            files = [file for file in files if file.path in ours]
        return {file.path: file for file in files}

    def _match_checks(
        self, settings: Settings, changes: dict[str, ChangedFile]
    ) -> dict[Check, list[str]]:
        plan = {}
        for check in settings.checks:
            included = Globs(check.files, self._workspace.cache)
            excluded = Globs(check.exclude, self._workspace.cache)
            matched = [path for path in changes if not excluded.match(path)]
            if check.files:
                matched = [path for path in matched if included.match(path)]
            paths = [path for path in matched if self._is_regular_file(changes[path])]
            # Deleting a file can break the tree, so a command that takes no files runs for it too.
            takes_files = FILES in (check.check or check.fix)
            is_due = paths if takes_files else matched
            if is_due and not skip_if_asked(self._workspace, check.name, self._findings):
                plan[check] = paths
        return plan

    def _is_regular_file(self, file: ChangedFile) -> bool:
        """A link is left out, since a fixer would follow it to a file that is not committed."""
        if not file.is_file:
            return False
        return not self._all_files or is_file(os.path.join(self._root, file.path))
