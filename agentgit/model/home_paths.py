"""Takes home folders out of paths, since they name a person and mean nothing on another machine."""

import re

_PATH_START = r"(?:(?<=file://)|(?<![\w.~/\\:-])|(?<=:)(?!//))"
_ANY_HOME = (
    r"(?:/home|/Users)/(?!Shared/)(?P<user>[\w.-]{1,64})(?=/)"
    r"|[A-Za-z]:\\{1,2}Users\\{1,2}[\w. -]{1,64}(?=\\)"
)
# A web application has routes such as /Users/123/orders and /home/feed/.
_ROUTE_NAME = (
    r"(?i)\d.*|[0-9a-f-]{16,}|me|id|index|feed|list|new|edit|create|delete|details?|search|login"
    r"|settings|profile|dashboard|about|news|api|v\d+"
)
_BEFORE_A_ROUTE = (
    r"(?:\b(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)"
    r"|(?i:\b(?:route|endpoint|url|page|href|(?:redirect|navigate|request|link)(?:s|e?d)? to)s?))"
    r"[ :=(\"'`]{1,4}$"
)
_REST_OF_A_ROUTE = r"[\w/.-]{0,200}(?:\?\w+=|/[{:<]\w|`? (?:route|endpoint|page|returns \d{3})\b)"


def with_relative_paths(text: str, root: str | None, home: str) -> str:
    """Makes paths relative: to `root`, or else to `~`."""
    text = _replace_folder(text, root, before_a_name="", alone=".")
    text = _replace_folder(text, home, before_a_name="~/", alone="~")
    if "/home/" in text or "Users" in text:
        text = re.sub(rf"(?:file://)?{_PATH_START}(?:{_ANY_HOME})", _unless_a_route, text)
    return text


def _unless_a_route(match: re.Match[str]) -> str:
    if not match[0].startswith("/"):
        return "~"
    before = match.string[max(0, match.start() - 30) : match.start()]
    is_route = (
        re.fullmatch(_ROUTE_NAME, match["user"])
        or re.search(_BEFORE_A_ROUTE, before)
        or re.compile(_REST_OF_A_ROUTE).match(match.string, match.end())
    )
    return match[0] if is_route else "~"


def _replace_folder(text: str, folder: str | None, before_a_name: str, alone: str) -> str:
    if not folder or folder not in text:
        return text
    if folder.count("/") <= 1 and folder != "/root":  # /app is as likely to be a route
        return text
    path = rf"(?:file://)?{_PATH_START}{re.escape(folder)}"
    text = re.sub(rf"{path}/(?=[\w.])", before_a_name, text)
    return re.sub(rf"{path}(?![\w-]|\.\w)", alone, text)
