"""Verify every record, and check the refs, remote, index, hooks and clients.

Each finding names its remedy. The exit code is 1 while an error remains; warnings leave it 0.
Without --fix it uses no network and changes nothing. --fix never publishes.
"""

from agentgit.cli.output import Row, emit, plural, show
from agentgit.cli.parser import Call, Parser
from agentgit.service.doctor import CHECK_NAMES, Finding, examine_clone

WRITES = True
_STYLES = {"error": "bold red", "warning": "yellow", "fixed": "green"}


def configure(parser: Parser) -> None:
    parser.add_argument("--fix", action="store_true", help="mend what can be mended here")


def run(call: Call) -> int:
    findings = examine_clone(call.caller, fix=call.fix and not call.dry_run)
    errors = sum(finding.is_remaining_error for finding in findings)
    if call.json:
        emit(*(finding.as_json() for finding in findings))
    else:
        rows = _rows(findings, is_dry_fix=call.fix and call.dry_run)
        rows.append(f"Checked {', '.join(CHECK_NAMES)}: {_conclusion(findings, errors)}")
        show(call.caller, rows)
    return 1 if errors else 0


def _rows(findings: list[Finding], is_dry_fix: bool) -> list[Row]:
    rows: list[Row] = []
    for finding in findings:
        state = "fixed" if finding.fixed else finding.severity
        rows.append([(f"{state:8}", _STYLES[state]), (f"{finding.check}: {finding.problem}", "")])
        if is_dry_fix and finding.is_fixable:
            rows.append(f"{'':8}--fix would mend this")
        elif not finding.fixed:
            rows.append(f"{'':8}{finding.remedy}")
    return rows


def _conclusion(findings: list[Finding], errors: int) -> str:
    if errors:
        return plural(errors, "error")
    return "no error remains" if findings else "all sound"
