"""The commit-msg run: names the session that wrote the commit, and checks the message."""

from agentgit.git.commit_state import is_merging
from agentgit.guard.findings import Finding, skip_if_asked
from agentgit.guard.message_file import CommitMessage
from agentgit.guard.message_rules import broken_rules
from agentgit.guard.settings import Settings
from agentgit.workspace.workspace import Workspace


def check_message(workspace: Workspace, path: str, git_pid: str = "") -> list[Finding]:
    """Add the trailer to the message in the file `path`, and return the rules that it breaks.

    With `git_pid`, an agent's commit is also prepared to go without waiting for its record.
    """
    repo = workspace.repo
    findings: list[Finding] = []
    # A merge's lines were written before, and its message is git's.
    if skip_if_asked(workspace, "commit-msg", findings) or is_merging(repo):
        return findings
    rules = Settings(workspace.config).message
    message = CommitMessage(repo, path)
    if workspace.writer.is_agent and not message.is_blank:
        # Imported late: a person's commit gets no trailer and no record.
        from agentgit.guard.agent_commit import prepare_agent_commit

        prepare_agent_commit(workspace, message if rules.trailer else None, git_pid)
        message = CommitMessage(repo, path)
    problems = broken_rules(message, rules)
    for rule in dict.fromkeys(problem.name for problem in problems):
        if skip_if_asked(workspace, rule, findings):
            problems = [problem for problem in problems if problem.name != rule]
    return findings + problems
