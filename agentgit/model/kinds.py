"""The eight kinds of journal entry, and what each must say."""

from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.record import Json

MAX_SUMMARY = 500
MAX_TAG = 100
MIN_DETAIL = 50
LINKS = ("supersedes", "answers", "depends_on", "contradicts")
_YES = ("true", "yes", "y", "1")
_NO = ("false", "no", "n", "0")
_COMMON_FIELDS = {"kind", "summary", "detail", "tags"}


class Field(NamedTuple):
    """One field that belongs to a kind. It is text, one of `choices`, or yes-or-no."""

    name: str
    meaning: str
    required: bool = True
    choices: tuple[str, ...] = ()
    boolean: bool = False

    @property
    def flag(self) -> str:
        """Its option on the command line."""
        return "--" + self.name.replace("_", "-")

    def example(self) -> str:
        """Its option, with a value that would be accepted."""
        if self.boolean:
            return f"{self.flag} yes"
        if self.choices:
            return f"{self.flag} {self.choices[0]}"
        return f"{self.flag} {self.meaning!r}"

    def read(self, value: object) -> str | bool:
        """A value as it is stored. Raises ValueError if the field does not take it."""
        word = str(value).strip().lower()
        if self.boolean:
            if word in _YES or word in _NO:
                return word in _YES
            raise _not_taken(self.flag, "yes or no", value)
        if self.choices:
            if word in self.choices:
                return word
            raise _not_taken(self.flag, ", ".join(self.choices), value)
        return _text(self.flag, value)


def _text(flag: str, value: object) -> str:
    if not isinstance(value, str):
        raise _not_taken(flag, "text", value)
    return value.strip()


def _not_taken(flag: str, allowed: str, value: object) -> ValueError:
    return ValueError(f"{flag} takes {allowed}, not {str(value)[:40]!r}")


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
    """A kind as it is stored, however it was typed: `Dead-End` is `dead_end`."""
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
    given = {name: value for name, value in entry.items() if value is not None}
    try:
        return _content(kind, given)
    except ValueError as problem:
        raise AgentGitError(f"{problem}; try: {example(kind)}") from None


def _content(kind: str, entry: Json) -> Json:
    own = {field.name: field for field in KINDS[kind]}
    if unknown := sorted(entry.keys() - own.keys() - _COMMON_FIELDS):
        raise ValueError(f"the kind {kind} has no field {unknown[0][:40]!r}")
    summary = " ".join(_text("--summary", entry.get("summary", "")).split())
    if not summary:
        raise ValueError("the summary is empty")
    if len(summary) > MAX_SUMMARY:
        raise ValueError(f"the summary is over {MAX_SUMMARY} characters, so move some to --detail")
    detail = _text("--detail", entry.get("detail", "")).replace("\r\n", "\n")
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
