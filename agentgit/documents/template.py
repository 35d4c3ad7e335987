"""A document's template: plain data that says which nodes go under which heading.

It has no expressions and names no files, so rendering one can do nothing but read the graph.
"""

from typing import NamedTuple

from agentgit.model.kinds import KINDS, kind_name
from agentgit.planning.graph_schema import Schema
from agentgit.workspace.config import Section

SOURCES = ("root", "follow", "related", "code", "text")
FIELDS = ("body", "status", "owner", "name", "ticket", "files")
REPEATED = "*"  # after an edge's name: any number of times, or none
MAX_SECTIONS = 100
MAX_PATHS = 20
MAX_HOPS = 8
_QUERY_KEYS = ("follow", "type", "status")
_KEYS_OF_SOURCE = {
    "root": ("part", "except"),
    "follow": (*_QUERY_KEYS, "show", "under", "limit"),
    "related": ("kinds", "limit"),
    "code": (),
    "text": ("text",),
}
_RELATED_KINDS = (*KINDS, "insight")


class Query(NamedTuple):
    """The nodes at the end of some paths of edges."""

    paths: list[list[str]]
    types: list[str]  # any, if empty
    statuses: list[str]  # if empty, any but those of an ended node


class TemplateSection(NamedTuple):
    heading: str
    source: str
    otherwise: str  # what it says when it is empty. With nothing to say, it is left out
    text: str
    part: str  # of the root's body
    other_parts: list[str]  # those to leave out
    query: Query
    show: list[str]
    under: list[tuple[str, Query]]  # for each node, a labelled list of others
    kinds: list[str]
    limit: int  # 0 for the caller's


class Template(NamedTuple):
    title: str
    root_types: list[str]  # any, if empty
    sections: list[TemplateSection]


def read_template(top: Section, schema: Schema) -> Template:
    """Check a template's every key, type, status and edge. An error gives the file and the line."""
    _only(top, ("title", "for", "sections"))
    sections = top.sections("sections")
    if not 0 < len(sections) <= MAX_SECTIONS:
        raise top.error("sections", f"give 1 to {MAX_SECTIONS} of them, each as `- heading: ...`")
    root_types = _words(top, "for", list(schema.types))
    return Template(top.text("title"), root_types, [_section(each, schema) for each in sections])


def _section(given: Section, schema: Schema) -> TemplateSection:
    implied = next((key for key in ("follow", "text") if key in given.values), "root")
    source = given.choice("source", SOURCES, implied)
    _only(given, ("heading", "source", "otherwise", *_KEYS_OF_SOURCE[source]))
    if not given.text("heading").strip():
        raise given.error("", "it has no heading; add `heading: TEXT`")
    if len(given.sections("under")) > MAX_PATHS:
        raise given.error("under", f"there are over {MAX_PATHS}; give fewer")
    under = []
    for item in given.sections("under"):
        _only(item, ("label", *_QUERY_KEYS))
        if not item.text("label").strip():
            raise item.error("", "it has no label; add `label: TEXT`")
        under.append((item.text("label"), _query(item, schema)))
    return TemplateSection(
        heading=given.text("heading"),
        source=source,
        otherwise=given.text("otherwise"),
        text=given.text("text"),
        part=given.text("part"),
        other_parts=given.texts("except"),
        query=_query(given, schema) if source == "follow" else Query([], [], []),
        show=_words(given, "show", list(FIELDS)) if "show" in given.values else ["body"],
        under=under,
        kinds=_words(given, "kinds", list(_RELATED_KINDS)) or ["dead_end"],
        limit=int(given.number("limit", 0)),
    )


def _query(given: Section, schema: Schema) -> Query:
    paths = [list(map(kind_name, path.split())) for path in given.texts("follow")]
    if not 0 < len(paths) <= MAX_PATHS or not all(0 < len(path) <= MAX_HOPS for path in paths):
        raise given.error("follow", f"give 1 to {MAX_PATHS} paths, each of 1 to {MAX_HOPS} edges")
    for hop in (hop for path in paths for hop in path):
        _check_word(given, "follow", hop.removesuffix(REPEATED), schema.edge_names)
    types = _words(given, "type", list(schema.types))
    of_types = [schema.types[name].statuses for name in types or schema.types]
    if types and not all(of_types):  # such a type takes any word as its status
        return Query(paths, types, [kind_name(word) for word in given.texts("status")])
    statuses = dict.fromkeys([*(status for each in of_types for status in each), "dropped"])
    return Query(paths, types, _words(given, "status", list(statuses)))


def _only(given: Section, keys: tuple[str, ...]) -> None:
    for key in given.values:
        if key not in keys:
            raise given.error(key, f"unknown key here; use one of {', '.join(keys)}")


def _words(given: Section, key: str, allowed: list[str]) -> list[str]:
    words = [kind_name(word) for word in given.texts(key)]
    for word in words:
        _check_word(given, key, word, allowed)
    return words


def _check_word(given: Section, key: str, word: str, allowed: list[str]) -> None:
    if word not in allowed:
        raise given.error(key, f"{word[:40]!r} is not valid; use one of {', '.join(allowed)}")
