"""Imports Tempyr's `graph/` folder: a Markdown file for each node, with YAML at its top."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.formats.json_fields import list_at, text_at, texts_at, utc_time
from agentgit.index.graph_queries import origin_was_forgotten
from agentgit.index.index import Index
from agentgit.model.encoding import MAX_RECORD_BYTES
from agentgit.model.ids import RecordId
from agentgit.model.kinds import MAX_SUMMARY, kind_name
from agentgit.model.record import Json
from agentgit.planning.graph import Graph, open_graph
from agentgit.planning.graph_batch import Batch
from agentgit.planning.node_values import clean_name, slug
from agentgit.planning.nodes import Node
from agentgit.workspace.yaml_file import parse_yaml

FOLDER = "graph"
_TASK_STATUSES = {"backlog": "todo", "cut": "dropped"}
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$\n?(.*)", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"^# (.*)\n?", re.MULTILINE)
_LASTING_SUFFIX = re.compile(r"-([0-9a-hjkmnp-tv-z]{6})$")  # it survives a rename in Tempyr
_OLD_PREFIX = re.compile(r"(feat|epic|task|dec|comp|api|con|metric|risk|q|persona|ins|note)\w*-")
_FILES_TRIED = 50  # in telling what a folder holds
_PRESENT = "it is already here"


class FileOutcome(NamedTuple):
    """What became of one file, in the order of `ItemOutcome`."""

    item: str
    ids: list[RecordId]
    reason: str = ""
    failed: bool = False


class _NodeFile(NamedTuple):
    path: str
    id: str
    fields: Json
    title: str
    body: str


def is_graph(path: str) -> bool:
    """Whether this is a node's file, or a folder that holds one."""
    for file in islice(_files_in(path), _FILES_TRIED):
        try:
            _read(file)
        except AgentGitError:
            continue
        return True
    return False


def _files_in(path: str) -> Iterator[str]:
    if path.lower().endswith(".md") and not os.path.isdir(path):
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(".md") and name.lower() != "readme.md":
                yield os.path.join(folder, name)


def import_graph(index: Index, paths: Sequence[str], dry_run: bool) -> list[FileOutcome]:
    """Store the new nodes and edges in one commit. What is here already stays as it is."""
    outcomes: dict[str, FileOutcome] = {}
    with open_graph(index) as graph:
        importer = _Importer(graph)
        sound = []
        for path in dict.fromkeys(file for each in paths for file in _files_in(each)):
            try:
                sound.append(_read(path))
                outcomes[path] = FileOutcome(path, [])
            except AgentGitError as error:
                outcomes[path] = FileOutcome(path, [], str(error), failed=True)
        importer.note_ids([file.id for file in sound])
        for file in sound:
            outcomes[file.path] = importer.add_node(file)
        for file in sound:
            outcomes[file.path] = importer.add_edges(file, outcomes[file.path])
        real_ids = importer.batch.commit(dry_run).ids
    return [each._replace(ids=[real_ids[key] for key in each.ids]) for each in outcomes.values()]


def _read(path: str) -> _NodeFile:
    if not os.path.isfile(path):
        raise AgentGitError("it is not a file")
    try:
        with open(path, "rb") as opened:
            data = opened.read(MAX_RECORD_BYTES + 1)
        if len(data) > MAX_RECORD_BYTES:
            raise AgentGitError("it is over 1 MiB")
        text = data.decode(json.detect_encoding(data)).replace("\r\n", "\n")
    except OSError as error:
        raise AgentGitError(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise AgentGitError("it is not UTF-8") from None
    parts = _FRONT_MATTER.fullmatch(text)
    if not parts:
        raise AgentGitError("it does not begin with YAML between two `---` lines")
    lines_before = "\n" * text.count("\n", 0, parts.start(1))  # so that errors name the right line
    try:
        fields = parse_yaml((lines_before + parts[1]).encode(), "").values
    except AgentGitError as error:  # it begins with `:LINE:`, or with `: `
        problem = str(error).removeprefix(":")
        raise AgentGitError(
            f"line {problem}" if problem[0].isdigit() else problem.strip()
        ) from None
    for name in ("id", "type"):
        if not text_at(fields, name):
            raise AgentGitError(f"it has no {name}")
    node_id = text_at(fields, "id")
    heading = _TITLE.search(parts[2])
    title = heading[1].strip() if heading else ""
    body = _TITLE.sub("", parts[2], 1) if len(title) <= MAX_SUMMARY else parts[2]
    return _NodeFile(path, node_id, fields, title[:MAX_SUMMARY] or node_id, body)


class _Importer:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.batch = Batch(graph)
        self._nodes: dict[str, Node] = {}  # by Tempyr's id
        self._sharing: dict[str, set[str]] = {}  # Tempyr's ids, by their suffix

    def note_ids(self, ids: list[str]) -> None:
        for node_id in ids:
            if suffix := _suffix_of(node_id):
                self._sharing.setdefault(suffix, set()).add(node_id)

    def _origin_of(self, node_id: str) -> str:
        """An old id may end in six such characters by chance. Then others can share them."""
        suffix = _suffix_of(node_id)
        is_own = suffix and self._sharing.get(suffix, {node_id}) == {node_id}
        return f"tempyr:{suffix if is_own else node_id}"

    def _imported(self, node_id: str) -> Node | None:
        if node := self._graph.from_origin(f"tempyr:{node_id}"):
            return node
        origin = f"tempyr:{_suffix_of(node_id)}"
        node = self._graph.from_origin(origin)
        is_meant = node and (origin == self._origin_of(node_id) or node.name == node_id)
        return node if is_meant else None

    def add_node(self, file: _NodeFile) -> FileOutcome:
        origin = self._origin_of(file.id)
        if file.id in self._nodes:
            return FileOutcome(file.path, [], "another file has its id", failed=True)
        if present := self._imported(file.id):
            self._nodes[file.id] = present
            return FileOutcome(file.path, [], _PRESENT)
        if origin_was_forgotten(self._graph.index, origin):
            return FileOutcome(file.path, [], "it was forgotten")
        before = len(self.batch)
        try:
            self._nodes[file.id] = self._add(file, origin)
        except AgentGitError as error:
            return FileOutcome(file.path, [], str(error), failed=True)
        return FileOutcome(file.path, self.batch.ids_since(before))

    def _add(self, file: _NodeFile, origin: str) -> Node:
        node_type = kind_name(text_at(file.fields, "type"))
        status = kind_name(text_at(file.fields, "status"))
        if node_type == "task":
            status = _TASK_STATUSES.get(status, status)
        kept: Json = {}
        if tags := texts_at(file.fields, "tags"):
            kept["tags"] = tags
        if file.fields.get("created"):
            kept["time"] = utc_time(file.fields["created"], "created")
        try:
            name = clean_name(file.id)
        except AgentGitError:
            name = slug(file.id)
        if self.batch.is_taken(name):
            name = self.batch.free_name(name)
        owner = text_at(file.fields, "owner")
        return self.batch.add(node_type, name, file.title, file.body, status, owner, origin, kept)

    def add_edges(self, file: _NodeFile, outcome: FileOutcome) -> FileOutcome:
        """Both ends list each edge, so the second is a repeat."""
        if outcome.failed or file.id not in self._nodes:
            return outcome
        before = len(self.batch)
        problems = []
        for edge in list_at(file.fields, "edges"):
            try:
                self._add_edge(self._nodes[file.id], edge)
            except AgentGitError as error:
                problems.append(str(error))
        ids = outcome.ids + self.batch.ids_since(before)
        if problems:
            reason = f"{len(problems)} of its edges stayed out: {problems[0]}"
            return FileOutcome(file.path, ids, reason, failed=True)
        return FileOutcome(file.path, ids, "" if ids else outcome.reason)

    def _add_edge(self, source: Node, edge: object) -> None:
        if not text_at(edge, "target") or not text_at(edge, "type"):
            raise AgentGitError("an edge needs a target and a type")
        target_id = text_at(edge, "target")
        target = self._nodes.get(target_id) or self._imported(target_id)
        if target is None:
            if origin_was_forgotten(self._graph.index, self._origin_of(target_id)):
                return
            raise AgentGitError(f"there is no node {target_id[:100]!r}")
        name = text_at(edge, "type")
        if not self.batch.was_ever_linked(source, name, target):
            dates = text_at(edge, "valid_from")[:10], text_at(edge, "valid_until")[:10]
            self.batch.link(source, name, target, *dates, text_at(edge, "annotation"))


def _suffix_of(node_id: str) -> str:
    """The last word of an old id, as in `feat-search`, is no suffix."""
    found = _LASTING_SUFFIX.search(node_id)
    if not found or (found[1].isalpha() and _OLD_PREFIX.match(node_id)):
        return ""
    return found[1]
