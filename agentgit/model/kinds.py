"""The eight kinds of journal entry, and what each must say."""

from __future__ import annotations

from agentgit.errors import AgentGitError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.model.record import Json

MAX_SUMMARY = 500
MAX_TAG = 100
MIN_DETAIL = 50
LINKS = ("supersedes", "answers", "depends_on", "contradicts")
_YES_NO = dict.fromkeys(("true", "yes", "y", "1"), True)
_YES_NO |= dict.fromkeys(("false", "no", "n", "0"), False)


class Field:
    """One field that belongs to a kind. It is text, one of `choices`, or yes-or-no."""

    def __init__(
        self,
        name: str,
        meaning: str,
        required: bool = True,
        choices: tuple[str, ...] = (),
        boolean: bool = False,
    ) -> None:
        self.name, self.meaning, self.required = name, meaning, required
        self.choices, self.boolean = choices, boolean
        self.flag = "--" + name.replace("_", "-")

    def example(self) -> str:
        value = "yes" if self.boolean else self.choices[0] if self.choices else repr(self.meaning)
        return f"{self.flag} {value}"

    def read(self, value: object) -> str | bool:
        word = str(value).strip().lower()
        if self.boolean and word in _YES_NO:
            return _YES_NO[word]
        if word in self.choices:
            return word
        if not self.boolean and not self.choices and isinstance(value, str):
            return value.strip()
        allowed = "yes or no" if self.boolean else ", ".join(self.choices) or "text"
        raise ValueError(f"{self.flag} takes {allowed}, not {str(value)[:40]!r}")


KINDS: dict[str, tuple[Field, ...]] = {
    "plan": (),
    "finding": (),
    "question": (),
    "assumption": (
        Field("polarity", "whether it helps", choices=("positive", "negative", "unknown")),
    ),
    "decision": (
        Field("chosen", "what was chosen"),
        Field("rationale", "why it was chosen"),
        Field("reversible", "whether it can be undone", boolean=True),
    ),
    "dead_end": (Field("approach", "what was tried"), Field("failure_mode", "how it failed")),
    "risk": (
        Field("severity", "how bad", required=False, choices=("low", "medium", "high", "blocker")),
    ),
    "outcome": (
        Field("passed", "whether the work succeeded", boolean=True),
        Field("commit", "the commit that holds the work", required=False),
        Field("final", "whether this closes the session", required=False, boolean=True),
    ),
}
REASON_KINDS = ("decision", "assumption")  # a change to their code calls for a review
NEEDS_DETAIL = ("decision", "dead_end")
_EXAMPLE_DETAIL = "the context, the alternatives and the evidence, in 50 characters or more"


def kind_name(typed: str) -> str:
    return typed.strip().lower().replace("-", "_").replace(" ", "_")


def example(kind: str) -> str:
    """A command line that would be accepted."""
    flags = [field.example() for field in KINDS[kind] if field.required]
    if kind in NEEDS_DETAIL:
        flags.append(f"--detail {_EXAMPLE_DETAIL!r}")
    return " ".join([f"git agent journal {kind} 'one-line summary'", *flags])


def validate(entry: Json) -> Json:
    """The content of an entry (kind, summary, detail, tags, the kind's fields), made regular."""
    kind = kind_name(str(entry.get("kind") or ""))
    if kind not in KINDS:
        cause = f"{kind[:40]!r} is not a kind" if kind else "the kind is missing"
        raise AgentGitError(f"{cause}; use one of {', '.join(KINDS)}, as in: {example('finding')}")
    try:
        return _content(kind, {k: v for k, v in entry.items() if v is not None})
    except ValueError as problem:
        raise AgentGitError(f"{problem}; try: {example(kind)}") from None


def _content(kind: str, entry: Json) -> Json:
    own = {field.name: field for field in KINDS[kind]}
    if strays := sorted(entry.keys() - own.keys() - {"kind", "summary", "detail", "tags"}):
        raise ValueError(f"the kind {kind} has no field {strays[0][:40]!r}")
    summary = " ".join(str(Field("summary", "").read(entry.get("summary", ""))).split())
    if not summary:
        raise ValueError("the summary is empty")
    if len(summary) > MAX_SUMMARY:
        raise ValueError(f"the summary is over {MAX_SUMMARY} characters, so move some to --detail")
    detail = str(Field("detail", "").read(entry.get("detail", ""))).replace("\r\n", "\n")
    content: Json = {"kind": kind, "summary": summary, "detail": detail}
    content["tags"] = _tags(entry.get("tags", []))
    content |= {name: field.read(entry[name]) for name, field in own.items() if name in entry}
    content = {name: value for name, value in content.items() if value not in ("", [])}
    missing = [field.flag for name, field in own.items() if field.required and name not in content]
    if kind in NEEDS_DETAIL and len(detail) < MIN_DETAIL:
        missing.append(f"--detail of {MIN_DETAIL}+ characters")
    if missing:
        raise ValueError(f"the kind {kind} needs {', '.join(missing)}")
    return content


def _tags(given: object) -> list[str]:
    items = [given] if isinstance(given, str) else given
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ValueError("tags must be a list of words")
    tags = sorted({tag.strip() for item in items for tag in item.split(",")} - {""})
    if any(len(tag) > MAX_TAG for tag in tags):
        raise ValueError(f"a tag is over {MAX_TAG} characters")
    return tags
