"""Tells a secret from what stands in for one: an example, a variable or a template's slot."""

import re

_STAND_IN_WORDS = (
    "a account actual admin an api app bar baz change changeit changeme database db default demo "
    "dev dummy empty enter example fake false foo foobar goes guest here hidden insert key local "
    "masked me my mypass mypassword mysecret mysecretpassword mysql new nil no none null old "
    "optional pass passphrase passwd password placeholder port postgres pw pwd real redacted "
    "removed replace required root sample secret secure some str string strong super test the "
    "this todo token true undefined user username value with word wrong xxx yes your yourpassword"
)
_SLOT = (
    r"\[REDACTED|\$\{|\$\(|#\{|\{\{|<%|\$env:"
    r"|(?:<[\w .:-]*>|\[[A-Za-z_ .-]*\]|\{[\w.\[\]'\"!:()-]*\}|%[A-Za-z_]+%|%(?:\(\w+\))?[sv])$"
    r"|(?:\$\d|[xX*.#_•…-]+)$"
)
_SYLLABLES = r"(?=[a-z]*[aeiouy])[a-z]"
_NAME = (
    rf"_*(?:[a-z][a-z_]*|[A-Z][A-Z_]*|[A-Z]?(?:{_SYLLABLES}{{2,}}+|db)(?:[A-Z]{_SYLLABLES}{{2,}}+)*"
    r"(?:ID|Id|URL)?)"
)


def is_name(text: str) -> bool:
    """Whether it reads as a word or a name in code: `hashed`, `DB_USER`, `userInput`."""
    return bool(re.fullmatch(_NAME, text[:200]))


def is_placeholder(value: str) -> bool:
    """Whether a value that stands where a password would is none."""
    if re.match(_SLOT, value):
        return True
    if value.startswith("$"):
        return is_name(re.split(r"[/.:\[-]", value[1:])[0].rstrip("0123456789"))
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", value[:200]).lower().split()
    return set(words) <= set(_STAND_IN_WORDS.split()) or is_example_token(value)


def is_example_token(token: str) -> bool:
    """Whether a token of a vendor's shape is from its manual, or filled with x's."""
    if re.search(r"EXAMPLE(?:KEY)?$|(?:^|[_-])(?:your|YOUR)[_-]", token):
        return True
    filler = sum(map(len, re.findall(r"[xX]{4,}|0{4,}", token)))
    return 2 * filler > len(token)
