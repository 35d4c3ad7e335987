"""Finds passwords. People choose them, so they are known by where they stand, not by shape."""

import re
from collections.abc import Iterator

from agentgit.model.placeholders import is_name, is_placeholder
from agentgit.model.secret_patterns import PASSWORD_NAMES, PASSWORD_PROGRAMS

Span = tuple[int, int]

_NAMED = (
    r"(?=(?i:[psi]))"  # how every name starts, which rules most places out in one step
    r"(?P<name>(?i:pass(?:word|wd|phrase|code)|pwd|secret(?:[_-]?key)?|identified by)"
    r"|(?i:(?<![a-z])(?:pass|pw))(?! :)|(?<=[a-z])Pass|(?<=DB)PASS|SSHPASS)"
    r"(?i:\d|_confirm(?:ation)?)?"
    # A name and a value as two fields, as Kubernetes and .NET have them.
    r"(?:(?P<field>[\"']?,?\s{1,40}[\"']?value[\"']?[:=] ?|\",\"value\":)"
    r"|(?P<sign>[\"'`\]*]{0,3}(?:: ?(?:str|string) (?==))?[ \t]{0,40}(?:=>|[:?]?=(?![=~])|:(?!:)))"
    r"(?:\*\*(?= ))?(?:[ ]?[|>]-?\r?\n)?[ \t]{0,40}"
    r"|(?P<tag>>)(?=[^<\n]{1,1000}</)|(?P<verb> is | was )|[ \t]{1,9})"
)
# Programs that take a password after a flag of one letter.
_AFTER_FLAG = (
    r"\b(?:(?:mysql|mariadb)[\w-]{0,9} (?:[^\n|;&]{0,200}? )??-p(?=\S)|sshpass -p ?"
    r"|(?:(?:docker|podman|az|oc|cf|registry) login|mongo\w{0,9}) (?:[^\n|;&]{0,200}? )??-p[ =]"
    r"|redis-cli (?:[^\n|;&]{0,200}? )??-a |sqlcmd (?:[^\n|;&]{0,200}? )??-P "
    r"|ldap[a-z]{3,6} (?:[^\n|;&]{0,200}? )??-w )"
)
_IN_URL = (
    r"://(?P<user>[^\s/:@?#\[]{0,200}(?P<mail>@[\w.-]{1,100})?):"
    r"(?!\d{1,5}[/?\"',;)])"  # a port
    r"(?P<password>[^\s/]+|(?(mail)(?!))[^\s/@\"'`]++/(?:(?!://)[^\s@\"'`])*+(?<!/))"
    r"@(?!sha256:)(?=[\w\[$<{])"
)
_QUOTED = r"""(?P<quote>["'`])(?P<value>(?:\\.|(?!(?P=quote))[^\\\n])*+)(?P=quote)"""
# It ends before the next field of a query or a connection string.
_BARE = r"""(?:(?![&;][A-Za-z][\w ]{0,30}=|["'`](?![\w])|</|\\[nr"])\S)"""
_SAMPLE_ACCOUNT = ("scott", "tiger")  # Oracle's, which many manuals use
_JUDGED_LENGTH = 200
_SHORTEST = 4
_JARGON = (
    r"(?i)base\d\d\w*|sha-?\d+|md5|utf-?\d+|argon2\w*|pbkdf2|aes-?\d+|oauth2|x509"
    r"|\d+\+?-?(?:bit|byte|char|digit|day)\w*"
)


def passwords_in_urls(text: str) -> Iterator[Span]:
    if "://" not in text or "@" not in text:
        return
    for match in re.finditer(_IN_URL, text):
        password = match["password"]
        repeats_the_user = password == match["user"] and is_name(password)
        before_slash = password.partition("/")[0]
        is_a_port = "/" in password and len(before_slash) > 3 and is_placeholder(before_slash)
        is_an_example = len(password) < 3 or (match["user"], password) == _SAMPLE_ACCOUNT
        if not (repeats_the_user or is_a_port or is_an_example or is_placeholder(password)):
            yield match.span("password")


def named_passwords(text: str, lowered: str) -> Iterator[Span]:
    """Values after a name such as `DB_PASS=`, `"password":`, `--password` or `mysql -p`."""
    for words, pattern in ((PASSWORD_NAMES, _NAMED), (PASSWORD_PROGRAMS, _AFTER_FLAG)):
        if not any(word in lowered for word in words):
            continue
        last_end = 0
        for match in re.finditer(pattern, text):
            if match.start() >= last_end and (span := _password_after(match)):
                last_end = span[1]
                yield span


def _password_after(match: re.Match[str]) -> Span | None:
    text, start = match.string, match.end()
    if quoted := re.compile(_QUOTED).match(text, start):
        return quoted.span("value") if _is_quoted_password(match, quoted["value"]) else None
    if re.match(r"[\"']\w", text[start : start + 2]):  # the line was cut short
        start += 1
    sample = re.compile(f"{_BARE}*+").match(text, start, start + _JUDGED_LENGTH)
    if not sample or not _is_bare_password(match, _without_punctuation(sample[0])):
        return None
    whole = re.compile(f"{_BARE}*+").match(text, start) or sample
    return start, start + len(_without_punctuation(whole[0]))


def _without_punctuation(value: str) -> str:
    """Drops what belongs to the sentence or the code around a value."""
    closing = "".join(end for start, end in ("()", "[]", "{}") if start not in value)
    return value.rstrip(f".,;:{closing}")


def _is_quoted_password(match: re.Match[str], value: str) -> bool:
    if _is_no_password(value) or value != value.strip():
        return False
    if " " in value:  # a passphrase, unless it is a label or a message
        is_message = value[0].isupper() or re.search(r"(?i)pass|secret|[%{$]|[.:?]$", value)
        return _is_assigned(match) and _names_a_password(match) and not is_message
    is_sql = match.re.pattern == _NAMED and match["name"].isupper()
    if _names_a_password(match) and (_is_assigned(match) or _is_flag(match) or is_sql):
        return True
    return _is_unlike_words(value) and (_names_a_password(match) or _is_assigned(match))


def _is_bare_password(match: re.Match[str], value: str) -> bool:
    if _is_no_password(value) or _is_code(value):
        return False
    if match.re.pattern == _AFTER_FLAG:
        return True
    if _is_flag(match):  # prose goes on after a flag's name too
        is_plain = _names_a_password(match) and _is_assigned(match)
        return is_plain or _is_unlike_words(value) or _ends_a_command(match, value)
    if _is_assigned(match):
        return _is_unlike_words(value) or (_names_a_password(match) and _is_setting(match, value))
    is_netrc = re.search(r"\blogin \S+\s+$", _before(match))
    is_stated = match["verb"] or is_netrc or re.search(r"(?i)\b(?:with|env) \w*$", _before(match))
    return bool(is_stated) and _names_a_password(match) and _is_unlike_words(value)


def _before(match: re.Match[str]) -> str:
    return match.string[max(0, match.start() - 60) : match.start()]


def _is_assigned(match: re.Match[str]) -> bool:
    return match.re.pattern == _NAMED and any(match.group("field", "sign", "tag"))


def _is_flag(match: re.Match[str]) -> bool:
    is_long_flag = re.search(r"(?<!\S)--?(?!no-|ask-)(?:\w+[-.]){0,5}$", _before(match))
    return match.re.pattern == _AFTER_FLAG or bool(is_long_flag)


def _names_a_password(match: re.Match[str]) -> bool:
    """A test may `pass`, and a `secret` may be the name of one."""
    if match.re.pattern == _AFTER_FLAG:
        return True
    name = match["name"].lower()
    if name in ("pass", "pw"):
        owners = r"(?i)(?:db|sql|pg|redis|smtp|mail|ftp|admin|user|root|auth|default)[_.-]?$"
        return bool(re.search(owners, _before(match)))
    return not name.startswith("secret")


def _ends_a_command(match: re.Match[str], value: str) -> bool:
    """Whether other flags come before this one, and only flags after its value."""
    after = match.string[match.end() + len(value) :][:3]
    return " -" in _before(match).rstrip("-") and bool(re.match(r"$|\r?\n| -|`", after))


def _is_setting(match: re.Match[str], value: str) -> bool:
    """Whether a plain word stands as in an environment, a URL or a settings file, not in code."""
    before = _before(match)
    if match["tag"] or match["field"]:
        return True
    is_tight = match[0].endswith("=") and match["sign"] == "="
    if is_tight and (match["name"].isupper() or before.endswith(("?", "&", ";"))):
        return True
    after = match.string[match.end() + len(value) : match.end() + len(value) + 1]
    fills_the_line = re.search(r"(?:^|\n)[ \t-]*[\w.]*$", before) and after in ("", "\r", "\n")
    is_one_word = value.isdigit() or (value.isalpha() and value.islower())
    return bool(fills_the_line) and is_one_word and len(value) >= 6 and " =" not in match[0]


def _is_no_password(value: str) -> bool:
    is_path = re.match(r"(?:\.{0,2}|~)/[a-z_.-]+(?:/|$)|/Users/|[A-Z]:[\\/]|--|\w+://", value)
    return len(value) < _SHORTEST or bool(is_path) or is_placeholder(value)


def _is_code(value: str) -> bool:
    """Whether it starts as a call, an attribute, a subscript or a type does."""
    found = re.match(r"[&*!(\[{@]{0,2}(\w+)(?:\??\.[A-Za-z_]|->|::|!?[(\[<]|[,|][a-z])", value)
    return bool(found and is_name(found[1])) or bool(re.match(r"[a-z]{1,2}[\"']|![01],", value))


def _is_unlike_words(value: str) -> bool:
    """Whether it mixes letters with digits, signs or capitals as no name or phrase does."""
    if len(value) < 6 or not re.search("[A-Za-z]", value):
        return False
    parts = re.split(r"[-_./]", re.sub(_JARGON, "", value).strip("*&()[]{}?!\\"))
    return not all(is_name(part) or not part or re.fullmatch(r"v?\d", part) for part in parts)
