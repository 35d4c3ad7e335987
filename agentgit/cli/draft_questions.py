"""Puts a drafted debrief's questions to a person or an agent."""

import sys

from agentgit.cli.inputs import read_object
from agentgit.cli.output import complain, emit, on_terminal, safe, say
from agentgit.cli.parser import Call
from agentgit.cli.prompting import read_line
from agentgit.errors import AgentGitError
from agentgit.service.debrief_draft import Draft, draft_debrief
from agentgit.service.read_only import require_writable


def agreed_draft(call: Call) -> str | None:
    """Return the text to store, or None if the draft was only shown."""
    if call.file is not None:
        raise AgentGitError("--draft writes the text itself; drop the file, or drop --draft")
    if call.session is not None:
        raise AgentGitError("--draft is of the writer's own session; set AGENTGIT_SESSION instead")
    draft = draft_debrief(call.caller, call.dry_run)
    if call.answers:
        remedy = 'send {"QUESTION ID": "answer"}, or {} for none'
        return draft.text(read_object(call.answers, remedy))
    is_interactive = on_terminal() and sys.stdin and sys.stdin.isatty()
    if call.json or (is_interactive and draft.by_agent):
        emit(draft.as_json())
        return None
    if is_interactive:
        return _interview(call, draft)
    say(*draft.text().splitlines())
    for gap in draft.gaps:
        complain("question", f"{gap.id}: {gap.question}")
    complain("note", "nothing is stored yet; send answers by id, as JSON, with --answers -")
    return None


def _interview(call: Call, draft: Draft) -> str | None:
    if not call.dry_run:
        require_writable(call.caller)
    if draft.gaps:
        say("The journal leaves some gaps. Press Enter to skip one.")
    text = draft.text({gap.id: _ask(f"{safe(gap.question)}\n> ") for gap in draft.gaps})
    say("", *text.splitlines(), "")
    question = "Store this, and close the session? [y/N] "
    if call.dry_run or _ask(question).lower() not in ("y", "yes"):
        say("Nothing was stored")
        return None
    return text


def _ask(prompt: str) -> str:
    return read_line(prompt) or ""
