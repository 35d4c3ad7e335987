"""What a fingerprint ignores, what it tells apart, and what a record's sample gives away."""

import random
from zlib import crc32

import pytest

from agentgit.lessons.fingerprints import Hunk, take_fingerprints
from agentgit.lessons.matching import FileVersions, edits_of
from agentgit.lessons.token_shapes import shapes_of
from agentgit.model.fingerprint import read_fingerprints

RETRY = """\
function retry(order, limit) {
  let delay = backoff.first(order.region);
  for (let attempt = 0; attempt < limit; attempt++) {
    const reply = gateway.charge(order, { key: order.id, mode: 'strict' });
    if (reply.status !== Status.Busy) return reply;
    delay = sleep(delay * 2);
  }
  throw new GatewayBusy(order.id);
}
"""
FILLER = "".join(f"export const field{n} = schema.column{n}(table{n});\n" for n in range(400))


def fingerprints(code=RETRY, path="a.js"):
    return take_fingerprints([Hunk(path, code.encode().splitlines())])


def brings_back(old, new, taken=None, path="b.ts"):
    edits = edits_of(FileVersions(path, old.encode(), new.encode()))
    prints = taken or fingerprints().full
    return [e.first_line_of(p) for e in edits for p in prints if e.share_brought_back(p)]


DISGUISES = {
    "indented": lambda code: code.replace("\n", "\n\t\t"),
    "on one line": lambda code: code.replace("\n", " "),
    "CRLF and a BOM": lambda code: "\ufeff" + code.replace("\n", "\r\n"),
    "commented": lambda code: code.replace(";\n", "; // it's fine\n  /* as (before) */\n"),
    "no semicolons": lambda code: code.replace(";\n", "\n").replace("'", '"'),
    "other literals": lambda code: code.replace("strict", "lax").replace("* 2", "* 3"),
    "renamed": lambda code: (
        code.replace("order", "o").replace("delay", "wait").replace("retry", "again")
    ),
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("which", ["full", "sample"])
def test_a_disguised_copy_is_found(disguise, which):
    assert brings_back("", DISGUISES[disguise](RETRY), getattr(fingerprints(), which)) == [1]


def test_the_same_outline_with_other_calls_is_no_copy():
    other = RETRY
    for name in ("first", "region", "charge", "status", "sleep", "Busy"):
        other = other.replace(name, f"other_{name}")
    assert not brings_back("", other)


def test_commented_out_code_is_no_copy():
    assert not brings_back("", "// " + RETRY.replace("\n", "\n// "))


def test_a_copy_is_found_at_any_line_of_a_long_addition():
    lines = FILLER.splitlines(keepends=True)
    for at in (0, 95, 197, 400):
        assert at + 1 in brings_back("", "".join([*lines[:at], RETRY, *lines[at:]]))


def test_only_the_edit_that_crosses_the_threshold_counts():
    half = "".join(RETRY.splitlines(keepends=True)[:4])
    assert not brings_back("", half)
    assert brings_back(half, RETRY)
    assert not brings_back(RETRY, RETRY.replace("* 2", "* 4"))
    assert not brings_back(RETRY, RETRY.replace("\n", "\n    "))
    assert not brings_back(RETRY, "")


def test_a_docstring_may_be_left_out():
    head = "def total(cart):\n"
    doc = '    """Adds up what the customer owes\n    for all lines that were not given away."""\n'
    body = "    owed = sum(line.price * line.count for line in cart.lines)\n"
    body += "    return Money(owed - cart.coupon.value, cart.currency)\n"
    assert brings_back("", head + body, fingerprints(head + doc + body, "a.py").full, "b.py")


def test_a_single_line_counts_only_in_its_own_file():
    line = "const workers = countCores() * 4;\n"
    taken = fingerprints(line).full
    assert brings_back("", line, taken, "a.js")
    assert not brings_back("", line, taken, "b.js")
    assert not fingerprints("}\n// a long comment, and nothing else\n").full


def test_one_function_of_a_longer_attempt_counts():
    others = "".join(FILLER.splitlines(keepends=True)[:30])
    assert brings_back("", RETRY, fingerprints(f"{others}\n{RETRY}").full)


def test_a_short_idiom_must_be_there_nearly_whole():
    tried = "Err(e) if e.kind() == io::ErrorKind::WouldBlock => {\n  ready.clear(event);\n}\n"
    taken = fingerprints(tried, "a.rs").full
    assert brings_back("", tried, taken, "b.rs")
    assert not brings_back("", tried.replace("(event)", "(&mut all, 1)"), taken, "b.rs")


def test_a_list_of_constants_counts_by_its_lines():
    limits = "".join(f"#define POOL_LIMIT_{name} 64\n" for name in "ABCDE")
    taken = fingerprints(limits, "a.h").full
    assert brings_back("", limits, taken, "b.h")
    assert not brings_back("", limits.replace("POOL", "FILE"), taken, "b.h")


def test_a_manifest_counts_only_if_it_is_the_whole_attempt():
    manifest = "".join(f'  "script{n}": ["vite", "task{n}"],\n' for n in range(9))
    data = Hunk("a/package.json", manifest.encode().splitlines())
    code = Hunk("a.js", RETRY.encode().splitlines())
    assert brings_back("", manifest, take_fingerprints([data]).full, "b/package.json")
    assert not brings_back("", manifest, take_fingerprints([data, code]).full, "b/package.json")


def test_runs_hash_as_they_would_one_by_one():
    """The rolling update against the definition. This also pins the stored format."""
    chance = random.Random(1)
    tokens = [chance.choice([b"a", b"b", b"c", b"d", b"+", b"if"]) for _ in range(300)]
    expected = set()
    for start in range(len(tokens) - 7):
        run = tokens[start : start + 8]
        back = [run[:n][::-1].index(t) + 1 if t in run[:n] else 0 for n, t in enumerate(run)]
        spelt = [t if t in (b"+", b"if") else b"%d" % d for t, d in zip(run, back, strict=True)]
        expected.add(crc32(b" ".join(spelt)))
    assert shapes_of("a.py", tokens).code == expected


def test_the_sample_is_bounded_and_free_of_literals():
    (full,), (sample,) = fingerprints()
    assert crc32(b"strict") in full.words - sample.words
    assert sample.shapes < full.shapes
    assert 3 * len(sample.shapes) <= len(full.shapes)
    assert len(str([each.as_json() for each in fingerprints(FILLER * 5).sample])) < 2500


@pytest.mark.parametrize(
    "stored",
    [None, "x", [3], [{"scheme": 2, "shapes": "0" * 8}], [{"scheme": 1, "shapes": "z" * 8}]],
)
def test_unreadable_fingerprints_are_none(stored):
    assert read_fingerprints(stored) == []
