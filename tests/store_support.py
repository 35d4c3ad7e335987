"""Shortcuts for the store's tests: in-process writes, and a remote that a stranger has edited."""

from agentgit.model.encoding import encode, journal_path
from agentgit.model.ids import record_id
from agentgit.model.record import make_record
from agentgit.store.append import append
from agentgit.store.merge_fetched import merge_fetched
from agentgit.store.remote_sync import RemoteSync
from agentgit.store.snapshot import Snapshot
from agentgit.store.union import records_beyond
from agentgit.workspace.workspace import Workspace

JOURNALS, DEBRIEFS = "refs/agent/journals", "refs/agent/debriefs"


def opened(clone):
    return Workspace(str(clone.path))


def entry(summary, **fields):
    """The id, path and bytes of a journal entry."""
    fields = {
        "v": 1,
        "kind": "finding",
        "time": "2026-03-01T09:00:00Z",
        "summary": summary,
    } | fields
    data = encode(fields)
    return record_id(data), journal_path(make_record(record_id(data), fields)), data


def write(clone, *summaries, **fields):
    entries = [entry(summary, **fields) for summary in summaries]
    append(opened(clone), "journals", {path: data for _, path, data in entries}, "Add")
    return {key for key, _, _ in entries}


def push(clone):
    return {record.id for record in RemoteSync(opened(clone)).publish()}


def fetch(clone):
    return RemoteSync(opened(clone)).fetch()


def stored(clone):
    """The ids of the sound records on a clone's own refs, but for tombstones."""
    workspace = opened(clone)
    refs = merge_fetched(workspace)
    nothing = Snapshot(workspace.repo, None)
    ids = set()
    for stream in ("journals", "debriefs"):
        files = records_beyond(stream, Snapshot(workspace.repo, refs.local(stream)), nothing)
        ids |= {file.record.id for file in files if file.record.kind != "tombstone"}
    return ids


def tamper(clone, files, ref=JOURNALS, orphan=False):
    """Commit `files` with plain git: bytes, a `MODE ID` pair, or None to delete."""
    script = b"commit %s\ncommitter S <s@example.com> 1 +0000\ndata 0\n" % ref.encode()
    script += b"" if orphan else b"from %s^0\n" % ref.encode()
    for path, content in files.items():
        if content is None:
            script += f"D {path}\n".encode()
        elif isinstance(content, str):
            script += f"M {content} {path}\n".encode()
        else:
            script += b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content)
    clone.git("fast-import", "--quiet", "--force", stdin=script)


def every_object(clone):
    return clone.run("git", "cat-file", "--batch-all-objects", "--batch").stdout


def reachable(clone):
    ids = clone.git("rev-list", "--objects", "--no-object-names", "--all", "--reflog")
    return clone.run("git", "cat-file", "--batch", stdin=ids + "\n").stdout
