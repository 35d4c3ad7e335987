"""What both forms of `why`, the piped and the drawn, say in the same words."""

from agentgit.model.record import Record
from agentgit.service.blame import LineStory

MESSAGES_OF_A_RANGE = 5
OVERVIEW_TITLE = "The session's plan and outcome (not about this line in particular)"


def session_text(story: LineStory) -> str:
    line = story.line
    if line.session:
        return f"{line.agent or 'agent'}/{line.session}"
    if line.co_author:
        return f"none; the commit's trailer names {line.co_author}, which is weaker evidence"
    if story.lacks_records and line.commit:
        return "not known until `git agent init` has fetched the records"
    return "none; a person's line"


def messages_of(story: LineStory) -> list[Record]:
    """The reasons that the commits give, from the one that wrote most lines down."""
    if not story.origins:
        return [story.message] if story.message else []
    largest_first = sorted(story.origins, key=lambda origin: -len(origin.numbers))
    return list({each.message.id: each.message for each in largest_first if each.message}.values())
