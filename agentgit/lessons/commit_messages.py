"""Reads a commit's message for the reason that it gives, and for the agent that it names."""

import re
from typing import NamedTuple

from agentgit.git.offline_history import CommitMessage
from agentgit.lessons.derived_records import (
    MAX_DETAIL,
    MAX_SUMMARY,
    derived_record,
    masked,
    shortened,
)
from agentgit.model.derived import MESSAGE, Derivation
from agentgit.model.record import Record
from agentgit.model.redact import Redactor

MAX_MESSAGE = 1 << 18

# Lines that say who took part or where a change was discussed, and nothing of why it was made.
_BOOKKEEPING_LINE = re.compile(
    r"""^[ \t]*(?:
        (?:[a-z-]{1,30}-(?:by|with|id|url|on|session|checkpoint|to)|cc|git-svn-id):.*
        | (?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|see|bug|issue|link|pr):?[ ]
          (?:[\w./-]{0,100}\#\d+|https?://\S+)[.,]?[ ]*
        | \(cherry[ ]picked[ ]from[ ]commit[ ]\w+\)
        | (?:\S{1,2}[ ])?generated[ ]with[ ].{1,100}
        | -{3,}
    )$\n?""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_CREDIT_LINE = re.compile(
    r"^(?:(co-authored-by|co-developed-by)|assisted-by|generated-(?:by|with)|made-with): *(.*)",
    re.IGNORECASE | re.MULTILINE,
)
# People are called Claude and Devin too, so a co-author counts only by an agent's own address.
_AGENT_ADDRESSES = {
    "aider": r"@aider\.chat",  # first, since it may name its model's maker as well
    "claude": r"noreply@anthropic\.com|\bclaude(?:-code)?\[bot\]|^claude code",
    "codex": r"(?:noreply|codex)@openai\.com|codex-connector\[bot\]",
    "copilot": r"[+<]copilot@|copilot[\w-]*\[bot\]",
    "cursor": r"cursoragent@cursor\.com|\bcursor\[bot\]",
    "gemini": r"gemini-(?:cli|code-assist)",
    "jules": r"google-labs-jules",
    "devin": r"devin-ai-integration",
    "amp": r"amp@ampcode\.com",
    "opencode": r"noreply@opencode\.ai",
    "openhands": r"openhands@all-hands\.dev",
}
_DEPENDENCY_BOTS = ("dependabot", "renovate", "pre-commit-ci")


class MessageParts(NamedTuple):
    subject: str
    body: str  # without trailers and the like


def split_message(text: str) -> MessageParts:
    subject, _, rest = text.replace("\r\n", "\n").strip().partition("\n")
    body = _BOOKKEEPING_LINE.sub("", rest).strip()
    if "\n\n\n" in body:
        body = re.sub(r"\n{3,}", "\n\n", body)
    return MessageParts(subject.strip(), body)


def is_odd(message: CommitMessage) -> bool:
    """Whether it is empty, enormous, or mostly not text."""
    text = message.text
    return not text.strip() or len(text) > MAX_MESSAGE or 5 * text.count("\ufffd") > len(text)


def named_agent(text: str) -> str:
    """The first agent that a trailer credits; empty if none does."""
    for is_co_author, credited in _CREDIT_LINE.findall(text):
        for agent, address in _AGENT_ADDRESSES.items():
            names_a_tool = not is_co_author and "@" not in credited
            pattern = rf"\b{agent}\b" if names_a_tool else address
            if re.search(pattern, credited, re.IGNORECASE):
                return agent
    return ""


def message_record(redactor: Redactor, message: CommitMessage) -> Record | None:
    """None if the message gives no reason and names no agent."""
    subject, body = split_message(message.text)
    is_only_a_title = message.is_merge and "\n" not in body  # as a host's merge repeats one
    if is_only_a_title or message.author.startswith(_DEPENDENCY_BOTS):
        body = ""
    agent = named_agent(message.text)
    if not body and not agent:
        return None
    # In one call, since redaction is most of what a long history costs.
    text = masked(redactor, f"{subject[:MAX_DETAIL]}\n{body}", 2 * MAX_DETAIL)
    subject, _, body = text.partition("\n")
    return derived_record(
        "commit",
        Derivation(MESSAGE, message.commit),
        message.time,
        summary=shortened(subject, MAX_SUMMARY),
        detail=shortened(body, MAX_DETAIL),
        author=message.author[:MAX_SUMMARY],
        agent=agent,
    )
