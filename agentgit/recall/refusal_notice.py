"""Tells an agent, before it stops, that the remote refused its records."""

from agentgit.authorship.hook_state import HookState
from agentgit.model.json_hash import json_hash
from agentgit.model.outbox_file import OUTBOX
from agentgit.store.outbox import uncommitted_files
from agentgit.store.refusal import PublishRefusedError

_TOLD = "told-of-refusal"  # a folder of marks in the session's state


def refusal_notice(state: HookState, refusal: PublishRefusedError) -> str:
    """Returns it once in a session, or with an outbox, once for each set of files to commit."""
    if not refusal.in_outbox:
        if not state.mark(_TOLD, "once"):
            return ""
        return (
            f"agentgit: {refusal}. Your records exist only in this clone, and are lost if it is "
            "deleted. Tell the person so in your last message. Do not try to get round the refusal."
        )
    files = uncommitted_files(state.workspace)
    if not files or not state.mark(_TOLD, json_hash(files)):
        return ""
    return (
        f"agentgit: the remote refused to publish your records, so they were written to {OUTBOX} "
        f"to go with your branch. Before you end, run `git add {OUTBOX}`, commit, and push as you "
        "would your other work. If you record more, run `git agent push --outbox` first. Do not "
        "edit those files. Tell the person about them."
    )
