"""The rules for a commit message: widths, the blank line, footers and Conventional Commits."""

import re
from collections.abc import Iterator

from agentgit.guard.findings import ERROR, WARN, Finding, suggest_git
from agentgit.guard.message_file import TRAILER, CommitMessage
from agentgit.guard.settings import MessageRules

_WRITTEN_BY_GIT = (
    r"(fixup|squash|amend)! |(Revert|Reapply) \"|Squashed commit of the following:"
    r"|Merge (branch|branches|tag|tags|commit|remote-tracking branch|pull request) "
)
_CONVENTIONAL_SUBJECT = r"([\w-]+)(\([^()]+\))?!?: \S"
_FOOTER = r"([A-Za-z0-9][A-Za-z0-9-]*|BREAKING CHANGE)(?:[ \t]*:[ \t]*| #)\S"
_CANNOT_BE_WRAPPED = (
    r"\t| {4}|\$ "  # code
    r"|>|\|"  # a quote, or a table
    r"|\(cherry picked from "
    r"|[A-Z]\w*(-\w+)+: "  # a trailer, which ours may have moved out of the last paragraph
    r"|.*\w://\S"  # a URL
    r"|\s*(?:[-*]\s+|\[\w+\]:?\s+)?\S+$"  # one long word
)


def broken_rules(message: CommitMessage, rules: MessageRules) -> list[Finding]:
    """Return a finding for each broken rule. The last says how to write the message again."""
    if message.is_blank or re.match(_WRITTEN_BY_GIT, message.lines[0]):
        return []
    findings: list[Finding] = []
    last_error = None
    for rule, problem in _problems(message.lines, rules):
        if rule in rules.configured:
            last_error = len(findings)
            findings.append(Finding(ERROR, rule, problem))
        else:
            findings.append(Finding(WARN, rule, problem))
    if last_error is not None:
        retry = suggest_git("commit", "--edit", "--file", message.path)
        note = "your message is kept; edit it with the same flags as before"
        findings[last_error] = findings[last_error]._replace(mend=[retry], note=note)
    elif findings:
        findings[-1] = findings[-1]._replace(mend=[suggest_git("commit", "--amend", "--only")])
    return findings


def _problems(lines: list[str], rules: MessageRules) -> Iterator[tuple[str, str]]:
    """Yield the name of each broken rule, and what is wrong."""
    subject = lines[0]
    if 0 < rules.subject_length < len(subject):
        limit = rules.subject_length
        yield "subject-length", f"the subject has {len(subject)} characters; keep it to {limit}"
    if rules.blank_line and len(lines) > 1 and lines[1]:
        yield "blank-line", "line 2 is not blank; leave an empty line after the subject"
    footers = _footers(lines)
    if rules.body_wrap and (long := _long_lines(lines, footers, rules.body_wrap)):
        numbers = ", ".join(map(str, long[:8]))
        which = f"line {numbers} is" if len(long) == 1 else f"lines {numbers} are"
        yield "body-wrap", f"{which} over {rules.body_wrap} characters; wrap the body"
    present = {name.lower() for name in footers.values()}
    for name in rules.footers:
        if name.lower() not in present:
            yield "footers", f"there is no `{name}:` line in the last paragraph; add one"
    if rules.types and not _is_conventional(subject, rules.types):
        types = ", ".join(rules.types)
        yield "conventional", f"write the subject as `type(scope): summary`; the types: {types}"


def _is_conventional(subject: str, types: list[str]) -> bool:
    match = re.match(_CONVENTIONAL_SUBJECT, subject)
    return match is not None and match[1].lower() in map(str.lower, types)


def _footers(lines: list[str]) -> dict[int, str]:
    """Return the name of each footer in the body's last paragraph, by its line number.

    A paragraph that holds only our trailer does not count, since the author did not write it.
    """
    end = len(lines)
    while end > 1 and lines[end - 1].startswith(f"{TRAILER}: "):
        end -= 1
    if not lines[end - 1]:
        lines = lines[: end - 1]
    footers: dict[int, str] = {}
    is_in_body = False
    for number, line in enumerate(lines, 1):
        if not line:
            is_in_body = True
            footers.clear()
        elif is_in_body and (match := re.match(_FOOTER, line)):
            footers[number] = match[1]
    return footers


def _long_lines(lines: list[str], footers: dict[int, str], width: int) -> list[int]:
    """Return the numbers of the body's lines that are too long, and could be wrapped."""
    long = []
    is_fenced = False
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith(("```", "~~~")):
            is_fenced = not is_fenced
            continue
        if number == 1 or is_fenced or number in footers:
            continue
        if len(line) > width and not re.match(_CANNOT_BE_WRAPPED, line):
            long.append(number)
    return long
