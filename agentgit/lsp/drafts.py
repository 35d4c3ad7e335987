"""A reason that is being written. The protocol cannot ask for text, so it is typed in a file.

Many editors save while one types, and a record cannot be changed. So a draft is stored only once
its last line has been deleted.
"""

import json
import os
import re
import tempfile

from agentgit.errors import AgentGitError
from agentgit.lsp.wording import label
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.kinds import MIN_DETAIL
from agentgit.model.record import Json
from agentgit.service.caller import Caller
from agentgit.service.editor import drafts_folder
from agentgit.service.journal import journal
from agentgit.system.files import remove

UNFINISHED = "#: TO RECORD IT, DELETE THIS LINE AND SAVE."
_TEMPLATE = f"""

Chosen:
Rationale:
Reversible: yes

#: A reason for {{place}}. Sum it up on the first line, and add any detail below that.
#: With Chosen, Rationale and {MIN_DETAIL} characters of detail it is a decision; else a finding.
{UNFINISHED}
"""
_FIELD = re.compile(r"(chosen|rationale|reversible):(.*)", re.IGNORECASE)


class Draft:
    """`caller` holds the text as it was when the lines were chosen, so later edits do no harm."""

    def __init__(self, caller: Caller, file: str, first: int, last: int) -> None:
        self.caller = caller
        self._place = f"{file}:{first}-{last}"
        # Lines that cannot be anchored are refused before anything has been typed.
        journal(
            caller, [{"kind": "finding", "summary": "Draft", "at": [self._place]}], dry_run=True
        )
        self._text = _TEMPLATE.format(place=label(os.path.basename(self._place)))
        descriptor, self.file = tempfile.mkstemp(".txt", "reason-", drafts_folder(caller))
        with open(descriptor, "w", encoding="utf-8") as opened:
            opened.write(self._text)
        self._template = self._text
        self.was_reminded = False

    def read_again(self) -> bool:
        """Whether it has been saved with another text since the last look."""
        with open(self.file, "rb") as opened:
            data = opened.read(MAX_RECORD_BYTES + 1)
        text = data.decode(json.detect_encoding(data), errors="replace")
        if not text.strip() or text == self._text:  # empty while an editor is writing it
            return False
        self._text = text
        return True

    @property
    def is_finished(self) -> bool:
        return UNFINISHED not in self._text

    def store(self) -> str:
        """Return the new record's short id. If it is refused, the file stays to be mended."""
        try:
            written = journal(self.caller, [_entry_in(self._text) | {"at": [self._place]}])
        except AgentGitError as error:
            cause = str(error).partition("; try: ")[0].replace("--", "")
            raise AgentGitError(f"not recorded: {cause}; mend the draft and save it") from None
        remove(self.file)
        return written.records[0].short_id

    def discard_if_untouched(self) -> None:
        self.read_again()
        if self._text == self._template:
            remove(self.file)


def _entry_in(text: str) -> Json:
    fields = {}
    prose = []
    for row in text.splitlines():
        if field := _FIELD.fullmatch(row):
            fields[field[1].lower()] = field[2].strip()
        elif not row.startswith("#:"):
            prose.append(row)
    summary, _, detail = "\n".join(prose).strip().partition("\n")
    entry = {"kind": "finding", "summary": summary, "detail": detail}
    if fields.get("chosen") or fields.get("rationale"):
        return entry | fields | {"kind": "decision"}
    return entry
