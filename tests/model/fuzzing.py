"""Feed one parser mutated input, under a memory cap: `python fuzzing.py PARSER ROUNDS SEED`.

A parser may accept its input or raise AgentGitError. Anything else ends the run with the input.
"""

import json
import random
import resource
import sys
from pathlib import Path
from types import SimpleNamespace

from agentgit.anchors.create import Anchorer
from agentgit.cli.record_line import one_line
from agentgit.cli.record_view import in_full
from agentgit.errors import AgentGitError
from agentgit.model.anchor import Anchor, search_keys
from agentgit.model.debrief import Debrief, debrief_record, parse_debrief
from agentgit.model.encoding import decode, encode, journal_path, parse_json
from agentgit.model.redact import Redactor
from agentgit.model.times import parse_bound, parse_instant
from agentgit.store.manifest import Manifest, parse_manifest
from agentgit.system.cache import Cache
from agentgit.workspace.config import CONFIG_NAME, load_config
from agentgit.workspace.redact_settings import configured_redactor

MEMORY_CAP, CPU_CAP_S = 512 << 20, 120
ODD_VALUES = (None, True, -1, 2**70, 0.5, "", "\0", "é" * 300, [], [[]], [7], {}, {"path": 1})
ODD_BYTES = (
    *rb"\ud800 1e999 NaN !!binary !!float &a *a <<: ? - 0x 1_ ._ 0000 9999 +24:00 {9,1}".split(),
    *(bytes([byte]) for byte in b"\0\xff\n\r\t \"'[]{}(:,\\"),
    *(text.encode() for text in ("\ufeff", "\u2028", "²", "٣", "9" * 5000)),
)

LINES = [b"def greet(name):", b"    return f'Hello, {name}'"]
ANCHOR = Anchorer("a.py", LINES, Redactor()).span(range(2))
RECORD = {"v": 1, "kind": "decision", "summary": "Retry", "time": "2026-03-01T09:00:00.5Z"}
RECORD |= {"session": "s1", "tags": ["a"], "links": {"answers": ["ab"]}, "anchors": [ANCHOR]}
RECORD |= {"chosen": "retry", "reversible": True, "detail": "Because"}
DEBRIEF = Debrief("it's", "bot", "cli", "s1", *["2026-03-01T09:00:00Z"] * 2, b"# Done\r\n").encode()
CONFIG = b"""records: &a {remote: team, branches: true}
hooks:
  pre-commit:
    - {name: lint, files: ['*.py'], check: "ruff {files}", timeout: 1.5, <<: *a}
redact:
  patterns: {ticket: 'T-(?P<secret>[0-9]{4})'}
  allow: [example]
"""


def record(data):
    found = decode(data)
    journal_path(found), one_line(found), in_full(found), json.dumps(found.as_json()), found.paths


def debrief(data):
    in_full(debrief_record(data))
    assert data.endswith(parse_debrief(data).body)


def manifest(data):
    if (found := parse_manifest(data, 40)) is None:
        raise AgentGitError("not a manifest")
    assert vars(parse_manifest(found.encode(), 40)) == vars(found)


def config(data):
    Path(CONFIG_NAME).write_bytes(data)
    top = load_config(".", Cache("./private/cache", writable=True), lambda warning: None)
    top.section("records").text("remote"), top.section("records").flag("branches")
    for hook in top.section("hooks").sections("pre-commit"):
        hook.texts("files"), hook.number("timeout", 0)
    configured_redactor(SimpleNamespace(env={}, root=None), top).mask("T-1234", [])


def time(data):
    text = data.decode(errors="surrogateescape")
    parse_bound(text, "--since"), parse_bound(text, "--until", end=True)
    assert len(parse_instant(text, "--started")) == len("2026-03-01T09:00:00Z")


def anchor(data):
    stored = decode(json.dumps(RECORD | {"anchors": [parse_json(data)]}).encode()).anchors[0].stored
    found = Anchor(stored)
    numbers = (found.start, found.rival, *found.padding, found.flow[0], *found.block[:2])
    texts = (*found.lines, *found.before, *found.after, *search_keys(stored), *found.block[2:])
    assert all(type(n) is int for n in numbers) and all(type(text) is str for text in texts)


def secrets(data):
    Redactor(home="/home/ann", root="/home/ann/a").mask(data.decode(errors="replace"), [])


# Each parser with sound input to mutate, and more that is past its limits.
HUGE = 5 << 20
NESTED = (b"[" * 200_000, b'{"a":' * 100_000, b" " * HUGE)
LAUGHS = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
TIMES = (b"2026-03-01T09:00:00+02:00", b"0001-01-01T00:00:00Z", b"2 weeks ago", b"9999-12-31")
PARSERS = {
    record: ([encode(RECORD)], NESTED),
    debrief: ([DEBRIEF], (DEBRIEF + b"x" * HUGE, b"---\nschema_version: 1\n" + b"a\n" * HUGE)),
    manifest: ([Manifest().replace(sealed=["a" * 40], count=1).encode()], NESTED),
    config: ([CONFIG], (b"a: " + b"[" * 5000, b"#" * HUGE, LAUGHS.encode())),
    time: (TIMES, (b"1" * HUGE,)),
    anchor: ([encode(ANCHOR)], NESTED),
    secrets: ([b"api_key = 'abc' https://a:b@c /home/ann/a curl -u a:b password is x1"], ()),
}
SLOW_FOR_A_NAIVE_PATTERN = ("key=", "://a:", "-----BEGIN PRIVATE " + "KEY-----", "eyJ", "hf_", "a")


def mutate(data, rng):
    if data.startswith(b"{") and rng.random() < 0.5:
        value = json.loads(data)
        return json.dumps(value | {rng.choice(sorted(value)): rng.choice(ODD_VALUES)}).encode()
    for _ in range(rng.randint(1, 3)):
        start, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        piece = rng.choice((b"", rng.choice(ODD_BYTES), data[other : other + rng.randint(1, 30)]))
        data = data[:start] + piece + data[start + rng.choice((0, 1, 4)) :]
    return data


def accepts(parser, data):
    try:
        parser(data)
    except AgentGitError:
        return False
    except BaseException:
        print(f"{parser.__name__} broke on {data[:2000]!r}", file=sys.stderr)
        raise
    return True


def main(name, rounds, seed):
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_S, CPU_CAP_S))
    if sys.platform == "linux":  # macOS does not enforce it
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    (parser,) = (parser for parser in PARSERS if parser.__name__ == name)
    (sound, excessive), rng = PARSERS[parser], random.Random(int(seed))
    assert accepts(parser, sound[0])
    assert not any(accepts(parser, data) for data in excessive)
    for piece in SLOW_FOR_A_NAIVE_PATTERN if parser is secrets else ():
        parser((piece * (100_000 // len(piece))).encode())
    print(sum(accepts(parser, mutate(rng.choice(sound), rng)) for _ in range(int(rounds))))


if __name__ == "__main__":
    main(*sys.argv[1:])
