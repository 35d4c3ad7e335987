"""Runs every check and, when asked, the fixes."""

from collections.abc import Callable, Iterable

from agentgit.doctor import client_checks, setup_checks, store_checks
from agentgit.doctor.finding import Finding, finding_from_error
from agentgit.errors import AgentGitError
from agentgit.workspace.workspace import Workspace

# In the order of fixing: each may need those before it to be sound.
CHECKS: dict[str, Callable[[Workspace], Iterable[Finding]]] = {
    "settings": setup_checks.check_settings,
    "remote": setup_checks.check_remote,
    "objects": store_checks.check_objects,
    "refs": store_checks.check_refs,
    "records": store_checks.check_records,
    "purges": store_checks.check_purges,
    "index": store_checks.check_index,
    "hooks": setup_checks.check_hooks,
    "clients": client_checks.check_clients,
    "permissions": client_checks.check_permissions,
    "set-aside": setup_checks.check_set_aside,
}


def examine(workspace: Workspace, fix: bool = False) -> list[Finding]:
    """Returns what is wrong with the clone. With `fix`, each finding says if it is now fixed."""
    if fix:
        workspace.require_writable()
    findings: list[Finding] = []
    for check in CHECKS:
        reported = {finding.problem for finding in findings}  # one bad setting stops many checks
        found = [each for each in _run_check(workspace, check) if each.problem not in reported]
        if fix and any(finding.is_fixable for finding in found):
            found = _fix_and_check_again(workspace, check, found)
        findings += found
    return findings


def _run_check(workspace: Workspace, check: str) -> list[Finding]:
    """An error that stops the check is its last finding."""
    findings: list[Finding] = []
    try:
        findings.extend(CHECKS[check](workspace))
    except (AgentGitError, OSError) as error:
        findings.append(finding_from_error(str(error)))
    return [finding._replace(check=check) for finding in findings]


def _fix_and_check_again(workspace: Workspace, check: str, found: list[Finding]) -> list[Finding]:
    """A finding counts as fixed only if its check no longer makes it."""
    tried = [_try_fix(finding) for finding in found]
    remaining = {finding.problem: finding for finding in _run_check(workspace, check)}
    findings = []
    for finding in tried:
        is_gone = remaining.pop(finding.problem, None) is None
        findings.append(finding._replace(fixed=is_gone and finding.is_fixable))
    return [*findings, *remaining.values()]  # a fix may have uncovered more


def _try_fix(finding: Finding) -> Finding:
    """Returns the finding, with the failure as its remedy if its fix fails."""
    if finding.fix is None:
        return finding
    try:
        finding.fix()
    except (AgentGitError, OSError) as error:
        return finding._replace(remedy=f"--fix failed: {error}")
    return finding
