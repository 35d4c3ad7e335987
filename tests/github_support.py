"""A stand-in for GitHub's issues. It checks each request against GitHub's OpenAPI description."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from jsonschema import Draft4Validator
from stand_in_support import TOKEN, Reply, StandIn

DESCRIPTION = Path(__file__).parent.parent / ".tools/github-openapi/issues.json"
REPOSITORY = "acme/shop"
_ID_OFFSET = 9000  # so that a number in the place of an id is caught
_TEAM = [{"login": "ann", "id": 1, "type": "User"}, {"login": "bob", "id": 2, "type": "User"}]


@cache
def _description():
    return json.loads(DESCRIPTION.read_text())


def _resolved(value):
    while "$ref" in value:
        _, _, group, name = value["$ref"].split("/")
        value = _description()["components"][group][name]
    return value


def check_request(method, path, query, body):
    """Raises unless the description has this operation, with these parameters and fields."""
    (operation,) = (
        item[method.lower()]
        for template, item in _description()["paths"].items()
        if re.fullmatch(
            re.sub(r"\{\w+\}", r"\\d+", template.replace("{owner}/{repo}", REPOSITORY)), path
        )
    )
    parameters = {p["name"]: p["schema"] for p in map(_resolved, operation.get("parameters", ()))}
    for name, value in query.items():
        schema = parameters[name]
        Draft4Validator(schema).validate(int(value) if schema["type"] == "integer" else value)
    if body is None:
        assert not operation.get("requestBody", {}).get("required")
    else:
        schema = operation["requestBody"]["content"]["application/json"]["schema"]
        Draft4Validator(schema | {"additionalProperties": False}).validate(body)


def described_issue_fields():
    return set(_description()["components"]["schemas"]["issue"]["properties"])


class GitHub(StandIn):
    """As a cautious guess, a change to an issue's links leaves its `updated_at` alone."""

    def __init__(self):
        super().__init__()
        self.issues = {}  # by number
        self.moved = set()
        self.page_size = 100
        self._last_number = 0

    def open(self, title, body="", by="ann", **fields):
        self._last_number += 1
        number = self._last_number
        self.issues[number] = {
            **{"number": number, "state": "open", "state_reason": None, "by": by, "parent": None},
            **{"labels": [], "assignees": [], "blockers": [], "comments": []},
        }
        self.edit(number, title=title, body=body, **fields)
        return number

    def edit(self, number, **fields):
        self.issues[number] |= fields | {"updated_at": self.tick()}

    def shown(self, number):
        issue = self.issues[number]
        here = f"{self.url}/repos/{REPOSITORY}"
        plain = ("number", "title", "state", "state_reason", "updated_at", "pull_request")
        return {name: issue[name] for name in plain if name in issue} | {
            "id": number + _ID_OFFSET,
            "body": issue["body"] or None,
            "user": {"login": issue["by"], "id": 3, "type": "User"},
            "labels": [{"name": name} for name in issue["labels"]],
            "assignees": [{"login": name} for name in issue["assignees"]],
            "repository_url": f"{self.url}/repos/acme/other" if number in self.moved else here,
            "parent_issue_url": issue["parent"] and f"{here}/issues/{issue['parent']}",
            "issue_dependencies_summary": {"total_blocked_by": len(issue["blockers"])},
        }

    def answer(self, method, target, authorization, body):
        if authorization != f"Bearer {TOKEN}":
            return Reply(401, {"message": "Bad credentials"})
        parts = urlsplit(target)
        query = dict(parse_qsl(parts.query))
        if parts.path.startswith("/repos/acme/other/issues/"):
            return Reply(200, self.shown(int(parts.path.rpartition("/")[2])))
        if DESCRIPTION.exists():
            check_request(method, parts.path, query, body)
        match method, parts.path.removeprefix(f"/repos/{REPOSITORY}").split("/")[1:]:
            case "GET", []:
                return Reply(200, {"has_issues": True, "url": f"{self.url}/repos/{REPOSITORY}"})
            case "GET", ["user"]:
                return Reply(200, _TEAM[0])
            case "GET", ["assignees"]:
                return self._page(_TEAM, query)
            case "GET", ["issues"]:
                return self._page(self._listed(query), query)
            case "POST", ["issues"]:
                return Reply(201, self.shown(self.open(**body)))
            case _, ["issues", number, *rest]:
                return self._about_issue(method, int(number), rest, query, body)
        raise NotImplementedError(target)

    def _listed(self, query):
        return [
            self.shown(number)
            for number, issue in sorted(self.issues.items(), reverse=True)
            if number not in self.moved
            and issue["updated_at"] >= query.get("since", "")
            and query.get("state", "open") in ("all", issue["state"])
            and query.get("labels") in (None, *issue["labels"])
        ]

    def _page(self, members, query):
        size = min(self.page_size, int(query.get("per_page", 30)))
        page = int(query.get("page", 1))
        following = f"{self.url}/repositories/1/list?{urlencode(query | {'page': page + 1})}"
        link = [("Link", f'<{following}>; rel="next"')] if len(members) > page * size else []
        return Reply(200, members[(page - 1) * size : page * size], link)

    def _about_issue(self, method, number, rest, query, body):
        if number in self.moved:
            return Reply(301, {}, [("Location", f"{self.url}/repos/acme/other/issues/{number}")])
        if number not in self.issues:
            return Reply(410, {"message": "This issue was deleted"})
        issue = self.issues[number]
        match method, rest:
            case "GET", []:
                pass
            case "PATCH", []:
                self.edit(number, **body)
            case "GET", ["comments"]:
                return self._page(issue["comments"], query)
            case "POST", ["comments"]:
                issue["comments"].append(body | {"id": 1, "user": _TEAM[0], "html_url": self.url})
                self.edit(number)
                return Reply(201, issue["comments"][-1])
            case "POST", ["sub_issues"]:
                self.issues[body["sub_issue_id"] - _ID_OFFSET]["parent"] = number
            case "DELETE", ["sub_issue"]:
                self.issues[body["sub_issue_id"] - _ID_OFFSET]["parent"] = None
            case "GET", ["dependencies", "blocked_by"]:
                return self._page([self.shown(other) for other in issue["blockers"]], query)
            case "POST", ["dependencies", "blocked_by"]:
                issue["blockers"].append(self.issues[body["issue_id"] - _ID_OFFSET]["number"])
            case "DELETE", ["dependencies", "blocked_by", other]:
                issue["blockers"].remove(int(other) - _ID_OFFSET)
            case _:
                raise NotImplementedError(rest)
        return Reply(200, self.shown(number))
