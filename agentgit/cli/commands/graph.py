"""Plan in a graph of epics, features, tasks, decisions and more, joined to the code.

A node is named by its name, its ticket or a prefix of its id. A wrong type, status or edge
is refused with the allowed ones. A project adds its own in .agentgit/schema.yaml.
"""

from agentgit.cli import graph_view
from agentgit.cli.output import emit, plural, say, show
from agentgit.cli.parser import Call, Parser, count
from agentgit.errors import AgentGitError
from agentgit.service.graph import DEFAULT_DEPTH, list_nodes, show_node, validate_graph, walk_graph

WRITES = True


def configure(parser: Parser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    _configure_changes({name: actions.add_parser(name, help=text) for name, text in _CHANGES})
    _configure_questions({name: actions.add_parser(name, help=text) for name, text in _QUESTIONS})


_CHANGES = (
    ("add", "add a node"),
    ("edit", "change a node; with no flag, in git's editor"),
    ("rename", "give a node another name; its edges stay"),
    ("link", "add an edge, or set its dates"),
    ("unlink", "remove an edge"),
)
_QUESTIONS = (
    ("show", "a node, its edges, its code and its stale reasons"),
    ("list", "list nodes, oldest first"),
    ("walk", "what lies around a node"),
    ("validate", "find cycles, conflicts, and what breaks the schema"),
)


def _configure_changes(parsers: dict[str, Parser]) -> None:
    add = parsers["add"].add_argument
    add("type", metavar="TYPE", help="such as epic, feature, task, decision or constraint")
    add("node", metavar="NAME", help="one word to call it by, such as saved-cards")
    parsers["edit"].add_argument("node", metavar="NAME", help="the node")
    for action in ("add", "edit"):
        add = parsers[action].add_argument
        add("--title", required=action == "add", metavar="TEXT", help="one line")
        add("--body", metavar="TEXT", help="Markdown; - for stdin")
        add("--status", metavar="STATUS", help="one of its type's")
        add("--owner", metavar="WHO", help="a person, a team or an agent")
    add = parsers["rename"].add_argument
    add("node", metavar="OLD", help="the node")
    add("name", metavar="NEW", help="its new name")
    for action in ("link", "unlink"):
        add = parsers[action].add_argument
        add("source", metavar="A", help="a node")
        add("edge", metavar="EDGE", help="such as child_of, blocked_by or serves")
        add("target", metavar="B", help="another node")
    add = parsers["link"].add_argument
    add("--from", dest="valid_from", default="", metavar="DAY", help="the first day that it holds")
    add("--until", default="", metavar="DAY", help="the first day that it no longer holds")
    add("--note", default="", metavar="TEXT", help="why they are linked")


def _configure_questions(parsers: dict[str, Parser]) -> None:
    for action in ("show", "walk"):
        parsers[action].add_argument("node", metavar="NAME", help="the node")
    for action in ("show", "list", "walk"):
        parsers[action].add_argument("--as-of", metavar="DAY", help="as things stood on that day")
    add = parsers["list"].add_argument
    add("--type", action="append", default=[], metavar="TYPE", help="only of this type")
    add("--status", action="append", default=[], metavar="STATUS", help="only with this status")
    add("--owner", metavar="WHO", help="only with this owner")
    add("--all", action="store_true", help="superseded and dropped ones too")
    add = parsers["walk"].add_argument
    meaning = f"how many edges away; by default, {DEFAULT_DEPTH}"
    add("--depth", type=count, default=DEFAULT_DEPTH, metavar="N", help=meaning)
    add("--edge", action="append", default=[], metavar="EDGE", help="follow only this edge")
    add("--format", choices=("text", "mermaid"), default="text", help="a tree, or a diagram")


def run(call: Call) -> None:
    questions = {"show": _show, "list": _list, "walk": _walk, "validate": _validate}
    if call.action in questions:
        questions[call.action](call)
        return
    # Imported late: a question has no use for all that writes.
    from agentgit.cli.graph_changes import change

    change(call)


def _show(call: Call) -> None:
    details = show_node(call.caller, call.node, call.as_of)
    if call.json:
        emit(details.as_json())
    else:
        show(call.caller, graph_view.details_rows(details))


def _list(call: Call) -> None:
    nodes = list_nodes(call.caller, call.type, call.status, call.owner, call.as_of, call.all)
    if call.json:
        emit(*(node.as_json() for node in nodes))
    else:
        show(call.caller, graph_view.list_rows(nodes))


def _walk(call: Call) -> None:
    walk = walk_graph(call.caller, call.node, call.depth, call.edge, call.as_of)
    if walk.is_cut_short:
        call.caller.warn(f"only {len(walk.nodes)} nodes are shown; lower --depth, or give --edge")
    if call.json:
        emit(walk.as_json())
    elif call.format == "mermaid":
        say(*graph_view.mermaid_lines(walk))
    else:
        show(call.caller, graph_view.tree_rows(walk))


def _validate(call: Call) -> None:
    nodes, edges, problems = validate_graph(call.caller)
    errors = sum(problem.is_error for problem in problems)
    if call.json:
        emit(*(problem.as_json() for problem in problems))
    else:
        say(*(f"{'error' if each.is_error else 'warning'}: {each.message}" for each in problems))
    if errors:
        raise AgentGitError(f"the graph has {plural(errors, 'error')}; mend as each one says")
    if not call.json:
        say(f"No errors in {plural(nodes, 'node')} and {plural(edges, 'edge')}")
