"""The state of a clone, with what needs attention in colour."""

import re
from collections.abc import Sequence

from rich.text import Text

from agentgit.cli.screen.canvas import Parts, draw, facts, text
from agentgit.service.caller import Caller

_FAULTS = ("Client hook", "Last push", "Conflicts", "Skipped")
_COMMAND = re.compile(r"`[^`]+`")


def draw_status(caller: Caller, lines: Sequence[tuple[str, str]]) -> None:
    draw(caller, _parts(lines), paged=False)


def _parts(lines: Sequence[tuple[str, str]]) -> Parts:
    """`lines` are labels with their texts. A label may come more than once."""
    by_label: dict[str, list[Text]] = {}
    for label, words in lines:
        has_remedy = "run `" in words
        line = text((words, "red" if label in _FAULTS else "yellow" if has_remedy else ""))
        line.highlight_regex(_COMMAND.pattern, "bold")
        by_label.setdefault(label, []).append(line)
    return facts({label: Text("\n").join(texts) for label, texts in by_label.items()})
