"""Runs the actions of `git agent permissions` that people use, and prints their results."""

import json
import shlex

from agentgit.cli.output import emit, plural, say
from agentgit.cli.parser import Call, Parser
from agentgit.service import permissions
from agentgit.service.known_clients import CLIENTS
from agentgit.service.permission_hook import DECISIONS, PROFILES
from agentgit.service.permissions import ClientSummary, ProfileChange, ProfileRequest


def run_action(call: Call) -> None:
    if call.action == "apply":
        _show_change(call, permissions.apply_profile(call.caller, _request(call), call.dry_run))
    elif call.action == "reset":
        _show_change(call, permissions.reset_profile(call.caller, call.dry_run))
    elif call.action == "rollback":
        _show_change(call, permissions.roll_back_profile(call.caller, call.dry_run))
    elif call.action == "explain":
        _explain(call)
    else:
        _show_status(call)


def _request(call: Call) -> ProfileRequest:
    return ProfileRequest(
        profile=call.profile,
        clients=call.client,
        rules={decision: getattr(call, decision) for decision in DECISIONS},
        lists={decision: getattr(call, f"{decision}_file") for decision in DECISIONS},
        remove=call.remove,
        restore=call.restore,
    )


def _show_change(call: Call, change: ProfileChange) -> None:
    if call.json:
        emit(change.as_json())
        return
    profile = change.profile or "unset"
    if change.dry_run:
        say(*change.diff(), f"The profile would be {profile}")
    elif change.files:
        say(f"The profile is now {profile}")
    else:
        say(f"The profile is already {profile}")
    for name, file_change in change.files.items():
        say(f"  {file_change.verb} {name}")
    _say_clients(change.clients, with_restart_advice=True)
    if change.files and not change.dry_run:
        say("Commit these files to share the change with your team.")


def _show_status(call: Call) -> None:
    status = permissions.profile_status(call.caller)
    if call.json:
        emit(status.as_json())
        return
    say(f"Profile: {status.profile or 'none; set one with `git agent permissions apply`'}")
    for decision in DECISIONS:
        say(*(f"  {decision:5} {rule}" for rule in status.rules[decision]))
        say(*(f"  {decision:5} (listed in {name})" for name in status.lists.get(decision, [])))
    _say_clients(status.clients, with_restart_advice=False)
    if status.outdated:
        say(f"Out of date: {', '.join(status.outdated)}; run `git agent permissions apply`")
    say(f"{plural(status.backups, 'backup')} to roll back to")
    if status.problem:
        say(f"Cannot tell what is out of date: {status.problem}")


def _say_clients(summaries: list[ClientSummary], with_restart_advice: bool) -> None:
    for summary in summaries:
        noun = "entry" if summary.entries == 1 else "entries"
        say(f"{CLIENTS[summary.client].title}: {summary.entries or 'no'} {noun}")
        if with_restart_advice and summary.restart:
            say(f"  {summary.restart if summary.entries else 'restart a running session'}")
        say(*(f"  note: {limit}" for limit in summary.limits))
        say(*(f"  you deleted {json.dumps(entry)}" for entry in summary.deleted))
    if any(summary.deleted for summary in summaries):
        say("Deletions are kept; `apply --restore` undoes them. The hook, while it is there,")
        say("still denies what the profile denies: `apply --allow RULE` changes that.")


def _explain(call: Call) -> None:
    # Our own options may follow the command, among options that are the command's.
    our_options = Parser(prog="git agent permissions explain", add_help=False)
    our_options.add_argument("--json", action="store_true")
    our_options.add_argument("--profile", choices=PROFILES)
    _, words = our_options.parse_known_args(call.words, call)
    command = " ".join([call.command, *map(shlex.quote, words)])
    explanation = permissions.explain_command(call.caller, command, call.profile)
    if call.json:
        emit(explanation.as_json())
        return
    say(f"{explanation.decision} under {explanation.profile}: {explanation.reason}")
    for part in explanation.parts:
        say(f"  {part.decision:8} {part.subject}  ({part.reason})")
