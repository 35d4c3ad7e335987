"""Keeps each open interview in a private file, which all worktrees of the clone share."""

import json
import os
from glob import glob

from agentgit.errors import AgentGitError
from agentgit.interview.draft import Draft
from agentgit.system.durable_files import replace_durably
from agentgit.system.files import remove
from agentgit.system.locks import Lock
from agentgit.workspace.workspace import Workspace

_FOLDER = "interviews"


def drafts_lock(workspace: Workspace) -> Lock:
    """Hold it from reading a draft to saving it. It is taken before the index's and the store's."""
    workspace.require_writable()
    return Lock(workspace.shared_file("interviews.lock"))


def draft_ids(workspace: Workspace) -> list[str]:
    names = glob("*.json", root_dir=workspace.shared_file(_FOLDER))
    return sorted(name.removesuffix(".json") for name in names)


def read_draft(workspace: Workspace, interview_id: str) -> Draft:
    path = _path(workspace, interview_id)
    with open(path, "rb") as file:
        data = file.read()
    try:
        return Draft.from_state(json.loads(data))
    except (ValueError, TypeError, KeyError, AttributeError):
        remedy = "copy what you need from it, delete it, and start again"
        raise AgentGitError(f"{path} is damaged; {remedy}") from None


def save_draft(workspace: Workspace, draft: Draft) -> None:
    replace_durably(_path(workspace, draft.id), [json.dumps(draft.as_state()).encode()])


def delete_draft(workspace: Workspace, interview_id: str) -> None:
    remove(_path(workspace, interview_id))


def _path(workspace: Workspace, interview_id: str) -> str:
    return os.path.join(workspace.shared_file(_FOLDER), f"{interview_id}.json")
