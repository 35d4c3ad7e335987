"""Put back work that an interrupted hook set aside, and list what is still held.

It never overwrites newer work. A file that changed meanwhile is merged if it can be;
if not, it stays as it is, and the earlier version is kept until you drop it.
"""

import sys

from agentgit.cli.output import emit, say
from agentgit.cli.parser import Call, Parser
from agentgit.githooks.findings_view import print_report
from agentgit.service.git_hook_common import name_paths
from agentgit.service.recovery import StashedFile, drop_stash, list_stashed_files, recover_work

WRITES = True
_ADVICE = {
    "aside": "`git agent recover` in {worktree} puts it back",
    "kept": "take what you need, then `git agent recover --drop {id}`",
}


def configure(parser: Parser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--list", action="store_true", help="only list, for every worktree")
    what.add_argument("--drop", metavar="ID", help="delete kept versions that you are done with")


def run(call: Call) -> int:
    if call.drop:
        _drop(call)
        return 0
    if call.list or call.dry_run:
        _list(call)
        return 0
    return _recover(call)


def _drop(call: Call) -> None:
    paths = drop_stash(call.caller, call.drop, call.dry_run)
    if call.json:
        emit({"id": call.drop, "paths": paths, "dry_run": call.dry_run})
    else:
        verb = "Would drop" if call.dry_run else "Dropped"
        say(f"{verb} the kept {name_paths(paths)}")


def _list(call: Call) -> None:
    files = list_stashed_files(call.caller)
    if call.json:
        emit(*(file.as_json() for file in files))
    else:
        _say_stashed(files)


def _recover(call: Call) -> int:
    recovery = recover_work(call.caller)
    if call.json:
        emit(*(file.as_json() for file in recovery.restored + recovery.remaining))
    else:
        print_report(recovery.report, sys.stdout)
        if recovery.remaining or not recovery.report.findings:
            _say_stashed(recovery.remaining)
    return 1 if recovery.is_partial else 0


def _say_stashed(files: list[StashedFile]) -> None:
    for file in files:
        advice = _ADVICE[file.state].format(id=file.id, worktree=file.worktree)
        say(f"{file.id} {file.state:5} {file.path}", f"    its copy: {file.copy}", f"    {advice}")
    if not files:
        say("Nothing is set aside")
