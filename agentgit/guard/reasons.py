"""Warning of the decisions and assumptions whose code a commit changes."""

from __future__ import annotations

from agentgit.errors import AgentGitError
from agentgit.guard.findings import WARN, Finding
from agentgit.guard.settings import REASONS
from agentgit.model.kinds import REASON_KINDS
from agentgit.store import reasonless_commits as no_reasons
from agentgit.store.refs import LOCAL, PRIVATE, TRACKING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from agentgit.git.raw_diff import Changed
    from agentgit.index.index import Index
    from agentgit.workspace.workspace import Workspace

_MOST_SHOWN = 5
_LARGEST_FILE = 32 << 20


class Reasons:
    """Git starts on the refs at once, so that a store with no reasons costs no wait."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        shape = "--format=%(objectname)"
        self._asking = workspace.repo.start("for-each-ref", shape, LOCAL, TRACKING, PRIVATE)

    def stop(self) -> None:
        self._asking.stop()

    def touched(self, altered: Sequence[Changed]) -> list[Finding]:
        """Each step costs more than the one before, and most commits stop at an early one."""
        workspace, tips = self._workspace, self._asking.finish().text.split()
        if set(tips) <= set(no_reasons.known(workspace)):
            return []
        from agentgit.index.building import holds_up_hooks
        from agentgit.index.index import Index

        if holds_up_hooks(workspace):
            later = (
                "not checked, as the records are still being indexed; run `git agent check HEAD`"
            )
            return [Finding(WARN, REASONS, later)]
        try:
            index = Index(workspace)
            any_reason = "SELECT 1 FROM entries WHERE kind IN (?, ?) LIMIT 1"
            if not index.query(any_reason, REASON_KINDS):
                no_reasons.remember(workspace, tips, afresh=True)
                return []
            return _warnings(index) if any(_may_have_reasons(index, f) for f in altered) else []
        except (AgentGitError, OSError) as error:
            return [Finding(WARN, REASONS, f"could not be checked: {error}")]


def _may_have_reasons(index: Index, file: Changed) -> bool:
    """Whether one is anchored at its path, or on one of its lines in another file."""
    from agentgit.anchors.line_hashes import split_lines, telling_keys
    from agentgit.git.cat_file import reader
    from agentgit.index.queries import anchored_to

    (data,) = reader(index.workspace.repo).contents([file.old_blob], "blob", _LARGEST_FILE)
    keys = telling_keys(split_lines(data or b"") or [])
    return bool(anchored_to(index, [file.old_path], keys, REASON_KINDS))


def _warnings(index: Index) -> list[Finding]:
    from agentgit.blame.touched_reasons import touched
    from agentgit.tracking.revision import STAGED, Revision

    head = index.workspace.repo.resolve("HEAD")
    found = touched(index, Revision(head), Revision(head, STAGED))
    findings = [
        Finding(
            WARN,
            REASONS,
            f"{path}: this changes the code behind {record.kind} {record.short_id}: "
            f"{record.summary}",
            note=f"if it still holds: git agent confirm {record.short_id}; "
            f"if not: git agent retire {record.short_id}",
        )
        for record, path, _ in found[:_MOST_SHOWN]
    ]
    if more := len(found[_MOST_SHOWN:]):
        findings.append(Finding(WARN, REASONS, f"{more} more; see `git agent check --staged`"))
    return findings
