"""Says what was learnt from history, what could not be, and one thing to try."""

from agentgit.cli.output import plural, say
from agentgit.service.learning import Learnt

_MOST_FILES_NAMED = 3
_LONGEST_TITLE = 60


def say_learnt(learnt: Learnt) -> None:
    source = plural(learnt.commits, "commit")
    if 0 < learnt.new_commits < learnt.commits:
        source += f" ({learnt.new_commits} new)"
    if found := _found(learnt):
        say(f"Learnt from {source}:", *(f"  {line}" for line in found))
    else:
        say(f"Found no revert, decision file or commit body to learn from in {source}")
    say(*_gaps(learnt), _something_to_try(learnt))


def _found(learnt: Learnt) -> list[str]:
    dead_ends = f"{plural(learnt.dead_ends, 'dead end')} from reverts"
    if learnt.ended_dead_ends:
        dead_ends += f", and {learnt.ended_dead_ends} since brought back or retired"
    lines = {
        dead_ends: learnt.dead_ends + learnt.ended_dead_ends,
        f"{plural(learnt.decisions, 'decision')} from decision files": learnt.decisions,
        f"{plural(learnt.commit_messages, 'commit message')}, for `why` and `search`": (
            learnt.commit_messages
        ),
        f"{plural(learnt.agent_commits, 'commit')} with an agent's trailer, for `blame`": (
            learnt.agent_commits
        ),
    }
    return [line for line, count in lines.items() if count]


def _gaps(learnt: Learnt) -> list[str]:
    gaps = []
    if files := learnt.skipped_files:
        names = ", ".join(files[:_MOST_FILES_NAMED]) + (", …" if files[_MOST_FILES_NAMED:] else "")
        gaps.append(f"Skipped {plural(len(files), 'file')} with no readable decision: {names}")
    if learnt.odd_messages:
        messages = plural(learnt.odd_messages, "commit message")
        gaps.append(f"Skipped {messages}: empty, enormous or not text")
    if learnt.shallow:
        gaps.append("This clone is shallow, so older commits went unseen: `git fetch --unshallow`")
    if learnt.unseen_reverts:
        unseen = f"Could not read the code of {plural(learnt.unseen_reverts, 'revert')}"
        cause = ", which this partial clone has not downloaded" if learnt.partial else ""
        gaps.append(f"{unseen}{cause}, so a repeat of it will not be noticed")
    return gaps


def _something_to_try(learnt: Learnt) -> str:
    record = learnt.example
    if record is None:
        return "Try: git agent journal finding 'something that the next agent should know'"
    title = record.summary[:_LONGEST_TITLE] + ("…" if record.summary[_LONGEST_TITLE:] else "")
    return f"Try: git agent show {record.short_id}   # {title}"
