"""Building a document: from all the records, or from a template about one node of the graph."""

import json

from agentgit.documents.document import Document
from agentgit.documents.from_records import DOCUMENT_NAMES, build_document
from agentgit.documents.from_template import build_from_template
from agentgit.documents.template_files import (
    TemplateFile,
    load_template,
    template_files,
    template_text,
)
from agentgit.errors import AgentGitError
from agentgit.planning.graph import open_graph
from agentgit.service.before_query import open_index
from agentgit.service.caller import Caller

__all__ = ["DEFAULT_LIMIT", "DOCUMENT_NAMES", "Document", "render", "template_source"]

DEFAULT_LIMIT = 200


def render(
    caller: Caller,
    name: str,
    task: str | None = None,
    as_of: str | None = None,
    limit: int = DEFAULT_LIMIT,
    node: str | None = None,
) -> Document:
    """Return a document built from the newest `limit` records of each kind.

    `task` keeps to that task's records, and `as_of` to those written before that commit.
    With a `node`, the template `name` is rendered for it, and `as_of` is a day.
    """
    index = open_index(caller)
    if node is None and name in DOCUMENT_NAMES:
        return build_document(index, name, task, as_of, limit)
    file = _template_named(template_files(index.workspace), name)
    if node is None or task is not None:
        raise AgentGitError(f"{name} is about one node; run `git agent render {name} NAME`")
    with open_graph(index, as_of) as graph:
        template = load_template(index.workspace, file, graph.schema)
        return build_from_template(graph, name.lower(), template, graph.find(node), limit)


def template_source(caller: Caller, name: str) -> str:
    """Return the text of the template that `render` would use."""
    file = _template_named(template_files(caller.open_workspace()), name)
    data = template_text(file)
    return data.decode(json.detect_encoding(data), errors="replace")


def _template_named(files: dict[str, TemplateFile], name: str) -> TemplateFile:
    if name.lower() in files:
        return files[name.lower()]
    templates = ", ".join(sorted(files))
    if name in DOCUMENT_NAMES:
        raise AgentGitError(f"{name} has no template, and takes no NAME; these do: {templates}")
    others = ", ".join(DOCUMENT_NAMES)
    raise AgentGitError(
        f"{name[:80]!r} is not a document; use {others}, or with a NAME {templates}"
    )
