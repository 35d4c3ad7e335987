"""Measure the redactor against gitleaks' rules, and on real projects' messages and files.

    python scripts/measure_redaction.py --rules GITLEAKS/config/gitleaks.toml --repo CLONE

Secrets are drawn at random from each rule's own regular expression, and kept only if the rule
matches them and their entropy passes its threshold. One is caught if at least nine tenths of it
is masked. A rule that needs a name beside the value gets one made from its id, as in
ACME_API_KEY=value; the same values are also tried with no name at all. Those known by shape are
also tried as pasted output has them: after a colour code, a `\\n` or a `%3D`.
"""

import argparse
import io
import math
import random
import re
import string
import subprocess
import tarfile
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from re import _parser  # the standard library has no public way to see inside a pattern
from typing import Any

from agentgit.model.redact import Redactor, Secret

_ASSIGNMENT = "(?:=|>|:{1,3}="  # how gitleaks spells "a name, then a value"
_PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " "
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s"}
_CATEGORIES |= {f"NOT_{name}": code.upper() for name, code in _CATEGORIES.items()}
_NAMED_FORMS = (
    "{NAME}={value}",
    'export {NAME}="{value}"',
    "{name}: {value}",
    '"{name}": "{value}"',
)
_BARE_FORMS = ("It failed with {value} in the log", "Tried `{value}` first", "{value}")
_ESCAPED_FORMS = ("\x1b[1m{value}\x1b[0m", '"keys:\\n{value}"', "?q=a%3D{value}")
_MAX_FILE_BYTES = 1 << 20


def from_go(pattern: str) -> str:
    """Go lets (?i) start anywhere, and it then holds to the end of its group."""
    pattern = pattern.replace("[[:alnum:]]", "[A-Za-z0-9]").replace(r"\z", r"\Z")
    out = []
    unclosed = [0]  # for each open group, how many `(?i:` were opened inside it
    for piece in re.findall(r"\\.|\[(?:\\.|[^\]])*\]|\(\?i\)|.", pattern, re.DOTALL):
        if piece == "(?i)":
            piece = "(?i:"
            unclosed[-1] += 1
        elif piece == "(":
            unclosed.append(0)
        elif piece == ")":
            piece *= unclosed.pop() + 1
        elif piece == "|":
            piece = ")" * unclosed[-1] + "|" + "(?i:" * unclosed[-1]
        out.append(piece)
    return "".join(out) + ")" * unclosed[0]


def draw(nodes: Any, rng: random.Random, any_case: bool = False) -> str:
    """A random text for a parsed pattern."""
    out = []
    for op, value in nodes:
        if op.name == "LITERAL":
            out.append(chr(value))
        elif op.name == "ANY":  # mostly the dot of a host's name, left unescaped
            out.append("." if len(nodes) > 1 else rng.choice(string.ascii_letters + string.digits))
        elif op.name in ("IN", "NOT_LITERAL"):
            letter = rng.choice(_members(value) if op.name == "IN" else string.ascii_letters)
            out.append(letter.upper() if any_case and rng.random() < 0.5 else letter)
        elif op.name == "BRANCH":
            out.append(draw(rng.choice(value[1]), rng, any_case))
        elif op.name == "SUBPATTERN":
            _, flags_on, flags_off, inner = value
            ignores_case = bool(flags_on & re.I) or (any_case and not flags_off & re.I)
            out.append(draw(inner, rng, ignores_case))
        elif op.name.endswith("_REPEAT"):
            least, most, item = value
            times = rng.randint(least, min(most, least + 30)) if op.name == "MAX_REPEAT" else least
            out += [draw(item, rng, any_case) for _ in range(times)]
    return "".join(out)


def _members(items: Any) -> str:
    """The characters of a parsed character class."""
    letters = ""
    for op, value in items:
        if op.name == "LITERAL":
            letters += chr(value)
        elif op.name == "RANGE":
            letters += "".join(map(chr, range(value[0], value[1] + 1)))
        elif op.name == "CATEGORY":
            letters += "".join(
                re.findall(_CATEGORIES[value.name.removeprefix("CATEGORY_")], _PRINTABLE)
            )
    negated = items[0][0].name == "NEGATE"
    return "".join(c for c in _PRINTABLE if c not in letters) if negated else letters


def entropy(text: str) -> float:
    return -sum(n / len(text) * math.log2(n / len(text)) for n in Counter(text).values())


def samples(rule: dict[str, Any], rng: random.Random, count: int) -> Iterator[tuple[str, str]]:
    """Pairs of a text that the rule matches, and the secret in it."""
    pattern = re.compile(from_go(rule["regex"]))
    parsed = _parser.parse(pattern.pattern)
    for _ in range(20 * count):
        if count and (match := pattern.search(draw(parsed, rng))):
            group = rule.get("secretGroup")
            secret = match[group] if group else next(filter(None, match.groups()), match[0])
            # Some rules capture only a part that tells one kind from another.
            secret = (secret if len(secret) >= 8 else match[0]).strip("\"'")
            if entropy(secret) > rule.get("entropy", 0):
                count -= 1
                yield match[0].strip(), secret


def is_caught(text: str, secret: str) -> bool:
    start = text.find(secret)
    end = start + len(secret)
    masked = 0
    for found in Redactor().find(text):
        masked += max(0, min(found.end, end) - max(found.start, start))
    return masked >= 0.9 * len(secret)


def catch_rates(rules: list[dict[str, Any]], count: int) -> dict[str, dict[str, list[bool]]]:
    """By group of rules, then by rule: whether each secret was caught."""
    rng = random.Random(1)
    results: dict[str, dict[str, list[bool]]] = {}
    for rule in rules:
        if "regex" not in rule:
            continue
        for matched, secret in samples(rule, rng, count):
            for group, text in _texts_to_try(rule, matched, secret, rng).items():
                caught = results.setdefault(group, {}).setdefault(rule["id"], [])
                caught.append(is_caught(text, secret))
    return results


def _texts_to_try(
    rule: dict[str, Any], matched: str, secret: str, rng: random.Random
) -> dict[str, str]:
    """The secret as it might be written in a record, by the group that the result counts in."""
    bare = rng.choice(_BARE_FORMS)
    if _ASSIGNMENT not in rule["regex"]:
        escaped = _ESCAPED_FORMS[sum(matched.encode()) % len(_ESCAPED_FORMS)]
        return {
            "known by shape": bare.format(value=matched),
            "the same, after an escape": escaped.format(value=matched),
        }
    name = rule["id"].replace("-", "_")
    named = rng.choice(_NAMED_FORMS).format(name=name, NAME=name.upper(), value=secret)
    if name.endswith(("_id", "_pub_key", "_pub_api_key")):
        return {"public ids, named": named}
    return {"secrets, named": named, "the same, with no name": bare.format(value=secret)}


def false_alarms(repo: Path) -> tuple[int, list[str]]:
    """How many messages there are, and the first finding in each that has one."""
    log = subprocess.run(["git", "log", "-z", "--format=%B"], cwd=repo, capture_output=True)
    log.check_returncode()
    messages = log.stdout.decode(errors="replace").split("\0")[:-1]
    alarms = []
    for text in messages:
        if secrets := Redactor().find(text):
            alarms.append(_described(text, secrets[0]))
    return len(messages), alarms


def alarms_in_files(repo: Path) -> tuple[int, dict[str, list[str]]]:
    """How many text files HEAD has, and the findings in each that has any."""
    archive = subprocess.check_output(["git", "archive", "HEAD"], cwd=repo)
    total = 0
    alarms = {}
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in files:
            if not member.isfile() or member.size > _MAX_FILE_BYTES:
                continue
            text = files.extractfile(member).read().decode(errors="replace")
            if "\0" in text:
                continue
            total += 1
            if secrets := Redactor().find(text):
                alarms[member.name] = [_described(text, secret) for secret in secrets]
    return total, alarms


def _described(text: str, secret: Secret) -> str:
    return f"{secret.rule}: {text[max(0, secret.start - 25) : secret.end][:90]!r}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", type=Path, help="gitleaks.toml")
    parser.add_argument("--repo", type=Path, action="append", default=[], help="a real project")
    parser.add_argument("--samples", type=int, default=50, help="secrets for each rule")
    parser.add_argument("--verbose", action="store_true", help="list the misses and the alarms")
    args = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)
    rules = tomllib.loads(args.rules.read_text())["rules"] if args.rules else []
    for group, by_rule in catch_rates(rules, args.samples).items():
        caught = sum(map(sum, by_rule.values()))
        total = sum(map(len, by_rule.values()))
        print(f"{group:26} {len(by_rule):4} rules {caught:6}/{total:<6} {caught / total:6.1%}")
        weak = [f"{name} {sum(r)}/{len(r)}" for name, r in by_rule.items() if sum(r) < 0.9 * len(r)]
        if args.verbose and weak:
            print("   ", ", ".join(weak))
    for repo in args.repo:
        total, alarms = false_alarms(repo)
        print(f"{repo}: {len(alarms)} of {total} commit messages raise an alarm")
        for alarm in alarms if args.verbose else ():
            print("   ", alarm)
        total, by_file = alarms_in_files(repo)
        # A guess from a name only warns.
        stopped = sum(any(not a.startswith("named-") for a in each) for each in by_file.values())
        print(f"{repo}: {len(by_file)} of {total} files raise an alarm; {stopped} stop a commit")
        for name, each in by_file.items() if args.verbose else ():
            print(f"    {name}", *each[:4], sep="\n        ")


if __name__ == "__main__":
    main()
