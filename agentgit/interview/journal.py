"""An interview's entries in the journal: a plan when it starts, and an outcome when it ends.

The outcome is what says that it has ended, so a kill just after a commit cannot commit it twice.
"""

from agentgit.index.index import Index
from agentgit.index.queries import Filter, select
from agentgit.interview.draft import Draft, Exchange
from agentgit.interview.turn import Turn
from agentgit.model.ids import RecordId
from agentgit.model.kinds import MAX_SUMMARY, validate
from agentgit.model.record import Json, Record

_TAG = "interview"


def opening_entry(title: str) -> Json:
    return validate({"kind": "plan", "summary": _summary("Interview", title), "tags": [_TAG]})


def abandoned_entry(turn: Turn, reason: str) -> Json:
    """It keeps no answer, since nobody agreed to store them."""
    summary = _summary("Abandoned the interview", turn.title)
    return _outcome(turn, {"summary": summary, "passed": False, "detail": reason}, {})


def committed_entry(draft: Draft, turn: Turn, feature: RecordId) -> Json:
    """The answers are in it as text, for people and search, and again as data."""
    transcript = [f"Idea: {draft.idea}"]
    transcript += [f"Q: {each.question}\nA: {each.answer}" for each in draft.answers]
    entry = {"summary": _summary("Planned", turn.title), "passed": True}
    kept = {"answers": [exchange._asdict() for exchange in draft.answers], "weak": turn.weak}
    content = _outcome(turn, entry | {"detail": "\n\n".join(transcript)}, kept)
    return content | {"links": {"about": [feature]}}


def ended_interview(index: Index, interview_id: str) -> Turn | None:
    """The interview as its outcome tells it; None if it has none."""
    wanted = Filter(kinds=["outcome"], tags=[f"{_TAG}:{interview_id}"])
    found = select(index, wanted, 1)
    return ended_by(found[0], interview_id) if found else None


def ended_by(record: Record, interview_id: str) -> Turn:
    """The record may be anyone's, so no field is trusted to have its type."""
    kept = _object(record.fields.get("interview"))
    answers = kept.get("answers")
    rows = map(_object, answers if isinstance(answers, list) else [])
    return Turn(
        interview=interview_id,
        state="committed" if record.fields.get("passed") else "abandoned",
        phase=str(kept.get("phase", "")),
        feature=str(kept.get("feature", "")),
        title=record.summary.partition(": ")[2],
        answers=[Exchange(*(str(row.get(key, "")) for key in Exchange._fields)) for row in rows],
        weak={name: str(why) for name, why in _object(kept.get("weak")).items()},
        record=record,
    )


def _outcome(turn: Turn, entry: Json, kept: Json) -> Json:
    content = validate(entry | {"kind": "outcome", "tags": [_TAG, f"{_TAG}:{turn.interview}"]})
    return content | {"interview": {"feature": turn.feature, "phase": turn.phase} | kept}


def _summary(label: str, title: str) -> str:
    return f"{label}: {title}"[:MAX_SUMMARY]


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}
