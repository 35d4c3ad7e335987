"""Verify every record, and check the refs, remote, index, hooks and clients.

Each finding names its remedy. The exit code is 1 while an error remains; warnings leave it 0.
Without --fix it uses no network and changes nothing. --fix never publishes.
"""

from __future__ import annotations

from agentgit.cli.output import Row, emit, plural, show
from agentgit.cli.parser import Call, Parser

WRITES = True
_STYLES = {"error": "bold red", "warning": "yellow", "fixed": "green"}


def configure(parser: Parser) -> None:
    parser.add_argument("--fix", action="store_true", help="mend what can be mended here")


def run(call: Call) -> int:
    from agentgit.doctor.examine import CHECKS, examine
    from agentgit.doctor.finding import ERROR

    findings = examine(call.workspace, call.fix and not call.dry_run)
    errors = sum(finding.severity == ERROR and not finding.fixed for finding in findings)
    if call.json:
        emit(*(finding.as_json() for finding in findings))
        return int(bool(errors))
    rows: list[Row] = []
    for finding in findings:
        state = "fixed" if finding.fixed else finding.severity
        rows.append([(f"{state:8}", _STYLES[state]), (f"{finding.check}: {finding.problem}", "")])
        if not finding.fixed:
            would = call.fix and call.dry_run and finding.mend
            rows.append(f"{'':8}{'--fix would mend this' if would else finding.remedy}")
    verdict = plural(errors, "error") if errors else "no error remains" if findings else "all sound"
    show(call.caller, [*rows, f"Checked {', '.join(CHECKS)}: {verdict}"])
    return int(bool(errors))
