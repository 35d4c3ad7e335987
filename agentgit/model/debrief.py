"""A debrief: a verbatim Markdown body under front matter, in agent-memory's schema version 1."""

import re
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.encoding import MalformedRecordError
from agentgit.model.ids import record_id
from agentgit.model.record import DebriefRecord

MAX_DEBRIEF_BYTES = 4 << 20
CONFLICTS = ".conflicts"

# Each rule is a pattern, and the same in words.
_NAME = (r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}", "up to 64 letters, digits, '.', '_' or '-'")
_TIME = (r"[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}Z", "a time like 2026-03-01T09:00:00Z")
_RULES = {
    "project": (
        r"(?![.\s])[^/\\\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]{1,100}(?<!\s)",
        "up to 100 characters with no slash, control character, leading dot or outer space",
    ),
    "agent": _NAME,
    "runtime": _NAME,
    "session": (r"[a-z0-9]{1,32}", "up to 32 lower-case letters and digits"),
    "started_utc": _TIME,
    "ended_utc": _TIME,
}
# Names that some file system takes for `.git` and its kin. `git fsck` rejects them in a tree.
_RESERVED = r"(?i)[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]+\..*|g\w{0,5}~\d+[ .]*(:.*)?"
_FRONT_MATTER = rb"---\nschema_version: (\d{1,9})\n((?:[^\n]{1,1000}\n){1,100}?)---\n"
_KEY_AND_VALUE = r"(?m)^(\w+): '(.*)'$"
_TITLE_WITHIN_LINES = 200
_MAX_TITLE = 200


class Debrief(NamedTuple):
    """A debrief's front matter and its body."""

    project: str
    agent: str
    runtime: str
    session: str
    started_utc: str
    ended_utc: str
    body: bytes

    @property
    def path(self) -> str:
        """Where it belongs in the tree of `refs/agent/debriefs`."""
        year, month, day = self.started_utc[:10].split("-")
        return f"{self.project}/{year}/{month}/{year}{month}{day}-{self.agent}-{self.session}.md"

    @property
    def content_sha256(self) -> str:
        # Imported late: it loads OpenSSL, and most commands hash no debrief.
        import hashlib

        return hashlib.sha256(self.body).hexdigest()

    def check(self) -> None:
        """Raise an error that names the first rule that it breaks."""
        for name, (pattern, wanted) in _RULES.items():
            value = getattr(self, name)
            if not re.fullmatch(pattern, value):
                raise AgentGitError(f"the {name} {value[:80]!r} is not valid; use {wanted}")
        if re.fullmatch(_RESERVED, self.project):
            raise AgentGitError(f"git reserves the name {self.project!r}; pass another --project")
        if self.ended_utc < self.started_utc:
            raise AgentGitError("the debrief ends before it starts; check --started and --ended")
        if len(self.body) > MAX_DEBRIEF_BYTES:
            raise AgentGitError("the debrief is over 4 MiB; shorten it")
        try:
            text = self.body.decode()
        except UnicodeDecodeError as error:
            line = self.body.count(b"\n", 0, error.start) + 1
            raise AgentGitError(
                f"line {line} of the debrief is not UTF-8; save it as UTF-8"
            ) from None
        if not text.removeprefix("\ufeff").strip():
            raise AgentGitError("the debrief is empty; give its text in a file, or on stdin")

    def encode(self) -> bytes:
        """Its stored bytes."""
        values = {name: getattr(self, name) for name in _RULES}
        values["content_sha256"] = self.content_sha256
        lines = "".join(f"{name}: {_quoted(value)}\n" for name, value in values.items())
        return f"---\nschema_version: 1\n{lines}immutable: true\n---\n".encode() + self.body


def _quoted(text: str) -> str:
    """Text in YAML's single quotes."""
    return "'" + text.replace("'", "''") + "'"


def stated_content_sha256(data: bytes) -> str:
    """The hash of its body that a stored debrief gives, read without checking anything."""
    return data[:8000].partition(b"\ncontent_sha256: '")[2][:64].decode(errors="replace")


def parse_debrief(data: bytes) -> Debrief:
    """Parse stored bytes. A later schema is read for the keys that this one shares with it."""
    front = re.match(_FRONT_MATTER, data)
    if not front:
        raise MalformedRecordError("it has no debrief front matter")
    pairs = re.findall(_KEY_AND_VALUE, front[2].decode(errors="replace"))
    values = {key: value.replace("''", "'") for key, value in pairs}
    if missing := [name for name in _RULES if name not in values]:
        raise MalformedRecordError(f"its front matter has no quoted {missing[0]}")
    debrief = Debrief(body=data[front.end() :], **{name: values[name] for name in _RULES})
    try:
        debrief.check()
    except AgentGitError as error:
        raise MalformedRecordError(str(error).partition(";")[0]) from None
    if values.get("content_sha256") != debrief.content_sha256:
        raise MalformedRecordError("its body does not match its content_sha256")
    if int(front[1]) == 1 and debrief.encode() != data:
        raise MalformedRecordError("its front matter is not the nine keys of schema 1, in order")
    return debrief


def debrief_record(data: bytes) -> DebriefRecord:
    """A stored debrief with the fields that every record has. Its text is in `body`."""
    debrief = parse_debrief(data)
    body = debrief.body.decode()
    fields = {
        **debrief._asdict(),
        "body": body,
        "kind": "debrief",
        "summary": _title(body),
        "time": debrief.ended_utc,
        "path": debrief.path,
        "content_sha256": debrief.content_sha256,
    }
    return DebriefRecord(record_id(data), fields)


def _title(body: str) -> str:
    """The first line that is more than Markdown's marks."""
    for line in re.split(r"\r\n?|\n", body, maxsplit=_TITLE_WITHIN_LINES)[:_TITLE_WITHIN_LINES]:
        text = line.strip("#\ufeff \t\r")
        if text.strip("-="):
            return text[:_MAX_TITLE]
    return "Debrief"


def conflict_path(path: str, debrief_id: str) -> str:
    """Where a debrief goes when another was published at its path first."""
    return f"{CONFLICTS}/{path}/{debrief_id}.md"
