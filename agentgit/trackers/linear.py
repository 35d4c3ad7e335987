"""One team in Linear. An epic is a project, a feature an issue in it, and a task a sub-issue."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from uuid import UUID, uuid4

from blake3 import blake3

from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.trackers import linear_queries as queries
from agentgit.trackers.connection import Connection
from agentgit.trackers.http import Api
from agentgit.trackers.items import Draft, Item, RefusedError, sortable_time
from agentgit.trackers.linear_client import AlreadyThereError, ask, id_for, marker_in, pages
from agentgit.trackers.outgoing_text import without_mentions

_PROJECT = "project:"  # starts the id of an item that is one
_MAX_TITLE = 255
_MAX_PROJECT_NAME = 80
# Teams name their states as they like, so they go by type. The first that a team has is set.
_STATE_TYPES = {
    "todo": ("unstarted", "planned", "backlog", "triage"),
    "started": ("started", "paused"),
    "done": ("completed",),
    "dropped": ("canceled", "duplicate"),
}
_STATUS_OF_TYPE = {kind: status for status, kinds in _STATE_TYPES.items() for kind in kinds}
_ISSUE_INPUT = {"title": "title", "body": "description", "status": "stateId", "owner": "assigneeId"}
_PROJECT_INPUT = {"title": "name", "body": "content", "status": "statusId", "owner": "leadId"}


class _Team(NamedTuple):
    id: str
    issue_states: list[Json]
    project_states: list[Json]
    label_id: str  # empty unless the connection is limited to one
    project_id: str  # likewise


class Linear:
    def __init__(self, api: Api, connection: Connection) -> None:
        self.api = api
        self.connection = connection
        self.folded_statuses: Mapping[str, str] = {}
        self.node_types: tuple[str, ...] = ("feature", "task")
        if not connection.project:
            self.node_types = ("epic", *self.node_types)

    def check(self) -> None:
        _ = self._team

    def changed_since(self, time: str, known: Mapping[str, Item]) -> Iterator[Item]:
        team = self._team
        recent = {"updatedAt": {"gte": f"{time[:23]}Z"}} if time else {}
        of_team = _with_id(team.id)
        wanted: Json = {"team": of_team, **recent}
        if team.label_id:
            wanted["labels"] = {"some": _with_id(team.label_id)}
        if team.project_id:
            wanted["project"] = _with_id(team.project_id)
        with self.api.parsing():
            yield from map(self._issue, pages(self.api, queries.ISSUES, "issues", filter=wanted))
            if not team.project_id:
                wanted = {"accessibleTeams": {"some": of_team}, **recent}
                projects = pages(self.api, queries.PROJECTS, "projects", filter=wanted)
                yield from map(self._project, projects)

    def read(self, item_id: str) -> Item:
        wanted = _with_id(item_id.removeprefix(_PROJECT))
        with self.api.parsing():
            if item_id.startswith(_PROJECT):
                projects = pages(self.api, queries.PROJECTS, "projects", filter=wanted)
                found = map(self._project, projects)
            else:
                found = map(self._issue, pages(self.api, queries.ISSUES, "issues", filter=wanted))
            return next(found, Item(item_id, item_id, gone="deleted"))

    def create(self, draft: Draft) -> tuple[Item, bool]:
        team = self._team
        uuid = id_for(draft.marker, team.id)
        is_project = draft.node_type == "epic"
        fields: Json = {"id": uuid} | self._input(
            is_project, {"title": draft.title, "body": draft.body}
        )
        try:
            with self.api.parsing():
                if is_project:
                    fields["teamIds"] = [team.id]
                    made = ask(self.api, queries.CREATE_PROJECT, input=fields)
                    return self._project(made["projectCreate"]["project"]), True
                fields |= {"teamId": team.id, "stateId": self._state_id(False, "todo")}
                fields |= {"projectId": team.project_id, **self._place_under(draft.parent)}
                fields["labelIds"] = [team.label_id] if team.label_id else None
                given = {name: value for name, value in fields.items() if value}
                made = ask(self.api, queries.CREATE_ISSUE, input=given)
                return self._issue(made["issueCreate"]["issue"]), True
        except AlreadyThereError:
            return self.read(_PROJECT + uuid if is_project else uuid), False

    def update(self, item: Item, changes: Mapping[str, str]) -> Item:
        return self._update(item, self._input(item.id.startswith(_PROJECT), changes))

    def set_parent(self, item: Item, parent: Item | None) -> Item:
        if parent:
            return self._update(item, self._place_under(parent))
        emptied = "projectId" if item.parent.startswith(_PROJECT) else "parentId"
        return self._update(item, {emptied: None})

    def set_blocker(self, item: Item, blocker: Item, blocks: bool) -> None:
        if blocks:
            ends = {"issueId": blocker.id, "relatedIssueId": item.id}
            with suppress(AlreadyThereError):
                relation = {"id": str(uuid4()), "type": "blocks", **ends}
                ask(self.api, queries.CREATE_RELATION, input=relation)
            return
        with self.api.parsing():
            for each in self._relations(item.id):
                if each["type"] == "blocks" and each["issue"]["id"] == blocker.id:
                    ask(self.api, queries.DELETE_RELATION, id=each["id"])

    def find_user(self, owner: str) -> str | None:
        wanted = owner.removeprefix("@").casefold()
        with self.api.parsing():
            for field in ("displayName", "email", "name"):
                found = [user for user in self._users if user[field].casefold() == wanted]
                if len(found) == 1:
                    return str(found[0]["id"])
        return None

    def is_by_team(self, item: Item) -> bool:
        return True

    def close_twin(self, twin: Item, original: Item) -> Item:
        return self.update(twin, {"status": "dropped"})

    def put_comment(self, item: Item, name: str, text: str) -> None:
        uuid = UUID(blake3(f"{item.id} {name}".encode()).hexdigest(16), version=4)
        fields = {"id": str(uuid), "issueId": item.id, "body": without_mentions(text)}
        with suppress(AlreadyThereError):
            ask(self.api, queries.CREATE_COMMENT, input=fields)

    def now(self) -> float:
        return self.api.server_time

    def wait_for_clock(self, newest: str) -> None:
        """Its times are in milliseconds, so there is nothing to wait for."""

    @cached_property
    def _team(self) -> _Team:
        _, _, key, label, project = self.connection
        limits = {"byLabel": bool(label), "byProject": bool(project)}
        data = ask(self.api, queries.TEAM, key=key, label=label, project=project, **limits)
        with self.api.parsing():
            if not data["teams"]["nodes"]:
                raise AgentGitError(f"Linear has no team {key!r} that this key reaches; check it")
            team = data["teams"]["nodes"][0]
            labels = data["issueLabels"]["nodes"] if label else []
            labels = [each for each in labels if each["team"] in (None, {"id": team["id"]})]
            if label and not labels:
                raise AgentGitError(f"the team {key} has no label {label!r}; add it in Linear")
            projects = team["projects"]["nodes"] if project else []
            if project and len(projects) != 1:
                how_many = "several projects" if projects else "no project"
                raise AgentGitError(f"the team {key} has {how_many} {project!r}; check the name")
            return _Team(
                id=team["id"],
                issue_states=team["states"]["nodes"],
                project_states=data["projectStatuses"]["nodes"],
                label_id=labels[0]["id"] if label else "",
                project_id=projects[0]["id"] if project else "",
            )

    @cached_property
    def _users(self) -> list[Json]:
        return list(pages(self.api, queries.USERS, "users"))

    def _state_id(self, is_project: bool, status: str) -> str:
        states = self._team.project_states if is_project else self._team.issue_states
        for state_type in _STATE_TYPES[status]:
            if fitting := [state for state in states if state["type"] == state_type]:
                return str(min(fitting, key=lambda state: state["position"])["id"])
        raise RefusedError(f"the team has no state of the type {_STATE_TYPES[status][0]}; add one")

    def _input(self, is_project: bool, changes: Mapping[str, str]) -> Json:
        values: Json = dict(changes)
        if "title" in changes:
            values["title"] = changes["title"][: _MAX_PROJECT_NAME if is_project else _MAX_TITLE]
        if "status" in changes:
            values["status"] = self._state_id(is_project, changes["status"])
        if "owner" in changes:
            values["owner"] = changes["owner"] or None
        names = _PROJECT_INPUT if is_project else _ISSUE_INPUT
        return {names[field]: value for field, value in values.items()}

    def _place_under(self, parent: Item | None) -> Json:
        if parent is None:
            return {}
        if parent.id.startswith(_PROJECT):
            return {"parentId": None, "projectId": parent.id.removeprefix(_PROJECT)}
        return {"parentId": parent.id} | ({"projectId": parent.project} if parent.project else {})

    def _update(self, item: Item, fields: Json) -> Item:
        with self.api.parsing():
            if item.id.startswith(_PROJECT):
                uuid = item.id.removeprefix(_PROJECT)
                done = ask(self.api, queries.UPDATE_PROJECT, id=uuid, input=fields)
                return self._project(done["projectUpdate"]["project"])
            done = ask(self.api, queries.UPDATE_ISSUE, id=item.id, input=fields)
            return self._issue(done["issueUpdate"]["issue"])

    def _relations(self, issue_id: str) -> list[Json]:
        return list(pages(self.api, queries.RELATIONS, "issue", "inverseRelations", id=issue_id))

    def _issue(self, issue: Json) -> Item:
        team = self._team
        relations = issue["inverseRelations"]["nodes"]
        if issue["inverseRelations"]["pageInfo"]["hasNextPage"]:
            relations = self._relations(issue["id"])
        blockers = {each["issue"]["id"] for each in relations if each["type"] == "blocks"}
        parent = (issue["parent"] or {}).get("id", "")
        project = (issue["project"] or {}).get("id", "")
        is_top_of_project = bool(project and not parent and not team.project_id)
        is_in_scope = (
            issue["team"]["id"] == team.id
            and team.project_id in ("", project)
            and team.label_id in ("", *issue["labelIds"])
        )
        return Item(
            id=issue["id"],
            ref=issue["identifier"],
            title=issue["title"],
            body=issue["description"] or "",
            status=_STATUS_OF_TYPE.get(issue["state"]["type"], "todo"),
            owner=(issue["assignee"] or {}).get("displayName", ""),
            parent=_PROJECT + project if is_top_of_project else parent,
            blockers=tuple(sorted(blockers)),
            updated=sortable_time(issue["updatedAt"]),
            marker=marker_in(issue["id"], team.id),
            node_type="feature" if is_top_of_project else "task",
            project=project,
            gone=_gone(issue) if is_in_scope else "moved",
        )

    def _project(self, project: Json) -> Item:
        return Item(
            id=_PROJECT + project["id"],
            ref="project",
            title=project["name"],
            body=project["content"] or "",
            status=_STATUS_OF_TYPE.get(project["status"]["type"], "todo"),
            owner=(project["lead"] or {}).get("displayName", ""),
            updated=sortable_time(project["updatedAt"]),
            marker=marker_in(project["id"], self._team.id),
            node_type="" if self._team.label_id else "epic",  # a project has no issue's label
            gone=_gone(project),
        )


def _with_id(uuid: str) -> Json:
    return {"id": {"eq": uuid}}


def _gone(entity: Json) -> str:
    if entity["trashed"]:
        return "deleted"
    return "archived" if entity["archivedAt"] else ""
