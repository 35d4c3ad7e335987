"""What happens in an agent's session, in terms that are the same for every coding client."""

from enum import Enum, auto
from typing import NamedTuple

from agentgit.model.file_edit import FileEdit
from agentgit.model.ids import SessionId
from agentgit.model.record import Json


class ClientSession(NamedTuple):
    """The session in which an event happened."""

    client: str
    runtime: str
    id: SessionId
    subagent: str  # empty for the main agent
    model: str  # empty if this event does not say
    folder: str  # where the agent works, as an absolute path
    may_lack_start: bool = False  # its client does not always report the start of a session


class SessionStarted:
    """A session began or was resumed. Some clients also send this after a compaction."""


class SubagentStarted:
    """A subagent began, which has not seen the brief."""


class PromptSubmitted(NamedTuple):
    """The person sent the agent a prompt."""

    text: str = ""


class ModelCalled:
    """The client is calling its model. Some clients name the model only then."""


class Compacted(NamedTuple):
    """The conversation was replaced by a summary, and so the agent has lost the brief."""

    summary_hash: str = ""  # given by a client that reports one compaction many times


class AfterRead(NamedTuple):
    """The agent read some files."""

    files: list[str]  # absolute paths, here and below


class BeforeEdit(NamedTuple):
    """The agent is about to edit some files."""

    call_id: str  # the same before a tool runs and after, and fit to be a file's name
    files: list[str]
    new_content: str = ""  # the whole file, if the edit writes it anew
    old_lines: tuple[str, ...] = ()  # or else the text that it replaces: lines, or parts of lines
    edits: tuple[FileEdit, ...] = ()  # empty if the tool's input does not tell


class AfterEdit(NamedTuple):
    """The agent edited some files."""

    call_id: str
    files: list[str]
    original: bytes | None = None  # the file just before the edit, if the client tells
    amended_by_user: bool = False  # the person changed the edit before accepting it
    edits: tuple[FileEdit, ...] = ()  # as the agent asked for them


class BeforeCommand(NamedTuple):
    """The agent is about to run a shell command."""

    call_id: str
    command: str
    folder: str  # where the command starts


class AfterCommand(NamedTuple):
    """A shell command has ended."""

    call_id: str
    command: str
    folder: str
    takes_context: bool  # false where the client would drop a reply, as after an interruption
    output: str = ""  # both streams
    failed: bool | None = None  # None if the client does not tell


class BeforeMcpCall(NamedTuple):
    """The agent is about to call a tool of agentgit's MCP server."""

    tool: str
    arguments: Json


class Stopping(NamedTuple):
    """The agent is about to end its turn."""

    may_be_sent_back: bool  # false if a hook has already done that, or the person stopped it


ClientEvent = (
    SessionStarted
    | SubagentStarted
    | PromptSubmitted
    | ModelCalled
    | Compacted
    | AfterRead
    | BeforeEdit
    | AfterEdit
    | BeforeCommand
    | AfterCommand
    | BeforeMcpCall
    | Stopping
)


class Effect(Enum):
    """What a client is to do with a reply, besides showing its text to the model."""

    ADD_CONTEXT = auto()  # nothing more
    HOLD_BACK = auto()  # do not run the tool that the agent called
    SEND_BACK = auto()  # do not let the agent stop yet


class Reply(NamedTuple):
    """What agentgit has to tell the model at an event."""

    effect: Effect
    text: str
