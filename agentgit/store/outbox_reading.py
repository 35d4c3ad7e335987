"""Reading the records in the outbox of any commit."""

from collections.abc import Sequence

from agentgit.git.objects import list_files, look_up
from agentgit.git.reachability import branch_tips
from agentgit.git.repo import Repo
from agentgit.git.tree_walk import TreeFile
from agentgit.model.debrief import debrief_record
from agentgit.model.encoding import MalformedRecordError, decode, journal_path
from agentgit.model.outbox_file import ORIGIN, OUTBOX, unpack
from agentgit.model.record import Record
from agentgit.store.record_files import Incoming, read_contents
from agentgit.store.refs import DEBRIEFS, JOURNALS
from agentgit.workspace.workspace import Workspace

_MOST_WARNINGS = 5


def outbox_files(repo: Repo, commit: str) -> list[TreeFile]:
    return list(list_files(repo, commit, OUTBOX))


def outbox_files_on_any_branch(repo: Repo) -> list[TreeFile]:
    """It lists each distinct outbox once, however many branches have it."""
    tips = list({tip for tips in branch_tips(repo).values() for tip in tips})
    folders = look_up(repo, [f"{tip}:{OUTBOX}" for tip in tips])
    holders = {folder: tip for folder, tip in zip(folders, tips, strict=True) if folder}
    return [file for tip in holders.values() for file in outbox_files(repo, tip)]


def outbox_records(workspace: Workspace, files: Sequence[TreeFile]) -> list[Incoming]:
    """The sound records among `files`. It warns of the others, and of any tombstone."""
    files = [file for file in dict.fromkeys(files) if file[0].endswith(".json")]
    found = []
    problems = []
    contents = read_contents(workspace.repo, [blob for _, blob in files])
    for (path, _), file in zip(files, contents, strict=True):
        try:
            found.append(_read(path, file or b""))
        except MalformedRecordError as problem:
            problems.append(f"skipped {path}: {problem}")
    for line in problems[:_MOST_WARNINGS]:
        workspace.warn(line)
    if len(problems) > _MOST_WARNINGS:
        workspace.warn(f"skipped {len(problems) - _MOST_WARNINGS} more files in {OUTBOX}")
    return found


def _read(file_path: str, file: bytes) -> Incoming:
    stream, data = unpack(file_path, file)
    record: Record
    if stream == DEBRIEFS:
        record = debrief_record(data)
        path = record.path
    elif stream == JOURNALS:
        record = decode(data)
        path = journal_path(record)
    else:
        raise MalformedRecordError("it is not a record")
    if record.kind == "tombstone":
        raise MalformedRecordError("a tombstone is never taken from an outbox")
    record.foreign = ORIGIN
    return Incoming(stream, path, data, record)
