"""Changes a draft as a reply says. On an error the draft is half changed, and must not be saved."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from agentgit.errors import AgentGitError
from agentgit.interview import wording
from agentgit.interview.draft import Draft, DraftEdge, DraftNode, Exchange
from agentgit.interview.duplicates import mark_duplicates
from agentgit.interview.gaps import ROOT_TYPE, Gap
from agentgit.interview.plan import Plan, related_id
from agentgit.interview.questions import Assessment
from agentgit.interview.reply import MAX_ITEMS, Reply
from agentgit.interview.titles import split_title
from agentgit.lessons.related_records import related_records
from agentgit.model.ids import RecordId
from agentgit.planning.graph import Graph
from agentgit.planning.node_values import clean_name, folded_name

MAX_ANSWER_BYTES = 400_000  # in all; they are stored twice in one record, as text and as data
_MOST_RELATED = 6
_TYPES_WITH_A_PAST = ("feature", "decision", "api_surface", "task")


def apply_reply(draft: Draft, graph: Graph, reply: Reply, as_nodes: bool = False) -> None:
    """With `as_nodes`, each line of an answer to a gap becomes a linked node of the gap's type."""
    exchanges = _exchanges(Plan(draft, graph), reply.answers)
    for name in reply.drop:
        _drop(draft, name)
    names_before = set(draft.nodes)
    titles_before = {(node.type, node.title) for node in draft.nodes.values()}
    given = set()
    for number, fields in enumerate(reply.nodes):
        with _errors_at(f"nodes[{number}]"):
            given.add(_put_node(Plan(draft, graph), fields))
    for number, edge in enumerate(reply.unlink):
        with _errors_at(f"unlink[{number}]"):
            _unlink(Plan(draft, graph), edge)
    for number, edge in enumerate(reply.edges):
        with _errors_at(f"edges[{number}]"):
            draft.link(_checked_edge(Plan(draft, graph), edge))
    added = draft.nodes.keys() - names_before
    for exchange in exchanges:
        draft.answers.append(exchange)
        _act_on(Plan(draft, graph), exchange, given, as_nodes)
    _check_size(draft)

    # A node that was only renamed, to settle a duplicate, is not looked at again.
    new = [
        node
        for node in draft.nodes.values()
        if node.name in added or (node.type, node.title) not in titles_before
    ]
    mark_duplicates(draft, graph, new)
    for node in new:
        if node.type in _TYPES_WITH_A_PAST:
            recall_past(draft, graph, node.title, most_of_a_kind=1)


def recall_past(draft: Draft, graph: Graph, text: str, most_of_a_kind: int) -> None:
    """Note the dead ends and decisions that bear on `text`, to be asked about."""
    known = {node.like for node in draft.nodes.values()} | {e.target for e in draft.edges}
    for kind in ("dead_end", "decision"):
        if len(draft.related) >= _MOST_RELATED:
            return
        for record in related_records(graph.view, text, [kind])[:most_of_a_kind]:
            if record.id not in draft.related and record.id not in known:
                draft.related.append(record.id)


@contextmanager
def _errors_at(place: str) -> Iterator[None]:
    try:
        yield
    except AgentGitError as error:
        raise AgentGitError(f"{place}: {error}") from None


def _exchanges(plan: Plan, answers: dict[str, str]) -> list[Exchange]:
    """Any gap may be answered at any time. An answer that is sent twice counts once."""
    if not answers:
        return []
    waiting = {q.id: q.for_the_record or q.question for q in Assessment(plan).open_questions()}
    questions = {gap.id: gap.question for gap in plan.gaps} | plan.draft.asked | waiting
    exchanges = []
    for question_id, answer in answers.items():
        if question_id not in questions:
            open_ids = ", ".join(waiting) or "none"
            raise AgentGitError(f"there is no question {question_id[:80]!r}; open are: {open_ids}")
        if question_id in waiting or answer != plan.draft.answer_to(question_id):
            exchanges.append(Exchange(question_id, questions[question_id], answer))
    return exchanges


def _drop(draft: Draft, typed: str) -> None:
    name = folded_name(typed)
    if name == draft.root:
        raise AgentGitError(f"{name} is the feature itself; abandon the interview to drop it")
    if name not in draft.nodes:
        raise AgentGitError(f"the draft has no node {typed[:80]!r} to drop; mend the name")
    draft.drop(name)


def _put_node(plan: Plan, fields: dict[str, str]) -> str:
    """Add a node, or adjust the fields that are given of one that is there. Return its name."""
    draft, schema = plan.draft, plan.graph.schema
    name = clean_name(fields.get("name", ""))
    fields = dict(fields)
    if "type" in fields:
        fields["type"] = schema.node_type(fields["type"]).name
    if name not in draft.nodes and not (fields.get("type") and fields.get("title")):
        raise AgentGitError("a new node needs a type and a title; add them")
    if not name:
        names = {(node.type, node.title): node.name for node in draft.nodes.values()}
        name = names.get((fields["type"], fields["title"])) or plan.free_name(fields["title"])
    known = draft.nodes.get(name)
    node = replace(known or DraftNode("", "", ""), **fields | {"name": name})
    if name == draft.root and node.type != ROOT_TYPE:
        raise AgentGitError(f"{name} is the feature itself; give this node another name")
    if not known and (stored := plan.namesake(node)):
        if stored.type != node.type:
            raise AgentGitError(f"the name {name!r} is taken by a {stored.type}; choose another")
        if stored.title.casefold() == node.title.casefold() and node.body in stored.body:
            return name  # it only repeats a stored node, which the edges will find
    draft.nodes[name] = node
    return name


def _checked_edge(plan: Plan, typed: DraftEdge) -> DraftEdge:
    """The edge the way round that it is stored, so that each has one spelling."""
    source, target = plan.find(typed.source), plan.find(typed.target)
    if source.key == target.key:
        raise AgentGitError(f"{source.label} cannot be linked to itself; name another node")
    rule = plan.graph.schema.rule(source.type, typed.type, target.type)
    if rule.is_reversed:
        return DraftEdge(target.key, rule.reverse, source.key)
    return DraftEdge(source.key, rule.name, target.key)


def _unlink(plan: Plan, typed: DraftEdge) -> None:
    edge = _checked_edge(plan, typed)
    if edge not in plan.draft.edges:
        raise AgentGitError("the draft has no such edge; its status lists those that it has")
    plan.draft.edges.remove(edge)


def _link_to_root(plan: Plan, edge: str, name: str) -> None:
    plan.draft.link(_checked_edge(plan, DraftEdge(plan.draft.root, edge, name)))


def _act_on(plan: Plan, exchange: Exchange, given: set[str], as_nodes: bool) -> None:
    """Do what an answer calls for, where that needs no understanding of it."""
    draft, answer = plan.draft, exchange.answer
    kind, _, name = exchange.id.partition(":")
    node = draft.nodes.get(name)
    if kind == "past":
        _rest_on_past(plan, exchange)
    elif node and kind == "duplicate":
        _settle_duplicate(plan, node, is_same=bool(wording.yes_or_no(answer)))
    elif node and kind == "vague":
        adds_nothing = wording.is_skip(answer) or wording.does_not_know(answer)
        if name not in given and not adds_nothing and answer not in node.body:
            node.body = f"{node.body}\n\n{answer}".strip()
    elif node and kind == "unlinked":
        edge = plan.edge_from_root(node.type)
        if wording.first_word(answer) == "drop":
            draft.drop(name)
        elif edge and (wording.first_word(answer) == "link" or wording.yes_or_no(answer)):
            _link_to_root(plan, edge, name)
    elif not wording.is_skip(answer):
        for gap in plan.gaps:
            if gap.edge and exchange.id in (gap.id, gap.follow_up_id):
                _fill_gap(plan, gap, answer.splitlines(), as_nodes)


def _rest_on_past(plan: Plan, exchange: Exchange) -> None:
    asked_about = [record.id for record in plan.related if related_id(record) == exchange.id]
    if wording.yes_or_no(exchange.answer):
        for decision in plan.graph.with_ids(asked_about).values():
            plan.draft.link(DraftEdge(plan.draft.root, "depends_on", decision.id))


def _settle_duplicate(plan: Plan, node: DraftNode, is_same: bool) -> None:
    draft = plan.draft
    other = plan.duplicate_of(node)
    node.like = ""
    if other and is_same and other.type == node.type:
        if node.name != draft.root:
            draft.replace(node.name, other.key)
        elif other.key not in draft.nodes:
            draft.extends = RecordId(other.key)
    elif plan.namesake(node):
        draft.rename(node.name, plan.free_name(node.name))


def _fill_gap(plan: Plan, gap: Gap, lines: Sequence[str], as_nodes: bool) -> None:
    """A line that is a stored node's name links that node."""
    for line in filter(None, (line.strip().removeprefix("- ") for line in lines[:MAX_ITEMS])):
        stored = [] if " " in line else plan.graph.named(line)
        if chosen := [node for node in stored if node.type == gap.id and not node.ended]:
            _link_to_root(plan, gap.edge, chosen[0].id)
        elif as_nodes and not wording.says_nothing(line):
            title, body = split_title(line)
            name = _put_node(plan, {"type": gap.id, "title": title, "body": body})
            _link_to_root(plan, gap.edge, name)


def _check_size(draft: Draft) -> None:
    if max(len(draft.nodes), len(draft.edges)) > MAX_ITEMS:
        raise AgentGitError(f"the draft has over {MAX_ITEMS:,} nodes or edges; split the feature")
    if len(json.dumps(draft.answers, ensure_ascii=False).encode()) > MAX_ANSWER_BYTES:
        raise AgentGitError(
            f"the answers are over {MAX_ANSWER_BYTES:,} bytes in all; shorten these"
        )
