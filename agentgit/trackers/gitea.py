"""Gitea's issues. They have dependencies, but no sub-issues and no reason for closing."""

from collections.abc import Mapping
from functools import cached_property

from agentgit.model.record import Json
from agentgit.trackers.forge import Forge
from agentgit.trackers.http import MAX_PAGES
from agentgit.trackers.items import Item, RefusedError

_PAGE = 30  # what a server gives unasked, so no limit that it is likely to have cuts one short


class Gitea(Forge):
    folded_statuses: Mapping[str, str] = {"started": "todo", "dropped": "done"}
    has_sub_issues = False

    def set_parent(self, item: Item, parent: Item | None) -> Item:
        body = self._current_body(item)._replace(parent=parent.id if parent else "")
        return self._patch(item, {"body": str(body)})

    def set_blocker(self, item: Item, blocker: Item, blocks: bool) -> None:
        with self.api.parsing():
            owner, name = self._repository["full_name"].split("/")
        other = {"owner": owner, "repo": name, "index": int(blocker.id)}
        path = f"{self._issue_path(item.id)}/dependencies"
        self.api.call("POST" if blocks else "DELETE", path, other)

    def close_twin(self, twin: Item, original: Item) -> Item:
        for blocker in twin.blockers:  # an issue with an open blocker cannot be closed
            self.set_blocker(twin, Item(blocker), blocks=False)
        return super().close_twin(twin._replace(blockers=()), original)

    def _blockers(self, issue: Json, known: Item | None) -> tuple[str, ...]:
        if known:
            return known.blockers
        path = f"{self._issue_path(issue['number'])}/dependencies?limit={_PAGE}"
        others: list[Json] = []
        for page in range(1, MAX_PAGES):  # this list has no Link header
            try:
                listed = self.api.call("GET", f"{path}&page={page}") or []
            except RefusedError as error:
                if error.status != 404:  # which says that the repository has them turned off
                    raise
                listed = []
            others += listed
            if len(listed) < _PAGE:
                break
        here = issue["repository"]["id"]
        ours = (other for other in others if (other["repository"] or {}).get("id") == here)
        return tuple(sorted(str(int(other["number"])) for other in ours))

    def _label_for_create(self) -> int:
        return self._label_id

    @cached_property
    def _label_id(self) -> int:
        path = f"{self.path}/labels"
        with self.api.parsing():
            for label in self.api.pages(path):
                if label["name"].casefold() == self.label.casefold():
                    return int(label["id"])
            return int(self.api.call("POST", path, {"name": self.label, "color": "#ededed"})["id"])
