"""What GitHub's and Gitea's issues have in common.

Neither takes an id from us, so an issue names its node in a comment at the end of its body.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property
from time import sleep
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.model.record import Json
from agentgit.trackers import comments
from agentgit.trackers.connection import Connection
from agentgit.trackers.http import Api
from agentgit.trackers.items import MARKER_LENGTH, TWIN, Draft, Item, RefusedError, sortable_time

_MAX_TITLE = 255
_MARKER = re.compile(rf"<!-- agentgit:([0-9a-f]{{{MARKER_LENGTH}}}|{TWIN}) -->")
_PARENT_LINE = re.compile(r"Part of #([1-9][0-9]{0,11})")


class Body(NamedTuple):
    """An issue's body, and what agentgit keeps at its end."""

    text: str
    marker: str
    parent: str = ""

    def __str__(self) -> str:
        parent = self.parent and f"Part of #{self.parent}"
        marker = self.marker and f"<!-- agentgit:{self.marker} -->"
        return "\n\n".join(filter(None, (self.text, parent, marker)))


class Forge(ABC):
    node_types: tuple[str, ...] = ("epic", "feature", "task")
    folded_statuses: Mapping[str, str]
    has_sub_issues: bool  # without them, the last line of a body names the parent

    def __init__(self, api: Api, connection: Connection) -> None:
        self.api = api
        self.place = connection.place
        self.label = connection.label
        self.path = comments.repository_path(connection.place)

    @abstractmethod
    def _blockers(self, issue: Json, known: Item | None) -> tuple[str, ...]:
        """`known` is the item as it was last read, if the issue has not changed since."""

    @abstractmethod
    def _label_for_create(self) -> str | int: ...

    @abstractmethod
    def set_blocker(self, item: Item, blocker: Item, blocks: bool) -> None: ...

    def _sub_issue_parent(self, issue: Json) -> str:
        return ""

    def _state(self, status: str) -> Json:
        return {"state": "open" if status == "todo" else "closed"}

    def _state_of_twin(self, original: Item) -> Json:
        return self._state("dropped")

    def check(self) -> None:
        with self.api.parsing():
            if not self._repository["has_issues"]:
                raise AgentGitError(f"{self.place} has issues turned off; turn them on")

    def changed_since(self, time: str, known: Mapping[str, Item]) -> Iterator[Item]:
        # They stay in the order of creation, so that an edit moves none to a page already read.
        query = {"state": "all", "since": time and f"{time[:19]}Z", "labels": self.label}
        query["type"] = "issues" if self.api.kind == "gitea" else ""
        query = {name: value for name, value in query.items() if value}
        with self.api.parsing():
            try:
                for issue in self.api.pages(f"{self.path}/issues", query):
                    if issue.get("pull_request") or not self._is_in_scope(issue):
                        continue
                    item = self._item(issue)
                    earlier = known.get(item.id)
                    if not earlier and item.status != "todo" and not item.marker:
                        yield item  # it will not be imported, so its blockers can wait
                        continue
                    unchanged = earlier if earlier and earlier.updated == item.updated else None
                    yield item._replace(blockers=self._blockers(issue, unchanged))
            except RefusedError as error:
                raise self._out_of_reach(error) from None

    def read(self, item_id: str) -> Item:
        try:
            issue = self.api.call("GET", self._issue_path(item_id))
        except RefusedError as error:
            if error.status not in (404, 410):
                raise
            return Item(item_id, f"#{item_id}", gone="deleted")
        with self.api.parsing():
            # A renamed repository redirects too.
            has_left = self.api.was_redirected and not self._is_in_this_repository(issue)
            if has_left or not self._is_in_scope(issue):
                return Item(item_id, f"#{item_id}", gone="moved")
            return self._item(issue)._replace(blockers=self._blockers(issue, None))

    def create(self, draft: Draft) -> tuple[Item, bool]:
        parent = draft.parent.id if draft.parent and not self.has_sub_issues else ""
        body = Body(draft.body, draft.marker, parent)
        fields: Json = {"title": draft.title[:_MAX_TITLE], "body": str(body)}
        if self.label:
            fields["labels"] = [self._label_for_create()]
        issue = self.api.call("POST", f"{self.path}/issues", fields)
        with self.api.parsing():
            item = self._item(issue)
            # Both drop the label of someone who may not push, and say nothing.
            return (item if self._is_in_scope(issue) else item._replace(gone="moved")), True

    def update(self, item: Item, changes: Mapping[str, str]) -> Item:
        fields: Json = {}
        if "title" in changes:
            fields["title"] = changes["title"][:_MAX_TITLE]
        if "body" in changes:
            parent = "" if self.has_sub_issues else item.parent
            fields["body"] = str(Body(changes["body"], item.marker, parent))
        if "status" in changes:
            fields |= self._state(changes["status"])
        if "owner" in changes:
            with self.api.parsing():
                others = _assignees(self.api.call("GET", self._issue_path(item.id)))[1:]
            owner = changes["owner"]
            fields["assignees"] = list(dict.fromkeys([owner, *others])) if owner else others
        return self._patch(item, fields)

    def find_user(self, owner: str) -> str | None:
        wanted = owner.removeprefix("@").casefold()
        for field in ("login", "email", "full_name"):
            found = [user for user in self._team if str(user.get(field)).casefold() == wanted]
            if len(found) == 1:
                return str(found[0]["login"])
        return None

    def is_by_team(self, item: Item) -> bool:
        if not item.author or any(user.get("login") == item.author for user in self._team):
            return True
        return item.author == self._own_login

    def close_twin(self, twin: Item, original: Item) -> Item:
        text = f"Duplicate of {original.ref}\n\n{self._current_body(twin).text}".strip()
        return self._patch(twin, {"body": str(Body(text, TWIN))} | self._state_of_twin(original))

    def put_comment(self, item: Item, name: str, text: str) -> None:
        with self.api.parsing():
            comments.put_comment(self.api, self.place, int(item.id), name, text, once=True)

    def now(self) -> float:
        return self.api.server_time

    def wait_for_clock(self, newest: str) -> None:
        # Their times are in whole seconds.
        if datetime.fromisoformat(newest).timestamp() >= self.now():
            sleep(1)

    @cached_property
    def _repository(self) -> Json:
        try:
            return dict(self.api.call("GET", self.path))
        except RefusedError as error:
            raise self._out_of_reach(error) from None

    @cached_property
    def _team(self) -> list[Json]:
        """Those who can be assigned an issue."""
        with self.api.parsing():
            return [dict(user) for user in self.api.pages(f"{self.path}/assignees")]

    @cached_property
    def _own_login(self) -> str:
        with self.api.parsing():
            return comments.own_login(self.api)

    def _out_of_reach(self, error: RefusedError) -> AgentGitError:
        return AgentGitError(f"{error}; check that {self.place} exists and the token may read it")

    def _issue_path(self, item_id: str) -> str:
        return f"{self.path}/issues/{item_id}"

    def _is_in_scope(self, issue: Json) -> bool:
        names = (label["name"].casefold() for label in issue.get("labels") or ())
        return not self.label or self.label.casefold() in names

    def _is_in_this_repository(self, issue: Json) -> bool:
        return issue.get("repository_url") in (None, self._repository["url"])

    def _patch(self, item: Item, fields: Json) -> Item:
        issue = self.api.call("PATCH", self._issue_path(item.id), fields)
        with self.api.parsing():
            changed = self._item(issue)._replace(blockers=item.blockers)
        return changed._replace(parent=item.parent) if self.has_sub_issues else changed

    def _current_body(self, item: Item) -> Body:
        """The item's own text is redacted, and must not be written back."""
        with self.api.parsing():
            return self._body_of(self.api.call("GET", self._issue_path(item.id)))

    def _body_of(self, issue: Json) -> Body:
        text = issue.get("body") or ""
        markers = _MARKER.findall(text)
        marker = markers[-1] if markers else ""
        text = _MARKER.sub("", text).strip()
        rest, _, last_line = text.rpartition("\n")
        if not self.has_sub_issues and (parent := _PARENT_LINE.fullmatch(last_line.strip())):
            return Body(rest.strip(), marker, parent[1])
        return Body(text, marker)

    def _item(self, issue: Json) -> Item:
        body = self._body_of(issue)
        status = "todo" if issue["state"] == "open" else "done"
        if status == "done" and issue.get("state_reason") in ("not_planned", "duplicate"):
            status = "dropped"
        user = issue.get("user") or {}
        number = int(issue["number"])
        return Item(
            id=str(number),
            ref=f"#{number}",
            title=str(issue["title"]),
            body=body.text,
            status=status,
            owner=next(iter(_assignees(issue)), ""),
            parent=body.parent or self._sub_issue_parent(issue),
            updated=sortable_time(issue["updated_at"]),
            marker=body.marker,
            author="" if comments.is_bot(user) else str(user.get("login", "ghost")),
            database_id=int(issue["id"]),
        )


def _assignees(issue: Json) -> list[str]:
    return [str(user["login"]) for user in issue.get("assignees") or ()]
