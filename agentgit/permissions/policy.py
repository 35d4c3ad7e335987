"""A profile with the user's own rules on top of it."""

from __future__ import annotations

import re
import shlex
from math import prod

from agentgit.errors import AgentGitError
from agentgit.permissions.options import canonical, with_values_joined
from agentgit.permissions.paths import Glob
from agentgit.permissions.patterns import Pattern, is_option
from agentgit.permissions.profiles import PROFILES

DECISIONS = ALLOW, ASK, DENY = ("allow", "ask", "deny")  # each beats those before it
MAX_RULE_LENGTH = 500
_MAX_SPELLINGS = 100
_FORMS = "write a command such as 'npm publish', or Edit(GLOB) or Read(GLOB)"
# A rule that starts with one of these would name no program, and so would silently match nothing.
_CLIENT_TOOL = r"Bash|Shell|Edit|Write|Read|NotebookEdit|Glob|Grep|Web(Fetch|Search)|mcp__.*"
_PROGRAM = r"(?!-$|\d+\.$)[\w.+@~/*|\[ -]+"


class OwnRule:
    """`tool` is `Bash`, with a `pattern`, or else `Edit` or `Read`, with a `glob`."""

    def __init__(self, text: str, decision: str) -> None:
        self.text, self.decision = text, decision
        self.pattern: Pattern | None = None
        self.matcher: Pattern | None = None  # the pattern, in the form that commands are put in
        self.glob: Glob | None = None
        if len(text) > MAX_RULE_LENGTH:
            raise AgentGitError(f"a rule is over {MAX_RULE_LENGTH} characters; shorten it")
        named = re.fullmatch(r"(?s)(\w+)\((.*)\)", text)
        tool, body = (named[1], named[2].strip()) if named else ("Bash", text.strip())
        self.tool = {"Shell": "Bash", "Write": "Edit"}.get(tool.title(), tool.title())
        try:
            if not body or not body.isprintable():
                raise ValueError("it is empty, or has a control character")
            if self.tool == "Bash":
                tokens = _command(body)
                self.pattern = Pattern(tokens)
                self.matcher = Pattern(with_values_joined(canonical(tokens)))
            elif self.tool not in ("Edit", "Read"):
                raise ValueError(f"{tool} is not a kind of rule")
            elif body[0] in "!#~" or body.startswith(("//", "../")):
                raise ValueError("its path must lie inside the project")
            else:
                self.glob = Glob(body)
        except ValueError as error:
            raise AgentGitError(f"{text!r} is not a rule: {error}; {_FORMS}") from None


def _command(text: str) -> list[str]:
    tokens = shlex.split(text.removesuffix(":*"))
    if tokens[1:] and tokens[-1] == "*":  # every rule is a prefix already
        tokens.pop()
    if not tokens or is_option(tokens[0]) or not re.fullmatch(_PROGRAM, tokens[0]):
        raise ValueError("it does not start with a program")
    if re.fullmatch(_CLIENT_TOOL, tokens[0]):
        raise ValueError(f"{tokens[0]} is a client's tool, not a program")
    if " " in tokens[0] and "/" not in tokens[0]:
        raise ValueError("its quotes make one word of it")
    if any(re.fullmatch(r"\w.*,", token) for token in tokens):
        raise ValueError("it has a comma, and rules are given one at a time")
    if re.search("[\u2013\u2014\u2018\u2019\u201c\u201d]", text):
        raise ValueError("it has a typographic dash or quote")
    if any(
        is_option(choice) != is_option(t.split("|")[0]) for t in tokens for choice in t.split("|")
    ):
        raise ValueError("`|` joins an option with a word")
    if any(not choice for token in tokens for choice in token.split("|")) or any(
        token in ("&&", "&", ">", ">>", "<") or token.endswith(";") for token in tokens
    ):
        raise ValueError("a rule names one command, with no chain, pipe or redirection")
    if prod(map(len, Pattern(tokens).parts)) > _MAX_SPELLINGS:
        raise ValueError(f"it has over {_MAX_SPELLINGS} spellings")
    return tokens


class Policy:
    """`rules` maps each decision to its rules as written. `lists` names the files they are from."""

    def __init__(self, profile: str, rules: dict[str, list[str]], lists: list[str]) -> None:
        self.profile, self.level = profile, PROFILES.index(profile)
        self.own = [OwnRule(text, kind) for kind in DECISIONS for text in rules.get(kind, [])]
        self.lists = lists
