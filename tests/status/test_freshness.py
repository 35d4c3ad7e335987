"""Layout leaves a record fresh. A change of meaning never does."""

import pytest
from blame.shop import AFTER, WORK, Seen, at, explained, lines_of
from support import token

from agentgit.anchors.line_hashes import line_key
from agentgit.anchors.source_tokens import Source


def meaning(name, text):
    lines = text.encode().split(b"\n")
    return Source(name, lines).tokens(range(len(lines)))


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("a.py", "x = f(a,'b')", 'x = f(\n    a,\n    "b",\n)'),
        ("a.py", "if a and b:\n  go()", "if (\n    a\n    and b\n):\n    go()"),
        ("a.py", "total = a + \\\n    b", "total = (\n    a + b\n)"),
        ("a.py", "from m import a, b", "from m import (\n    a,\n    b,\n)"),
        ("a.py", "from m import a", "from m import (\n    a,\n)"),
        ("a.py", "# one two\n# three", "# one\n#   two three"),
        ("a.py", "def f():\n  '''Doc\n  more'''", 'def f():\n    """Doc\n    more\n    """'),
        ("a.py", "s = 'it\\'s'", 's = "it\'s"'),
        ("a.py", "f('one '\n  'two', BR'x', u'y', 0xff)", 'f("one two", rb"x", "y", 0xFF)'),
        ("a.js", "const f = x => g('a')", 'const f = (x) =>\n  g("a");'),
        ("a.c", "if (a) { b(); }", "if (a)\n{\n\tb();\n}"),
        ("a.rs", "fn f<'a>(x: &'a str) {}", "fn f<'a>(\n    x: &'a str,\n) {\n}"),
        ("a.md", "one two\nthree", "one\ntwo three"),
        ("a.yaml", "a:\n  b: 1", "a:\n    b:  1"),
    ],
)
def test_layout(name, one, other):
    assert meaning(name, one) == meaning(name, other)


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("a.py", "s = 'a b'", "s = 'a  b'"),
        ("a.py", "s = 'a,'", "s = 'a'"),
        ("a.py", 's = """a\n b"""', 's = """a\n  b"""'),
        ("a.py", "f('a', 'b')", "f('a' 'b')"),
        ("a.py", "f'{a}' '{b}'", "f'{a}{b}'"),
        ("a.py", "x = a ** b", "x = a * b"),
        ("a.py", "x = 1.0", "x = 10"),
        ("a.py", "x = (a,)", "x = (a)"),
        ("a.py", "x = a,", "x = a"),
        ("a.py", "x[a,]", "x[a]"),
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "assert (a, 'why')", "assert a, 'why'"),
        ("a.py", "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("a.py", "return\nx", "return x"),
        ("a.py", "go()", "# go()"),
        ("a.py", "a = 1  # why\nb = 2", "a = 1  # why b = 2"),
        ("a.c", "c = 'a';", 'c = "a";'),
        ("a.c", "x = a - -b;", "x = a-- b;"),
        ("a.c", "while (a); b();", "while (a) b();"),
        ("a.js", "s = `a ${b}`", "s = `a${b}`"),
        ("a.js", "s.split(/a b/)", "s.split(/ab/)"),
        ("a.js", "while (a); b()", "while (a) b()"),
        ("a.js", "return x", "return\nx"),
        ("a.sh", "rm -rf /tmp/x", "rm -rf / tmp/x"),
        ("a.sh", "echo '$HOME'", 'echo "$HOME"'),
        ("a.yaml", "a:\n  b: 1\n  c: 2", "a:\n  b: 1\nc: 2"),
    ],
)
def test_meaning(name, one, other):
    assert meaning(name, one) != meaning(name, other)


def test_a_line_key_ignores_only_spacing_quotes_and_a_closing_separator():
    assert line_key(b"\tf( 'a' ),") == line_key(b'f("a")') != line_key(b"f(a)")
    assert line_key(b"  \t") == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("short of %s", "short  of %s"),
        ("        notify_purchasing", "    notify_purchasing"),
        ("    return None\n\n\ndef restock", "        return None\n\n\ndef restock"),
        ("    for shelf in sorted", "    audit(shelves)\n    for shelf in sorted"),
    ],
)
def test_stale_names_the_commit_that_did_it(world, old, new):
    repo, record = explained(world)
    culprit = repo.commit({"stock.py": AFTER.replace(old, new)})
    repo.commit({"stock.py": "# Later.\n" + AFTER.replace(old, new)})
    seen = Seen(repo, record)
    assert (seen.state, seen.record["stale_since"]) == ("stale", culprit)
    repo.commit({"stock.py": AFTER})
    assert Seen(repo, record).state == "fresh"


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [(3, "        notify", "    notify"), (6, "wanted)\n    return", "wanted)\n        return")],
)
def test_one_python_line_leaves_or_enters_a_block(world, line, old, new):
    repo = world.start({"stock.py": AFTER}, "--no-guard")
    number = lines_of(AFTER, WORK)[line]
    record = repo.journal("Only here", *at("stock.py", [number]))
    repo.write("stock.py", AFTER.replace(old, new))
    seen = Seen(repo, record)
    assert (seen.lines, seen.state, seen.record["stale_since"]) == (
        [number],
        "stale",
        "uncommitted",
    )


def test_guard_removed_from_above_a_commented_line(world):
    guarded = (
        "def ship(order):\n    if order.paid:\n        # Irreversible.\n        dispatch(order)\n"
    )
    repo = world.start({"stock.py": guarded}, "--no-guard")
    record = repo.journal("Only once paid", "--at", "stock.py:3-4")
    repo.commit({"stock.py": guarded.replace("    ", "\t")})
    assert Seen(repo, record).state == "fresh"
    repo.commit({"stock.py": "def ship(order):\n\t# Irreversible.\n\tdispatch(order)\n"})
    assert (Seen(repo, record).lines, Seen(repo, record).state) == ([2, 3], "stale")


def test_swapped_lines_are_stale_even_when_others_were_rewrapped(world):
    uses = ["use shop_macros::debug_handler;\n", "use shop::extract::State;\n"]
    repo = world.start({"a.rs": "".join(uses) + "fn go(\n    state: State,\n) {}\n"}, "--no-guard")
    record = repo.journal("Order matters", "--at", "a.rs:1-5")
    repo.commit({"a.rs": "".join(uses[::-1]) + "fn go(state: State) {}\n"})
    assert Seen(repo, record, "a.rs").state == "stale"


def test_whole_file(world):
    repo = world.start({"stock.py": AFTER}, "--no-guard")
    record = repo.journal("About all of it", "--at", "stock.py")
    repo.commit({"stock.py": AFTER.replace("'", '"')})
    assert (Seen(repo, record).state, Seen(repo, record).lines) == ("fresh", [])
    culprit = repo.commit({"stock.py": AFTER + "LIMIT = 3\n"})
    seen = Seen(repo, record)
    assert (seen.state, seen.record["stale_since"]) == ("stale", culprit)


def test_a_record_on_two_files_has_one_state(world):
    repo = world.start({"stock.py": AFTER, "pick.py": WORK}, "--no-guard")
    record = repo.journal("Keep these alike", "--at", "stock.py:6-10", "--at", "pick.py:1-3")
    repo.commit({"pick.py": WORK.replace("=3", "=4")})
    assert Seen(repo, record).state == Seen(repo, record, "pick.py").state == "stale"


def test_secrets_and_ignored_files_are_never_hashed(world):
    line = f"KEY = '{token()}'"
    files = {"stock.py": AFTER.replace("import logging", line), ".gitignore": ".env\n"}
    repo = world.start(files, "--no-guard")
    repo.write(".env", "PIN=1234\n")
    on_secret = repo.journal("The key", "--at", "stock.py:1-7")
    beside = repo.journal("The logger", "--at", "stock.py:3")
    ignored = repo.journal("The pin", "--at", ".env:1")
    stored = repo.agent("log", "--json")
    assert line_key(line.encode()) not in stored
    assert line_key(b"PIN=1234") not in stored
    assert (Seen(repo, on_secret).lines, Seen(repo, on_secret).state) == (
        [*range(1, 8)],
        "unmeasured",
    )
    assert (Seen(repo, beside).lines, Seen(repo, beside).state) == ([3], "fresh")
    assert repo.json("show", ignored)["state"] == "unmeasured"


def test_code_that_moved_is_listed_only_where_it_is(desk):
    record = desk.note("decision", "Count the attempts", "--at", "pay.py:1-3")
    charge, _, refund = desk.clone.read("pay.py").partition("\n\n\n")
    desk.commit({"pay.py": refund, "charge.py": charge + "\n"})
    assert desk.json("blame", "pay.py")["records"] == []
    (moved,) = desk.json("blame", "charge.py")["records"]
    assert (moved["id"], moved["state"], moved["lines"]) == (record, "fresh", [1, 2, 3])
    assert desk.json("show", record)["state"] == "fresh"


def test_code_that_went_back_and_forth_between_renamed_files(desk):
    record = desk.note("decision", "Count the attempts", "--at", "pay.py:1-3")
    charge, _, refund = desk.clone.read("pay.py").partition("\n\n\n")
    desk.commit({"pay.py": refund, "old.py": charge + "\n" + "FILLER = 'stays in this file'\n" * 9})
    desk.git("rm", "-q", "pay.py")
    desk.commit()
    desk.git("mv", "old.py", "pay.py")
    desk.commit()
    desk.commit({"pay.py": desk.clone.read("pay.py").replace("retries=3", "retries=4")})
    assert desk.json("show", record)["state"] == "stale"
