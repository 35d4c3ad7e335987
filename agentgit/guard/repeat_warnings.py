"""Warns of the dead ends whose code the staged changes bring back."""

from collections.abc import Collection
from textwrap import dedent

from agentgit.errors import AgentGitError
from agentgit.guard.findings import WARN, Finding
from agentgit.guard.settings import DEAD_ENDS
from agentgit.index.building import holds_up_hooks
from agentgit.index.index import Index
from agentgit.lessons.find_repeats import repeats_in_change
from agentgit.lessons.switch import warns_of_repeats
from agentgit.lessons.warning_text import warning
from agentgit.tracking.revision import STAGED, Revision
from agentgit.workspace.workspace import Workspace

_MAX_SHOWN = 3


def warn_of_repeats(workspace: Workspace, paths: Collection[str]) -> list[Finding]:
    """Return warnings only, about `paths`: a failure to find out does not stop the commit."""
    try:
        if not warns_of_repeats(workspace):
            return []
        if holds_up_hooks(workspace):
            remedy = "run `git agent check HEAD --dead-ends`"
            message = f"not checked, as the records are still being indexed; {remedy}"
            return [Finding(WARN, DEAD_ENDS, message)]
        head = workspace.repo.resolve("HEAD")
        found = repeats_in_change(Index(workspace), Revision(head), Revision(head, STAGED))
    except (AgentGitError, OSError) as error:
        return [Finding(WARN, DEAD_ENDS, f"could not be checked: {error}")]
    repeats = [repeat for repeat in found if repeat.path in paths]
    findings = []
    for repeat in repeats[:_MAX_SHOWN]:
        text = warning(repeat.record, repeat.place, go_on="This does not stop the commit.")
        headline, _, rest = text.partition("\n")
        findings.append(Finding(WARN, DEAD_ENDS, headline, output=dedent(rest)))
    if len(repeats) > _MAX_SHOWN:
        message = f"{len(repeats) - _MAX_SHOWN} more; see `git agent check HEAD --dead-ends`"
        findings.append(Finding(WARN, DEAD_ENDS, message))
    return findings
