"""An interview's questions and its draft, as lines for a person."""

from agentgit.cli.output import plural
from agentgit.service.interview import PHASES, Question, Turn


def phase_line(turn: Turn) -> str:
    return f"{turn.phase.capitalize()} ({PHASES.index(turn.phase) + 1} of {len(PHASES)})"


def question_text(question: Question) -> str:
    if not question.choices:
        return question.question
    if question.is_challenge:
        return f"{question.question} [{'/'.join(question.choices)}]"
    return f"{question.question} The graph has: {', '.join(question.choices)}."


def next_step_lines(turn: Turn) -> list[str]:
    """What is asked now, and how to go on."""
    lines = [f"Interview {turn.interview} about {turn.feature}. {phase_line(turn)}"]
    lines += [f"  {question.id}: {question_text(question)}" for question in turn.questions]
    if turn.questions:
        command = f"git agent interview answer {turn.interview} -"
        return [*lines, f"Answer in JSON with `{command}`, or in a dialogue with `resume`."]
    return [
        *lines,
        f"Nothing is left to ask. `git agent interview commit {turn.interview}` stores it.",
    ]


def plan_lines(turn: Turn) -> list[str]:
    """The draft's nodes, each with the edges from it, and what is weak or missing."""
    width = max((len(node.type) for node in turn.nodes), default=0)
    drafted = {node.name for node in turn.nodes}
    lines = []
    for node in turn.nodes:
        lines.append(f"  {node.type:{width}}  {node.name}: {node.title}")
    for edge in turn.edges:
        is_plain = edge.source == turn.feature and edge.target in drafted
        if not is_plain:
            lines.append(f"  {'edge':{width}}  {edge.source} {edge.type} {edge.target}")
    lines += [f"Weak: {name}: {why}" for name, why in turn.weak.items()]
    if turn.open_ids:
        lines.append(f"Not answered: {', '.join(turn.open_ids)}")
    return lines


def status_lines(turn: Turn) -> list[str]:
    lines = []
    for exchange in turn.answers:
        lines += [f"Q: {exchange.question}", *f"A: {exchange.answer}".splitlines(), ""]
    lines += plan_lines(turn)
    if turn.state == "open":
        return lines + next_step_lines(turn)
    return [*lines, f"Interview {turn.interview} about {turn.feature} was {turn.state}."]


def committed_lines(turn: Turn, dry_run: bool = False) -> list[str]:
    if not turn.nodes:  # it had been committed before
        return [f"Read it with `git agent render prd {turn.feature}`."]
    counts = f"{plural(len(turn.nodes), 'node')}, {plural(len(turn.edges), 'edge')}"
    what = f"{turn.feature}: {counts} and {plural(len(turn.answers), 'answer')}."
    if dry_run:
        return [f"Would store {what}"]
    return [f"Stored {what} Read it with `git agent render prd {turn.feature}`."]
