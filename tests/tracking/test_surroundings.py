"""Unchanged lines are stale in another block, a string or a comment, however far that opens."""

import shutil
from textwrap import indent

import pytest
from desk_support import write_journal

from agentgit.index.index import Index
from agentgit.tracking.revision import Revision
from agentgit.tracking.tracer import Tracer
from agentgit.workspace.workspace import Workspace

CALL = "notify_the_warehouse(order.identifier, order.items, order.address, urgently);"


def filler(name, width):
    """Enough lines to put whatever lies beyond them out of reach of an anchor's neighbours."""
    return "".join(f"{' ' * width}step_{name}_{n}(order, {n});\n" for n in range(14))


def body(width):
    return f"{filler('a', width)}{' ' * width}{CALL}\n{filler('b', width)}"


class Project:
    """One file, whose every answer is checked against that of an empty cache."""

    def __init__(self, world, monkeypatch, name, text):
        self.name = name
        self.repo = world.start({name: text}, init=False)
        monkeypatch.chdir(self.repo.path)

    def explain(self, first=CALL, last=CALL):
        text = self.repo.read(self.name)
        start, stop = (text[: text.index(line)].count("\n") + 1 for line in (first, last))
        entry = {"kind": "finding", "summary": "Why", "at": f"{self.name}:{start}-{stop}"}
        return write_journal(Workspace(), entry).id

    def commit(self, text):
        return self.repo.commit({self.name: text})

    def placement(self, record):
        warm = self._ask(record)
        shutil.rmtree(self.repo.path / ".git/agentgit/cache")
        assert self._ask(record) == warm
        return warm

    def _ask(self, record):
        workspace = Workspace()
        tracer = Tracer(Index(workspace), Revision.named(workspace.repo))
        return tracer.trace(self.name).place([record])[record]


PY_HEAD = "def ship(order):\n    if order.paid:\n        release(order)\n"
PY = PY_HEAD + body(8)
C_HEAD = "void ship(Order order) {\n    if (order.paid) {\n        release(order);\n"
C_TAIL = "    }\n}\n"
C = C_HEAD + body(8) + C_TAIL
SWITCH = "void ship(int kind) {\n    switch (kind) {\n    case 1:\n        release(order);\n"
TRY = "def ship(order):\n    try:\n        release(order)\n"
LOOPS = ("while (1)", "for (;;)")
SHELL = "if paid; then\n  release\n"
ALLMAN = "void ship(Order order)\n{\n  if (order.paid)\n  {\n    release(order);\n"

STALE = {
    "else": ("a.py", PY, PY_HEAD + "    else:\n" + body(8)),
    "elif": ("a.py", PY, PY_HEAD + "    elif order.free:\n" + body(8)),
    "except": ("a.py", TRY + body(8), TRY + "    except OSError:\n" + body(8)),
    "else removed": ("a.py", PY_HEAD + "    else:\n" + body(8), PY),
    "a second if": ("a.py", PY, PY_HEAD + "    if order.late:\n" + body(8)),
    "a new condition": ("a.py", PY, PY_HEAD + "        if False:\n" + body(12)),
    "an outer else": (
        "a.py",
        PY_HEAD + "        with lock:\n" + body(12),
        PY_HEAD + "    else:\n        with lock:\n" + body(12),
    ),
    "another function": (
        "a.py",
        "def ship(order):\n    release(order)\n" + body(4),
        "def ship(order):\n    release(order)\ndef cancel(order):\n" + body(4),
    ),
    "triple quotes": ("a.py", PY, f'NOTES = r"""\n{PY}"""\n'),
    "out of a string": ("a.py", f"'''\n{PY}'''\n", PY),
    "brace else": ("a.c", C, C_HEAD + "    } else {\n" + body(8) + C_TAIL),
    "misindented else": ("a.go", C, C_HEAD + "        } else {\n" + body(8) + C_TAIL),
    "second brace if": ("a.js", C, C_HEAD + "    }\n    if (order.late) {\n" + body(8) + C_TAIL),
    "closed early": ("a.java", C, C_HEAD + "    }\n" + body(8) + "}\n"),
    "case": ("a.c", SWITCH + body(8) + C_TAIL, SWITCH + "    default:\n" + body(8) + C_TAIL),
    "block comment": ("a.rs", C, f"/*\n{C}*/\n"),
    "backtick": ("a.ts", C, f"const old = `\n{C}`;\n"),
    "if 0": ("a.c", C, f"#if 0\n{C}#endif\n"),
    "#else": ("a.c", f"#ifdef A\n{C}#endif\n", f"#ifdef A\n#else\n{C}#endif\n"),
    "shell else": ("a.sh", SHELL + body(2) + "fi\n", SHELL + "else\n" + body(2) + "fi\n"),
    "heredoc": ("a.sh", body(0), f": <<'OLD'\n{body(0)}OLD\n"),
    "markup comment": ("a.html", body(0), f"<!--\n{body(0)}-->\n"),
    "another key": ("a.yml", "jobs:\n  x: 1\n" + body(2), "jobs:\n  x: 1\nunused:\n" + body(2)),
}
FRESH = {
    "renamed": ("a.py", PY, PY.replace("def ship(order)", "def dispatch(order, now=True)")),
    "if became elif": ("a.py", PY, PY.replace("    if ", "    if a:\n        b()\n    elif ")),
    "if became else if": ("a.c", C, C.replace("    if ", "    if (a) {\n    } else if ")),
    "in a class": ("a.py", PY, "class Shop:\n" + indent(PY, "    ")),
    "under an if": ("a.py", PY, "if FAST:\n" + indent(PY, "    ")),
    "in a with": ("a.py", PY, PY_HEAD + "        with lock:\n" + body(12)),
    "header rewrapped": ("a.py", PY, PY.replace("order.paid:", "(\n        order.paid\n    ):")),
    "a docstring above": ("a.py", PY, f'"""It\'s "all"\nelse:\n"""\n# \'\'\'\n{PY}'),
    "an else below": ("a.py", PY, PY + "    else:\n        refuse(order)\n"),
    "brace renamed": ("a.c", C, C.replace("void ship(", "static int dispatch(")),
    "a return type": (
        "a.ts",
        C,
        C.replace("Order order) {", "\n  order,\n): Later<{\n  a: B\n}> {"),
    ),
    "another kind of loop": ("a.c", *(C.replace("if (order.paid)", loop) for loop in LOOPS)),
    "in a namespace": ("a.cc", C, f"namespace shop {{\n{C}}}\n"),
    "braces restyled": ("a.c", C, ALLMAN + body(4) + "  }\n}\n"),
    "indented at last": ("a.c", C.replace("    ", ""), C),
    "marks in strings": ("a.js", C, f'const a = "/*", b = /`/; // `\n/* {{ */\n{C}'),
    "if 0 closed above": ("a.c", C, f"#if 0\nif (a) {{\n#endif\n{C}"),
    "method moved": (
        "a.java",
        f"class Shop {{\n{C}}}\nclass Depot {{\n}}\n",
        f"class Shop {{\n}}\nclass Depot {{\n{C}}}\n",
    ),
}


@pytest.mark.parametrize("case", STALE)
def test_stale(world, monkeypatch, case):
    name, before, after = STALE[case]
    project = Project(world, monkeypatch, name, before)
    record = project.explain()
    assert project.placement(record).state == "fresh"
    culprit = project.commit(after)
    project.commit(after + "\nlater();\n")
    placement = project.placement(record)
    assert (placement.state, placement.stale_since) == ("stale", culprit)
    project.repo.write(name, before)
    assert project.placement(record).state == "fresh"


@pytest.mark.parametrize("case", FRESH)
def test_fresh(world, monkeypatch, case):
    name, before, after = FRESH[case]
    project = Project(world, monkeypatch, name, before)
    line = project.explain()
    assert project.placement(line).state == "fresh"
    project.commit(after)
    assert project.placement(line).state == "fresh"


@pytest.mark.parametrize(
    ("name", "function", "wrapped"),
    [
        ("a.py", PY, "if FAST:\n" + indent(PY, "    ")),
        ("a.js", C, "if (fast) {\n" + indent(C, "    ") + "}\n"),
    ],
    ids=["python", "braces"],
)
def test_a_whole_function_may_be_wrapped(world, monkeypatch, name, function, wrapped):
    project = Project(world, monkeypatch, name, function)
    record = project.explain(function.partition("\n")[0], CALL)
    project.commit(wrapped)
    assert project.placement(record).state == "fresh"


@pytest.mark.parametrize("case", ["else", "an outer else", "brace else", "block comment", "if 0"])
def test_a_record_written_after_the_change_but_before_its_commit(world, monkeypatch, case):
    name, before, after = STALE[case]
    project = Project(world, monkeypatch, name, before)
    project.repo.write(name, after)
    record = project.explain()
    assert project.placement(record).state == "fresh"
    project.commit(after)
    assert project.placement(record).state == "fresh"
    project.commit(before)
    assert project.placement(record).state == "stale"


@pytest.mark.parametrize(
    ("name", "written", "committed"),
    [
        ("a.py", *STALE["else"][1:]),
        ("a.py", *STALE["triple quotes"][1:]),
        ("a.c", *STALE["block comment"][1:]),
        ("a.c", f"{C_HEAD}{CALL}\n{C_TAIL}", f"{C_HEAD}}} else {{\n{CALL}\n{C_TAIL}"),
    ],
    ids=["else", "string", "comment", "brace else"],
)
def test_a_change_that_no_commit_shows(world, monkeypatch, name, written, committed):
    project = Project(world, monkeypatch, name, "\n")
    project.repo.write(name, written)
    record = project.explain()
    project.commit(committed)
    assert project.placement(record).state == "stale"
