"""The arguments that each tool takes."""

from agentgit.model.kinds import KINDS, MAX_SUMMARY, MIN_DETAIL, NEEDS_DETAIL, Field
from agentgit.model.record import Json

# Tokens in a reply.
DEFAULT_BUDGET = 2000
MIN_BUDGET = 200
MAX_BUDGET = 20_000


def _text(meaning: str, **more: object) -> Json:
    return {"type": "string", "description": meaning, **more}


def _texts(meaning: str, **items: object) -> Json:
    return {"type": "array", "items": {"type": "string", **items}, "description": meaning}


def _objects(meaning: str) -> Json:
    return {"type": "array", "items": {"type": "object"}, "description": meaning}


def _number(meaning: str, least: int, **more: object) -> Json:
    return {"type": "integer", "minimum": least, "description": meaning, **more}


def _flag(meaning: str) -> Json:
    return {"type": "boolean", "description": meaning}


def _object(*required: str, **properties: Json) -> Json:
    schema: Json = {"type": "object", "properties": properties, "additionalProperties": False}
    if required:
        schema["required"] = list(required)
    return schema


def needed_by(kind: str) -> list[str]:
    """Return the fields that an entry of this kind must have, beside its summary."""
    names = [field.name for field in KINDS[kind] if field.required]
    return [*names, "detail"] if kind in NEEDS_DETAIL else names


def _of_kind(kind: str, field: Field) -> Json:
    meaning = f"{'Required' if field.required else 'Only'} for {kind}: {field.meaning}"
    if field.boolean:
        return _flag(meaning)
    if field.choices:
        return _text(meaning, enum=list(field.choices))
    return _text(meaning)


def _requirements() -> Json:
    """Return what each kind needs as nested conditions: model APIs refuse `oneOf` and `allOf`."""
    chain: Json = {}
    for kind in reversed([kind for kind in KINDS if needed_by(kind)]):
        condition = {"properties": {"kind": {"const": kind}}, "required": ["kind"]}
        otherwise = {"else": chain} if chain else {}
        chain = {"if": condition, "then": {"required": needed_by(kind)}} | otherwise
    return chain


_BUDGET = _number(f"Tokens in the reply; default {DEFAULT_BUDGET}", MIN_BUDGET, maximum=MAX_BUDGET)
_FILE = _text("A file, from the top of the repository")
_REVISION = _text("A commit; by default, the working file")
_PATHS = _texts("Files or folders, from the top of the repository")
_NEEDS = "; ".join(
    f"{kind} needs {', '.join(needed_by(kind))}" for kind in KINDS if needed_by(kind)
)

JOURNAL = (
    _object(
        "kind",
        "summary",
        kind=_text(f"What it is. {_NEEDS}", enum=list(KINDS)),
        summary=_text("One line", maxLength=MAX_SUMMARY),
        detail=_text(f"Context and evidence. {MIN_DETAIL}+ characters for a decision or dead_end"),
        at=_texts(
            "Its code: PATH, PATH:A-B or PATH::FUNCTION, from the top of the repository. Default "
            "for a decision, finding, assumption or risk: the lines you just changed; [] for none"
        ),
        tags=_texts("Words to find it by"),
        **{field.name: _of_kind(kind, field) for kind in KINDS for field in KINDS[kind]},
        supersedes=_texts("Ids of records that this one replaces"),
        answers=_texts("Ids of questions or risks that this one settles"),
        depends_on=_texts("Ids of records that must hold for this one to"),
        contradicts=_texts("Ids of records that this one disputes"),
        task=_text("The id or ticket of the task that it belongs to"),
        more=_objects("Further entries, with these same fields. All are stored, or none"),
    )
    | _requirements()
)
DEBRIEF = _object(
    body=_text("Markdown: what was done, what was decided, what failed, and what is left"),
    answers={"type": "object", "description": "Stores the draft: text by question id, or {}"},
    supersedes=_texts("Ids of earlier debriefs that this one corrects"),
)
SEARCH = _object(
    query=_text("Words, or a question; without it, the newest records"),
    range=_text("Only the records behind these commits, as A..B"),
    stats=_flag("Count the records, in place of listing them"),
    kinds=_texts("Only these kinds", enum=[*KINDS, "debrief", "task", "node"]),
    paths=_PATHS,
    limit=_number("The most records; 10 by default", 1, maximum=100),
    budget=_BUDGET,
)
BRIEF = _object(paths=_PATHS, task=_text("A task's id or ticket, or any text"), budget=_BUDGET)
BLAME = _object(
    "path",
    path=_FILE,
    start=_number("The first line", 1),
    end=_number("The last line", 1),
    revision=_REVISION,
    budget=_BUDGET,
)
WHY = _object(
    "path", "line", path=_FILE, line=_number("A line", 1), revision=_REVISION, budget=_BUDGET
)
CHECK = _object(
    range=_text("A..B, or one commit; by default, all that is uncommitted"),
    staged=_flag("Only what is staged"),
    budget=_BUDGET,
)
REVIEW = _object(
    "action",
    "ids",
    action={"type": "string", "enum": ["confirm", "retire"]},
    ids=_texts("Records") | {"minItems": 1, "maxItems": 100},
    at=_texts("For confirm: where its code is now, if it cannot be found"),
    reason=_text("Why it is retired, or why a provisional dead end failed"),
)
SHOW = _object(
    "id",
    id=_text("A record's id, or any unique prefix"),
    offset=_number("Where to go on from in a long record, as its last reply said", 0),
    budget=_BUDGET,
)
SYNC = _object()
TASKS = _object(ready=_flag("Only those not begun that wait on nothing"), budget=_BUDGET)
TASK = _object(
    "action",
    action=_text(
        "add needs title; start and done need task; block needs task and note",
        enum=["add", "start", "block", "done"],
    ),
    title=_text("For add: one line"),
    depends_on=_texts("For add: tasks that come first"),
    ticket=_text("For add: its key or URL in the team's tracker"),
    task=_text("The task's name, id or ticket"),
    note=_text("What is required, how you mean to do it, what blocks it, or how it turned out"),
    force=_flag("Even if it waits on another, is taken, or is done"),
)

_WORD = {"type": "string"}
_MAX_CHANGES = 500
GRAPH = _object(
    node=_text("Its name, ticket or id"),
    depth=_number("How many edges away to go; 1 by default", 1),
    type=_text("For a list: only this type"),
    as_of=_text("A day, to see the plan as it was"),
    budget=_BUDGET,
)
GRAPH_EDIT = _object(
    nodes={
        "type": "array",
        "maxItems": _MAX_CHANGES,
        "items": _object(
            "name",
            name=_text("A slug; for an edit, also a ticket or id"),
            type=_text("Only to add one: epic, feature, task, decision, constraint and so on"),
            **dict.fromkeys(("title", "body", "status", "owner", "rename"), _WORD),
        ),
    },
    edges={
        "type": "array",
        "maxItems": _MAX_CHANGES,
        "items": _object(
            "from",
            "type",
            "to",
            type=_text("Such as child_of, blocked_by, depends_on or constrained_by"),
            **dict.fromkeys(("from", "to", "valid_from", "valid_until"), _WORD),
            remove={"type": "boolean"},
        ),
    },
)
INTERVIEW = _object(
    "action",
    action=_text(
        "start needs text, and the rest need id. commit only when the person agrees",
        enum=["start", "answer", "status", "commit", "abandon"],
    ),
    text=_text("For start, the idea; for abandon, why"),
    name=_text("For start: the feature's name"),
    id=_text("The interview's id, or its feature's name"),
    answers={"type": "object", "description": "The person's words, by question id"},
    nodes=_objects("Each {type, name, title, body, status, owner}. A name given again is adjusted"),
    edges=_objects("Each {from, type, to}, by name"),
    unlink=_objects("Edges to take out of the draft"),
    drop=_texts("Nodes to take out of the draft"),
)
