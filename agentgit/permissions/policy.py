"""A policy: a profile, with the user's own rules on top of it."""

import re
import shlex
from math import prod

from agentgit.errors import AgentGitError
from agentgit.permissions.invocation import is_option, with_usual_program_name, with_values_joined
from agentgit.permissions.paths import Glob
from agentgit.permissions.patterns import Pattern
from agentgit.permissions.profiles import PROFILES

ALLOW = "allow"
ASK = "ask"
DENY = "deny"
DECISIONS = (ALLOW, ASK, DENY)  # each beats those before it

_MAX_RULE_LENGTH = 500
_MAX_SPELLINGS = 100
_TOOL_SYNONYMS = {"Shell": "Bash", "Write": "Edit"}
_HOW_TO_WRITE = "write a command such as 'npm publish', or Edit(GLOB) or Read(GLOB)"
# A rule that starts with one of these would name no program, and so would silently match nothing.
_CLIENT_TOOL = r"Bash|Shell|Edit|Write|Read|NotebookEdit|Glob|Grep|Web(Fetch|Search)|mcp__.*"
_PROGRAM = r"(?!-$|\d+\.$)[\w.+@~/*|\[ -]+"
_TYPOGRAPHIC_MARK = "[\u2013\u2014\u2018\u2019\u201c\u201d]"


class UserRule:
    """A rule that the user gave. It allows, asks about or denies what it matches."""

    def __init__(self, text: str, decision: str) -> None:
        self.text = text
        self.decision = decision

    @property
    def description(self) -> str:
        return f"the {self.decision} rule {self.text!r}"


class CommandRule(UserRule):
    """A rule about commands, such as `npm publish`."""

    def __init__(self, text: str, decision: str, tokens: list[str]) -> None:
        super().__init__(text, decision)
        self.pattern = Pattern(tokens)  # as written, for the clients' own rules
        # In the form that the hook puts a command in.
        self.normal_pattern = Pattern(with_values_joined(with_usual_program_name(tokens)))


class FileRule(UserRule):
    """A rule about files, such as `Read(.env)`. Its `tool` is `Edit` or `Read`."""

    def __init__(self, text: str, decision: str, tool: str, glob: Glob) -> None:
        super().__init__(text, decision)
        self.tool = tool
        self.glob = glob


class Policy:
    """`rules` holds the user's rules by decision. `lists` names the files that some are from."""

    def __init__(self, profile: str, rules: dict[str, list[str]], lists: list[str]) -> None:
        self.profile = profile
        self.level = PROFILES.index(profile)
        self.lists = lists
        self.user_rules: list[UserRule] = []
        for decision in DECISIONS:
            self.user_rules += [parse_rule(text, decision) for text in rules.get(decision, [])]
        self.command_rules = [rule for rule in self.user_rules if isinstance(rule, CommandRule)]
        self.file_rules = [rule for rule in self.user_rules if isinstance(rule, FileRule)]

    def file_rules_for(self, tool: str) -> list[FileRule]:
        """Returns the user's rules for `Edit` or for `Read`."""
        return [rule for rule in self.file_rules if rule.tool == tool]


def parse_rule(text: str, decision: str) -> UserRule:
    """Returns the rule. One that could never match raises `AgentGitError`."""
    if len(text) > _MAX_RULE_LENGTH:
        raise AgentGitError(f"a rule is over {_MAX_RULE_LENGTH} characters; shorten it")
    try:
        return _parse_rule(text, decision)
    except ValueError as error:
        raise AgentGitError(f"{text!r} is not a rule: {error}; {_HOW_TO_WRITE}") from None


def _parse_rule(text: str, decision: str) -> UserRule:
    with_tool = re.fullmatch(r"(?s)(\w+)\((.*)\)", text)
    written_tool = with_tool[1] if with_tool else "Bash"
    body = with_tool[2].strip() if with_tool else text.strip()
    if not body or not body.isprintable():
        raise ValueError("it is empty, or has a control character")
    tool = _TOOL_SYNONYMS.get(written_tool.title(), written_tool.title())
    if tool == "Bash":
        return CommandRule(text, decision, _command_tokens(body))
    if tool not in ("Edit", "Read"):
        raise ValueError(f"{written_tool} is not a kind of rule")
    if body.startswith(("!", "#", "~", "//", "../")):
        raise ValueError("its path must lie inside the project")
    return FileRule(text, decision, tool, Glob(body))


def _command_tokens(text: str) -> list[str]:
    tokens = shlex.split(text.removesuffix(":*"))
    if len(tokens) > 1 and tokens[-1] == "*":  # every rule is a prefix already
        tokens.pop()
    _check_program(tokens[0] if tokens else "")
    if any(re.fullmatch(r"\w.*,", token) for token in tokens):
        raise ValueError("it has a comma, and rules are given one at a time")
    if re.search(_TYPOGRAPHIC_MARK, text):
        raise ValueError("it has a typographic dash or quote")
    if any(map(_mixes_options_and_words, tokens)):
        raise ValueError("`|` joins an option with a word")
    if any(map(_is_shell_operator, tokens)):
        raise ValueError("a rule names one command, with no chain, pipe or redirection")
    if prod(map(len, Pattern(tokens).parts)) > _MAX_SPELLINGS:
        raise ValueError(f"it has over {_MAX_SPELLINGS} spellings")
    return tokens


def _check_program(word: str) -> None:
    if is_option(word) or not re.fullmatch(_PROGRAM, word):
        raise ValueError("it does not start with a program")
    if re.fullmatch(_CLIENT_TOOL, word):
        raise ValueError(f"{word} is a client's tool, not a program")
    if " " in word and "/" not in word:
        raise ValueError("its quotes make one word of it")


def _mixes_options_and_words(token: str) -> bool:
    return len({is_option(choice) for choice in token.split("|")}) > 1


def _is_shell_operator(token: str) -> bool:
    is_pipe = "" in token.split("|")
    return is_pipe or token in ("&&", "&", ">", ">>", "<") or token.endswith(";")
