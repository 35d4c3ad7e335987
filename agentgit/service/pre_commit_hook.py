"""Git's pre-commit hook, and the same checks run by hand."""

from typing import NamedTuple

from agentgit.guard.empty_commit import refuse_if_emptied
from agentgit.guard.pre_commit import PreCommitRun
from agentgit.guard.settings import Settings
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall, Report, make_report, refusing_on_error


class PlannedCheck(NamedTuple):
    """A configured check that would run, and the files that it would get."""

    name: str
    fix: list[str]
    check: list[str]
    files: list[str]

    def as_json(self) -> Json:
        return self._asdict()


def run_hook(caller: Caller, call: HookCall) -> Report:
    workspace = caller.open_for_hook()
    with refusing_on_error():
        findings = PreCommitRun(workspace).run()
        return make_report(workspace, findings + refuse_if_emptied(workspace.repo, findings))


def run_checks(caller: Caller, all_files: bool = False) -> Report:
    """Run the checks as a commit would. In read-only mode no fixer runs."""
    workspace = caller.open_workspace()
    Settings(workspace.config)  # raises, since a bad config is bad input and not a failed check
    run = PreCommitRun(workspace, all_files, may_write=not workspace.read_only)
    return make_report(workspace, run.run())


def plan_checks(caller: Caller, all_files: bool = False) -> list[PlannedCheck]:
    plan = PreCommitRun(caller.open_workspace(), all_files, may_write=False).plan()
    return [PlannedCheck(each.name, each.fix, each.check, paths) for each, paths in plan.items()]
