"""GitHub Issues, with its sub-issues and dependencies."""

from collections.abc import Mapping

from agentgit.model.record import Json
from agentgit.trackers.forge import Forge
from agentgit.trackers.items import Item

_REASONS = {"todo": "reopened", "done": "completed", "dropped": "not_planned"}


class GitHub(Forge):
    folded_statuses: Mapping[str, str] = {"started": "todo"}
    has_sub_issues = True

    def set_parent(self, item: Item, parent: Item | None) -> Item:
        child = {"sub_issue_id": item.database_id}
        if parent:
            path = f"{self._issue_path(parent.id)}/sub_issues"
            self.api.call("POST", path, child | {"replace_parent": True})
        else:
            self.api.call("DELETE", f"{self._issue_path(item.parent)}/sub_issue", child)
        return item._replace(parent=parent.id if parent else "")

    def set_blocker(self, item: Item, blocker: Item, blocks: bool) -> None:
        path = f"{self._issue_path(item.id)}/dependencies/blocked_by"
        if blocks:
            self.api.call("POST", path, {"issue_id": blocker.database_id})
        else:
            self.api.call("DELETE", f"{path}/{blocker.database_id}")

    def _blockers(self, issue: Json, known: Item | None) -> tuple[str, ...]:
        total = (issue.get("issue_dependencies_summary") or {}).get("total_blocked_by")
        if not total:
            return ()
        if known and known.blockers:
            return known.blockers
        others = self.api.pages(f"{self._issue_path(issue['number'])}/dependencies/blocked_by")
        ours = (other for other in others if other["repository_url"] == issue["repository_url"])
        return tuple(sorted(str(int(other["number"])) for other in ours))

    def _sub_issue_parent(self, issue: Json) -> str:
        repository, _, number = (issue.get("parent_issue_url") or "").rpartition("/issues/")
        return str(int(number)) if repository == issue["repository_url"] else ""

    def _label_for_create(self) -> str:
        return self.label

    def _state(self, status: str) -> Json:
        return super()._state(status) | {"state_reason": _REASONS[status]}

    def _state_of_twin(self, original: Item) -> Json:
        reason = {"state_reason": "duplicate", "duplicate_issue_id": original.database_id}
        return {"state": "closed"} | reason
