"""A finished document."""

from typing import NamedTuple

from agentgit.model.ids import RecordId
from agentgit.model.record import Json

PRECEDENCE = "Where they disagree, the code outranks a record, and a record outranks this page."


class Document(NamedTuple):
    """A document in Markdown."""

    name: str
    text: str
    records: list[RecordId]  # those that it cites
    left_out: int  # how many records there was no room for

    def as_json(self) -> Json:
        return {
            "document": self.name,
            "text": self.text,
            "records": self.records,
            "left_out": self.left_out,
        }
