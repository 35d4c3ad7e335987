"""A stand-in for Linear. It runs each request through Linear's own schema."""

import os
import re
from functools import cache
from pathlib import Path
from uuid import UUID, uuid4

from graphql import GraphQLError, build_schema, execute_sync, parse, validate
from stand_in_support import TOKEN, Reply, StandIn

_USUAL_PLACE = Path(__file__).parent.parent / ".tools/linear/schema.graphql"
SCHEMA = Path(os.environ.get("LINEAR_SCHEMA") or _USUAL_PLACE).absolute()
_ISSUE_STATES = ("backlog", "unstarted", "started", "completed", "canceled")
_PROJECT_STATES = ("backlog", "planned", "started", "paused", "completed", "canceled")
_COMPARISONS = {
    "eq": lambda value, given: value == given,
    "eqIgnoreCase": lambda value, given: value.lower() == given.lower(),
    "gte": lambda value, given: value[:19] >= given[:19],
    "some": lambda values, given: any(_matches(value, given) for value in values),
}


@cache
def _schema():
    # Its descriptions are most of it, and take seconds to parse.
    text = re.sub(r'(?s)""".*?"""', "", SCHEMA.read_text())
    return build_schema(text, assume_valid=True, no_location=True)


@cache
def _checked(query):
    document = parse(query)
    assert validate(_schema(), document) == []
    return document


def _matches(value, wanted):
    return value is not None and all(
        _COMPARISONS[key](value, part) if key in _COMPARISONS else _matches(value[key], part)
        for key, part in wanted.items()
    )


def _refusal(message):
    return GraphQLError(message, extensions={"type": "invalid input", "code": "INPUT_ERROR"})


class Linear(StandIn):
    """As Linear does, it rewrites Markdown, and refuses an id that is taken or not of version 4."""

    def __init__(self):
        super().__init__()
        self.page_size = 250
        self.issues, self.projects, self.relations, self.comments = [], [], [], []
        self.states = [{"id": f"i-{t}", "type": t, "position": 1} for t in _ISSUE_STATES]
        self.statuses = [{"id": f"p-{t}", "type": t, "position": 1} for t in _PROJECT_STATES]
        self.labels = [{"id": "label", "name": "Agents", "team": None}]
        self.users = [
            {"id": "u", "name": "Ann Lee", "displayName": "ann", "email": "a@example.com"}
        ]
        self.team = {"id": "team", "key": "ENG", "states": self._list(self.states)}
        self.team["projects"] = self._list(self.projects)
        self._root = {
            "teams": self._list([self.team]),
            "projectStatuses": self._list(self.statuses),
            "issueLabels": self._list(self.labels),
            "users": self._list(self.users),
            "issues": self._list(self.issues),
            "projects": self._list(self.projects),
            "issue": lambda _, id: self._find(self.issues, id),
            "issueCreate": lambda _, input: {"issue": self.open(**input)},
            "issueUpdate": lambda _, id, input: {"issue": self._update(self.issues, id, input)},
            "projectCreate": lambda _, input: {"project": self.add_project(**input)},
            "projectUpdate": lambda _, id, input: {
                "project": self._update(self.projects, id, input)
            },
            "issueRelationCreate": lambda _, input: self.relate(**input),
            "issueRelationDelete": lambda _, id: self._unrelate(id),
            "commentCreate": lambda _, input: (
                self._insert(self.comments, input) | {"success": True}
            ),
        }

    def answer(self, method, path, authorization, body):
        assert (method, path) == ("POST", "/graphql")
        if authorization != TOKEN:
            details = {"type": "authentication error", "code": "AUTHENTICATION_ERROR"}
            return Reply(400, {"errors": [{"message": "Not authenticated", "extensions": details}]})
        document = _checked(body["query"])
        result = execute_sync(_schema(), document, self._root, variable_values=body["variables"])
        # Any other error is the schema's, about a variable or a field.
        assert all(error.extensions for error in result.errors or ()), result.errors
        return Reply(200, result.formatted)

    def titled(self, title):
        (found,) = (
            e for e in self.issues + self.projects if title == e.get("title", e.get("name"))
        )
        return found

    def open(self, **fields):
        issue = self._insert(self.issues, {"id": fields.pop("id", str(uuid4()))})
        issue |= {"identifier": f"ENG-{len(self.issues)}", "team": self.team}
        issue |= {"project": None, "parent": None}
        issue["inverseRelations"] = lambda info, **arguments: self._list(
            [relation for relation in self.relations if relation["relatedIssue"] is issue]
        )(info, **arguments)
        return self.edit(issue, **{"stateId": "i-backlog", "labelIds": [], **fields})

    def add_project(self, **fields):
        project = self._insert(self.projects, {"id": fields.pop("id", str(uuid4()))})
        return self.edit(
            project, accessibleTeams=[self.team], **{"statusId": "p-backlog", **fields}
        )

    def edit(self, entity, **fields):
        tables = {"state": self.states, "status": self.statuses, "assignee": self.users}
        tables |= {"lead": self.users, "parent": self.issues, "project": self.projects}
        for name, table in tables.items():
            if f"{name}Id" in fields:
                entity[name] = fields[f"{name}Id"] and self._find(table, fields[f"{name}Id"])
        if fields.get("description"):
            fields["description"] = re.sub("(?m)^- ", "* ", fields["description"])
        entity |= fields | {"updatedAt": self.tick()}
        entity["labels"] = [self._find(self.labels, key) for key in entity.get("labelIds", ())]
        return entity

    def relate(self, **fields):
        ends = {
            end: self._find(self.issues, fields[f"{end}Id"]) for end in ("issue", "relatedIssue")
        }
        return self._insert(self.relations, {"id": str(uuid4()), "success": True} | fields | ends)

    def _unrelate(self, key):
        self.relations.remove(self._find(self.relations, key))
        return {"success": True}

    def _update(self, table, key, fields):
        return self.edit(self._find(table, key), **fields)

    def _insert(self, table, entity):
        assert UUID(entity["id"]).version == 4
        if any(other["id"] == entity["id"] for other in table):
            raise _refusal("conflict on insert of Issue")
        table.append(entity)
        return entity

    def _find(self, table, key):
        for entity in table:
            if entity["id"] == key:
                return entity
        raise _refusal("Entity not found")

    def _list(self, table):
        def page(_, first=50, after=None, filter=None, includeArchived=False, **defaults):
            assert first <= 250
            listed = [e for e in table if includeArchived or not e.get("archivedAt")]
            listed = [entity for entity in listed if _matches(entity, filter or {})]
            start = int(after or 0)
            end = start + min(
                first, self.page_size if "updatedAt" in next(iter(table), {}) else 250
            )
            info = {"hasNextPage": end < len(listed), "endCursor": str(end)}
            return {"nodes": listed[start:end], "pageInfo": info}

        return page
