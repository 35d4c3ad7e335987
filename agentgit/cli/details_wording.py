"""What both forms of `show`, the piped and the drawn, say of how a record stands."""

from agentgit.model.ids import short_id
from agentgit.service.show import Publication, RecordDetails

_SIGNATURES = {"good": "verified", "none": "unsigned"}


def standing_facts(details: RecordDetails) -> dict[str, str]:
    """The lines of the header that later records and the remote add. Some are empty."""
    status = details.status
    facts = {}
    if details.task:
        facts["status"] = details.task.status.replace("_", " ")
    facts["superseded by"] = " ".join(map(short_id, status.superseded_by))
    facts["retired by"] = " ".join(map(short_id, status.retired_by))
    if not details.record.foreign and not details.record.derived:  # neither is ever published
        facts["published"] = _publisher(details.publication)
    return facts


def _publisher(publication: Publication | None) -> str:
    if not publication:
        return "not yet"
    signature = publication.signature
    proof = _SIGNATURES.get(signature, f"{signature} signature")
    return f"by {publication.publisher} in {publication.commit[:10]} ({proof})"


def doubts_about(details: RecordDetails) -> list[str]:
    """Each reason not to rely on the record, as a sentence."""
    status = details.status
    doubts = [f"Conflict: {each}; to settle it, {each.remedy}" for each in status.conflicts]
    if details.record.foreign:
        doubts.append(f"It is not the team's, until `git agent accept {details.record.short_id}`")
    for successor in status.unmerged_successors:
        doubts.append(f"{short_id(successor)} would replace it, but is not merged here")
    if details.task and details.task.clash:
        doubts.append(f"Conflict: {details.task.clash_text()}")
    if status.awaits_merge:
        doubts.append("Its work is not merged here")
    elif status.is_outdated and not status.ended:
        doubts.append("The code has changed since, and the code outranks a record")
    for other in details.outranked_by:
        name = f"{other.record.kind} {other.record.short_id}"
        doubts.append(f"A record outranks this summary: {name} [{'; '.join(other.labels())}]")
    return doubts
