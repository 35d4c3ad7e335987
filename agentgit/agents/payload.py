"""Reads the JSON that a client sends to a hook, in which any field may be missing or malformed."""

import json

from agentgit.model.record import Json


class Payload:
    """A JSON object. A field of the wrong type reads as empty, and so does what is no object."""

    def __init__(self, value: object) -> None:
        self.fields: Json = value if isinstance(value, dict) else {}

    def text(self, *names: str) -> str:
        """Returns the first of these fields that holds any text."""
        for name in names:
            value = self.fields.get(name)
            if isinstance(value, str) and value:
                return value
        return ""

    def flag(self, name: str) -> bool:
        return bool(self.fields.get(name))

    def items(self, name: str) -> list[object]:
        value = self.fields.get(name)
        return value if isinstance(value, list) else []

    def section(self, name: str) -> "Payload":
        return Payload(self.fields.get(name))

    def decoded(self, name: str) -> "Payload":
        """Returns the object in a field that holds JSON inside a string."""
        try:
            return Payload(json.loads(self.text(name)))
        except (ValueError, RecursionError):
            return Payload(None)

    def file_bytes(self, name: str) -> bytes | None:
        """Returns the file that a field quotes, unless the client failed to decode it as UTF-8."""
        text = self.fields.get(name)
        if not isinstance(text, str) or "\ufffd" in text:
            return None
        return text.encode(errors="replace")
