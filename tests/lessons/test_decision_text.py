import pytest

from agentgit.lessons.decision_files import is_decision_file
from agentgit.lessons.decision_text import read_decisions

NYGARD = (
    "# 3. Use cents\n\nDate: 2026-02-11\n\n## Status\n\nAccepted\n\n"
    "## Context\n\nFloats drift.\n\n## Decision\n\nIntegers.\n"
)
FORMS = [
    NYGARD,
    NYGARD.replace("\n", "\r\n").replace("Status", "STATUS").replace("2026-02-11", "2026/02/11"),
    '---\nstatus: "accepted"\ndate: 2026-02-11\n---\n# Use cents\n\n<!-- ## Decision -->\n'
    "## Context and Problem Statement\n\nFloats drift.\n\n## Decision Outcome\n\nIntegers.\n\n"
    "### Consequences\n\n* Good\n",
    "# ADR-003: Use cents\n\n* Status: accepted\n* Date: 2026-02-11\n\n"
    "## 1. Context\n\nFloats drift.\n\n## 2. Decision\n\nIntegers.\n",
    "Use cents\n=========\n\n:Status: Accepted\n:Date: 2026-02-11\n\n"
    "Context\n-------\nFloats drift.\n\nDecision\n--------\nIntegers.\n",
]


@pytest.mark.parametrize("text", FORMS)
def test_every_form_gives_the_same_decision(text):
    (found,) = read_decisions(text, is_a_log=False)
    assert (found.number, found.title, found.status) == ("", "Use cents", "accepted")
    assert (found.date, found.rationale, found.chosen) == (
        "2026-02-11",
        "Floats drift.",
        "Integers.",
    )


def test_many_decisions_in_one_file():
    text = (
        "# Decisions\n\n## D001: Cents\n\n**Status:** Superseded by D002\n\n**Decision:** Integers."
        "\n\n```\n## 9. Not a heading\n```\n\n## 2. Decimals\n\nUse `Decimal`."
        "\n\n## 2026-01-01\n\nA note."
    )
    first, second = read_decisions(text, is_a_log=True)
    assert (first.number, first.title, first.status) == ("1", "Cents", "superseded")
    assert (second.number, second.chosen, second.status) == ("2", "Use `Decimal`.", "")


@pytest.mark.parametrize(
    ("written", "status"),
    [
        ("Accepted\n\nSupersedes 2", "accepted"),
        ("Accepted\n\nSuperceded by 4", "superseded"),
        ("Accepted, partly superseded by 4", "accepted"),
        ("Rejected", "rejected"),
        ("Draft", "proposed"),
    ],
)
def test_statuses(written, status):
    assert read_decisions(NYGARD.replace("Accepted", written), is_a_log=False)[0].status == status


def test_which_files_are_read():
    read = ["doc/adr/1-a.md", "DECISIONS.md", "architecture-decisions/a.rst", "docs/ADR-7-a.md"]
    left = ["docs/adr/0000-template.md", "vendor/x/adr/1.md", "decisions/a.py", "madrid/a.md"]
    assert [path for path in read + left if is_decision_file(path)] == read
