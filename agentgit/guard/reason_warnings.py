"""Warns of the decisions and assumptions whose code the staged changes alter."""

from agentgit.blame.touched_reasons import touched
from agentgit.errors import AgentGitError
from agentgit.guard.findings import WARN, Finding
from agentgit.guard.settings import REASONS
from agentgit.index.building import holds_up_hooks
from agentgit.index.index import Index
from agentgit.tracking.revision import STAGED, Revision
from agentgit.workspace.workspace import Workspace

_MAX_SHOWN = 5


def warn_of_changed_reasons(workspace: Workspace) -> list[Finding]:
    """Return warnings only: a failure to find out does not stop the commit either."""
    if holds_up_hooks(workspace):
        message = "not checked, as the records are still being indexed; run `git agent check HEAD`"
        return [Finding(WARN, REASONS, message)]
    try:
        head = workspace.repo.resolve("HEAD")
        reasons = touched(Index(workspace), Revision(head), Revision(head, STAGED))
    except (AgentGitError, OSError) as error:
        return [Finding(WARN, REASONS, f"could not be checked: {error}")]
    findings = []
    for reason in reasons[:_MAX_SHOWN]:
        record = reason.record
        message = (
            f"{reason.path}: this changes the code behind {record.kind} {record.short_id}: "
            f"{record.summary}"
        )
        note = (
            f"if it still holds: git agent confirm {record.short_id}; "
            f"if not: git agent retire {record.short_id}"
        )
        findings.append(Finding(WARN, REASONS, message, note=note))
    if len(reasons) > _MAX_SHOWN:
        message = f"{len(reasons) - _MAX_SHOWN} more; see `git agent check --staged`"
        findings.append(Finding(WARN, REASONS, message))
    return findings
