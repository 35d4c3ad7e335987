"""Refuses a commit that the fixers have emptied. Git looks for that only before the hook runs."""

from agentgit.git.commit_state import is_merging
from agentgit.git.invoking_command import allows_empty_commit, is_amending
from agentgit.git.repo import Repo
from agentgit.git.staging import staged_against
from agentgit.guard.findings import ERROR, FIXED, Finding, blocks


def refuse_if_emptied(repo: Repo, findings: list[Finding]) -> list[Finding]:
    """Return an error if git would have refused what is now staged as an empty commit."""
    if blocks(findings) or not any(finding.level == FIXED for finding in findings):
        return []
    if is_merging(repo) or allows_empty_commit():
        return []
    amends = is_amending()
    if amends and repo.resolve("HEAD^2"):  # a merge may be empty
        return []
    parent = repo.resolve("HEAD^" if amends else "HEAD")
    if parent is None or staged_against(repo, parent):
        return []
    message = "the fixers undid the whole change, so there is nothing to commit"
    return [Finding(ERROR, "pre-commit", message, note="to commit anyway, pass --allow-empty")]
