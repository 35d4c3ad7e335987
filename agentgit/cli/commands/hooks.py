"""Install, remove, inspect or run the git hooks.

The hooks that were there keep running, and `uninstall` leaves them as they were.
The checks are set under `hooks` in .agentgit.yaml.
"""

import os
import sys

from agentgit.cli.configured_commands_view import say_commands
from agentgit.cli.output import complain, emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.errors import AgentGitError
from agentgit.githooks.findings_view import print_report
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import name_paths
from agentgit.service.hook_installation import (
    find_repository,
    hooks_status,
    install_hooks,
    uninstall_hooks,
)
from agentgit.service.pre_commit_hook import plan_checks, run_checks

WRITES = True


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    for name, meaning in (
        ("install", "Install the hooks, beside any that are there."),
        ("uninstall", "Remove the hooks, and put back what was there."),
        ("status", "Show each hook's state. Exits 1 unless all are installed."),
    ):
        action = actions.add_parser(name, help=meaning, description=meaning)
        action.add_argument(
            "repos", nargs="*", metavar="PATH", help="repositories; this one if none"
        )
        action.add_argument(
            "--recurse-submodules", action="store_true", help="and their submodules"
        )
        if name == "install":
            action.add_argument("--no-guard", action="store_true", help="no checks on commits")
    meaning = "Run the pre-commit checks on what is staged. Exits 1 if one fails."
    action = actions.add_parser("run", help=meaning, description=meaning)
    meaning = "on every tracked file; a fix is not staged, and counts as a failure"
    action.add_argument("--all-files", action="store_true", help=meaning)


def run(call: Call) -> int:
    if call.action == "run":
        return _show_plan(call) if call.dry_run else _run_checks(call)
    if call.repos or call.recurse_submodules:
        return _act_on_several(call)
    return _act(call, call.caller)


def _act_on_several(call: Call) -> int:
    """Go on after a repository that fails, and take each one's submodules right after it."""
    status = 0
    waiting: list[str | None] = list(call.repos) or [None]
    while waiting:
        path = waiting.pop(0)
        caller = call.caller if path is None else Caller(path)
        try:
            if path is not None and not os.path.isdir(path):
                raise AgentGitError("no such folder; name a repository")
            folders = find_repository(caller, call.recurse_submodules)
            waiting = [*folders.submodules, *waiting]
            if not call.json:
                say(f"{folders.repository}:")
            status |= _act(call, caller)
        except (AgentGitError, OSError) as error:
            complain("error", f"{path or '.'}: {error}")
            status = 1
        if path is not None:
            for warning in caller.warnings:
                complain("warning", f"{path}: {warning}")
    return status


def _act(call: Call, caller: Caller) -> int:
    if call.action == "status":
        return _show_status(call, caller)
    if call.action == "install":
        _install(call, caller)
    else:
        _uninstall(call, caller)
    return 0


def _install(call: Call, caller: Caller) -> None:
    installed = install_hooks(caller, guard=not call.no_guard, dry_run=call.dry_run)
    if call.json:
        emit(installed.as_json() | {"dry_run": call.dry_run})
        return
    say_commands(installed.commands)
    state = "to install" if call.dry_run else "installed"
    say(f"Hooks {state}: {', '.join(installed.hooks)}")


def _uninstall(call: Call, caller: Caller) -> None:
    removed = uninstall_hooks(caller, call.dry_run)
    if call.json:
        emit(removed.as_json() | {"dry_run": call.dry_run})
        return
    state = "to remove" if call.dry_run else "removed"
    say(f"Hooks {state}: {', '.join(removed.hooks) or 'none'}")


def _show_status(call: Call, caller: Caller) -> int:
    status = hooks_status(caller)
    if call.json:
        emit(status.as_json())
    else:
        for name, state in status.hooks.items():
            after = f", after {status.earlier[name]}" if name in status.earlier else ""
            say(f"{name:19} {state}{after}")
        say(f"Git runs the hooks in {status.folder}")
        if not status.all_installed:
            say("To mend: git agent hooks install")
    return 0 if status.all_installed else 1


def _run_checks(call: Call) -> int:
    report = run_checks(call.caller, call.all_files)
    if call.json:
        emit(*(finding.as_json() for finding in report.findings))
    else:
        print_report(report, sys.stdout)
        if not report.blocks:
            say("The checks pass")
    return 1 if report.blocks else 0


def _show_plan(call: Call) -> int:
    checks = plan_checks(call.caller, call.all_files)
    if call.json:
        emit(*(check.as_json() for check in checks))
        return 0
    for check in checks:
        count = plural(len(check.files), "file")
        say(f"{check.name} would run on {count}: {name_paths(check.files)}")
    if not checks:
        say("No configured check has a file to run on")
    return 0
