"""Writes the draft of a debrief. Every line of it is a record, a commit or the writer's answer."""

from collections.abc import Callable, Mapping

from agentgit.errors import AgentGitError
from agentgit.model.ids import short_id
from agentgit.model.markdown import cite, inline_with_paths, path_name, section
from agentgit.model.record import (
    AssumptionRecord,
    DeadEndRecord,
    DecisionRecord,
    FindingRecord,
    Json,
    OutcomeRecord,
    PlanRecord,
    QuestionRecord,
    Record,
    RiskRecord,
)
from agentgit.model.redact import Redactor
from agentgit.writing.debrief_gaps import find_gaps
from agentgit.writing.session_work import SessionWork

_NOTHING = "Nothing was recorded."
_ROOT_CAUSE_TAGS = ("root-cause", "root_cause")

# The answer to each gap, by the record's id or the path that it is about. It may be empty.
Answers = dict[str, str]


class Draft:
    """A debrief that is not stored yet, with the questions that would complete it."""

    def __init__(self, work: SessionWork, redactor: Redactor, warn: Callable[[str], None]) -> None:
        self.by_agent = work.by_agent
        self.gaps = find_gaps(work)
        self._work = work
        self._redactor = redactor
        self._warn = warn

    def as_json(self) -> Json:
        questions = [gap._asdict() for gap in self.gaps]
        return {"session": self._work.session, "draft": self.text(), "questions": questions}

    def text(self, answers: Mapping[str, object] | None = None) -> str:
        """Return the Markdown, with secrets masked. `answers` are keyed by their gaps' ids."""
        markdown = _markdown(self._work, self._checked(answers or {}))
        rules_hit: list[str] = []
        masked = self._redactor.mask({"body": markdown}, rules_hit)
        if rules_hit:
            self._warn("masked what looks like a secret; if it is real, rotate it")
        return str(masked["body"])

    def _checked(self, given: Mapping[str, object]) -> Answers:
        subjects = {gap.id: gap.about for gap in self.gaps}
        answers = dict.fromkeys(subjects.values(), "")
        for gap_id, answer in given.items():
            if gap_id not in subjects:
                raise AgentGitError(f"no question has the id {gap_id[:80]!r}; see `--draft --json`")
            if not isinstance(answer, str | None):
                raise AgentGitError(f"the answer to {gap_id!r} is not text; put it in quotes")
            answers[subjects[gap_id]] = (answer or "").strip()
        return answers


def _markdown(work: SessionWork, answers: Answers) -> str:
    files = [_file_item(work, path, answers) for path in work.files]
    dead_ends = [_item(record, record.failure_mode) for record in work.of_kind(DeadEndRecord)]
    open_plans = [plan for plan in work.of_kind(PlanRecord) if plan.id in answers]
    lines = [
        _title(work),
        *section("Root cause", _root_causes(work), _NOTHING),
        *section("Files changed", files, _NOTHING),
        *section("Behaviour changed", _behaviour(work), _NOTHING),
        *section("Checks run", _checks(work), _NOTHING),
        *section("Remaining risks", _risks(work, answers), _NOTHING),
        *section("Conflicts with intent", _conflicts(work), _NOTHING),
        *section("Dead ends", dead_ends),
        *section("Other findings", _other_findings(work)),
        *section("Plans with no outcome on record", [_item(p, answers[p.id]) for p in open_plans]),
    ]
    return "\n".join(lines) + "\n"


def _title(work: SessionWork) -> str:
    plans = work.of_kind(PlanRecord)
    if not plans:
        return "# Handoff"
    return f"# Handoff: {inline_with_paths(plans[0].summary.removeprefix('Started: '))}"


def _is_root_cause(finding: FindingRecord) -> bool:
    return any(tag.lower() in _ROOT_CAUSE_TAGS for tag in finding.tags)


def _root_causes(work: SessionWork) -> list[str]:
    findings = work.of_kind(FindingRecord)
    causes = [_item(finding) for finding in findings if _is_root_cause(finding)]
    if causes or not findings:
        return causes
    return ["No finding is tagged root-cause. The session found:", "", *map(_item, findings)]


def _other_findings(work: SessionWork) -> list[str]:
    findings = work.of_kind(FindingRecord)
    if not any(map(_is_root_cause, findings)):
        return []  # all are listed under the root cause
    return [_item(finding) for finding in findings if not _is_root_cause(finding)]


def _file_item(work: SessionWork, path: str, answers: Answers) -> str:
    reasons = [
        f"{inline_with_paths(record.summary)}{cite(record)}" for record in work.reasons_for(path)
    ]
    if answers.get(path):
        reasons.append(inline_with_paths(answers[path]))
    return f"- {path_name(path)}: {'; '.join(reasons) or 'no reason was recorded'}"


def _behaviour(work: SessionWork) -> list[str]:
    lines = []
    for commit, subject in work.commit_subjects.items():
        lines.append(f"- {inline_with_paths(subject)} (commit {short_id(commit)})")
    for decision in work.of_kind(DecisionRecord):
        lines.append(_item(decision, f"{decision.chosen}, since {decision.rationale}"))
    finished_tasks = [outcome for outcome in work.of_kind(OutcomeRecord) if outcome.move]
    return lines + [_item(outcome) for outcome in finished_tasks]


def _checks(work: SessionWork) -> list[str]:
    checks = [outcome for outcome in work.of_kind(OutcomeRecord) if not outcome.move]
    verdicts = {True: "passed", False: "failed", None: ""}
    return [_item(check, verdicts[check.passed]) for check in checks]


def _risks(work: SessionWork, answers: Answers) -> list[str]:
    lines = [_item(risk, risk.severity) for risk in work.unanswered(RiskRecord)]
    for question in work.unanswered(QuestionRecord):
        lines.append(_item(question, answers[question.id] or "unanswered"))
    for assumption in work.unanswered(AssumptionRecord):
        lines.append(_item(assumption, "an assumption"))
    return lines


def _conflicts(work: SessionWork) -> list[str]:
    """List the entries that are disputed, or that overturn another session's."""
    own = {record.id for record in work.records}
    lines = []
    for endings in work.standing:
        record = endings.record
        notes = [str(conflict) for conflict in endings.conflicts]
        if "confirms" not in record.links:
            superseded = record.links.get("supersedes", ())
            notes += [f"supersedes {short_id(other)}" for other in superseded if other not in own]
        if notes:
            lines.append(_item(record, "; ".join(notes)))
    return lines


def _item(record: Record, note: str = "") -> str:
    aside = f" ({inline_with_paths(note)})" if note else ""
    return f"- {inline_with_paths(record.summary)}{aside}{cite(record)}"
