"""Starting, answering, committing and abandoning an interview."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from agentgit.errors import AgentGitError
from agentgit.index.index import Index
from agentgit.interview import journal
from agentgit.interview.apply_reply import apply_reply, recall_past
from agentgit.interview.draft import Draft, DraftNode
from agentgit.interview.draft_files import (
    delete_draft,
    draft_ids,
    drafts_lock,
    read_draft,
    save_draft,
)
from agentgit.interview.duplicates import mark_duplicates
from agentgit.interview.gaps import ROOT_TYPE
from agentgit.interview.plan import Plan
from agentgit.interview.questions import Assessment
from agentgit.interview.reply import clean_text, read_reply
from agentgit.interview.titles import headline
from agentgit.interview.to_graph import queue_plan
from agentgit.interview.turn import Turn, turn_of
from agentgit.model.record import Json
from agentgit.model.times import now
from agentgit.planning.graph import Graph, open_graph
from agentgit.planning.node_values import clean_name, folded_name
from agentgit.store.entries import store_entries
from agentgit.workspace.workspace import Workspace

_MIN_ID_PREFIX = 4


def start(index: Index, idea: str, name: str = "", dry_run: bool = False) -> Turn:
    workspace = index.workspace
    idea = _masked(workspace, clean_text(idea, "the idea"))
    title = headline(idea).lstrip("# ")
    if not any(map(str.isalnum, title)):
        raise AgentGitError("the idea is empty; say in a sentence what you want to build")
    with _locked(workspace, dry_run), open_graph(index) as graph:
        draft = Draft("", idea, now(), "", {})
        draft.root = clean_name(name) or Plan(draft, graph).free_name(title)
        body = "" if title == idea.rstrip(".") else idea
        draft.nodes[draft.root] = DraftNode(ROOT_TYPE, draft.root, title, body)
        namesake = Plan(draft, graph).namesake(draft.feature)
        if namesake and namesake.type != ROOT_TYPE:
            raise AgentGitError(f"the name {name!r} is taken by a {namesake.type}; choose another")
        mark_duplicates(draft, graph, [draft.feature])
        recall_past(draft, graph, idea, most_of_a_kind=2)
        (opening,) = store_entries(workspace, [journal.opening_entry(title)], dry_run)
        draft.id = opening.short_id
        return _next_turn(draft, graph, dry_run)


def answer(
    index: Index, typed: str, given: Json, as_nodes: bool = False, dry_run: bool = False
) -> Turn:
    """Take all of a reply, or none of it."""
    workspace = index.workspace
    reply = read_reply(_masked(workspace, given))
    with _locked(workspace, dry_run):
        draft = _open_draft(_find(index, typed))
        with open_graph(index) as graph:
            apply_reply(draft, graph, reply, as_nodes)
            queue_plan(Plan(draft, graph))  # now, while whoever made a mistake is there to mend it
            return _next_turn(draft, graph, dry_run)


def status(index: Index, typed: str) -> Turn:
    found = _find(index, typed)
    if isinstance(found, Turn):
        return found
    with open_graph(index) as graph:
        return turn_of(Plan(found, graph))


def open_interviews(index: Index) -> list[Turn]:
    """Oldest first."""
    drafts = [d for d in _drafts(index.workspace) if not journal.ended_interview(index, d.id)]
    drafts.sort(key=lambda draft: draft.started)
    with open_graph(index) as graph:
        return [turn_of(Plan(draft, graph)) for draft in drafts]


def commit(index: Index, typed: str, dry_run: bool = False) -> Turn:
    """Store the nodes, the edges and the answers in one write. To repeat it changes nothing."""
    workspace = index.workspace
    with _locked(workspace, dry_run):
        found = _find(index, typed)
        if isinstance(found, Turn) and found.state == "committed":
            workspace.warn(f"interview {found.interview} was committed already")
            turn = found
        else:
            with open_graph(index) as graph:
                turn = _commit(Plan(_open_draft(found), graph), dry_run)
        if not dry_run:
            delete_draft(workspace, turn.interview)
        return turn


def abandon(index: Index, typed: str, reason: str = "", dry_run: bool = False) -> Turn:
    workspace = index.workspace
    with _locked(workspace, dry_run):
        draft = _open_draft(_find(index, typed))
        # Not the whole plan: a draft that the schema no longer allows can still be abandoned.
        turn = Turn(draft.id, "open", "", draft.root, draft.feature.title, [], {})
        entry = journal.abandoned_entry(turn, clean_text(reason, "the reason"))
        (outcome,) = store_entries(workspace, [entry], dry_run)
        if not dry_run:
            delete_draft(workspace, draft.id)
        return journal.ended_by(outcome, draft.id)


def _commit(plan: Plan, dry_run: bool) -> Turn:
    draft = plan.draft
    for node in draft.nodes.values():
        if plan.namesake(node):
            raise AgentGitError(
                f"nothing was stored, since the graph has a node named {node.name!r}; "
                f"answer duplicate:{node.name} with yes to use it, or no to take another name"
            )
    batch, feature = queue_plan(plan)
    turn = turn_of(plan)._replace(feature=feature.name or feature.label)
    batch.record(journal.committed_entry(draft, turn, feature.id))
    left = [q.id for q in Assessment(plan).open_questions() if q.required or q.is_challenge]
    written = batch.commit(dry_run)
    if left:
        plan.graph.index.workspace.warn(f"wrapped up with no answer to: {', '.join(left)}")
    return turn._replace(state="committed", questions=[], record=written.records[-1])


def _next_turn(draft: Draft, graph: Graph, dry_run: bool) -> Turn:
    turn = turn_of(Plan(draft, graph))
    draft.asked |= {each.id: each.for_the_record or each.question for each in turn.questions}
    if not dry_run:
        save_draft(graph.index.workspace, draft)
    return turn


def _find(index: Index, typed: str) -> Draft | Turn:
    """An open interview's draft, or an ended one's last turn, by its id or its feature's name."""
    workspace = index.workspace
    index.refresh()  # another process may have ended it while this one waited for the lock
    typed = folded_name(typed)
    ids = [key for key in draft_ids(workspace) if key.startswith(typed)]
    if len(typed) < _MIN_ID_PREFIX or not ids:
        ids = [draft.id for draft in _drafts(workspace) if draft.root == typed]
    if len(ids) > 1:
        raise AgentGitError(f"{typed!r} could be the interviews {', '.join(ids)}; give one id")
    if ids:
        return journal.ended_interview(index, ids[0]) or read_draft(workspace, ids[0])
    with open_graph(index) as graph:
        ids = [node.record.field_text("from_interview") for node in graph.named(typed)]
    for interview_id in [typed, *ids]:
        if ended := journal.ended_interview(index, interview_id):
            return ended
    raise AgentGitError(f"there is no interview {typed[:80]!r}; see `git agent interview list`")


def _open_draft(found: Draft | Turn) -> Draft:
    if isinstance(found, Turn):
        remedy = "edit the graph, or start another" if found.state == "committed" else "start anew"
        raise AgentGitError(f"interview {found.interview} was {found.state}; {remedy}")
    return found


def _drafts(workspace: Workspace) -> list[Draft]:
    """A damaged draft does not hide the others."""
    drafts = []
    for interview_id in draft_ids(workspace):
        try:
            drafts.append(read_draft(workspace, interview_id))
        except AgentGitError as error:
            workspace.warn(str(error))
    return drafts


def _locked(workspace: Workspace, dry_run: bool) -> AbstractContextManager[None]:
    return nullcontext() if dry_run else drafts_lock(workspace)


def _masked(workspace: Workspace, value: Any) -> Any:
    """A secret is masked on the way in, so that the draft's file never holds it."""
    rules_hit: list[str] = []
    masked = workspace.redactor.mask(value, rules_hit)
    if rules_hit:
        kinds = ", ".join(sorted(set(rules_hit)))
        workspace.warn(f"masked what looks like a secret ({kinds}); if it is real, rotate it")
    return masked
