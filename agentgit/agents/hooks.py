"""What agentgit does at each of a client's hooks. A failure never reaches the agent."""

from __future__ import annotations

import os

from agentgit.agents import prompts
from agentgit.authorship.edit_watch import Watch, settle_waiting
from agentgit.clients import catalog
from agentgit.errors import AgentGitError
from agentgit.system.files import read_state, remove, write_state
from agentgit.workspace.workspace import Workspace
from agentgit.workspace.writer import client_writer, shell_owner_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from agentgit.agents.events import Event
    from agentgit.model.record import Json

_FAILURE = "hook-failure.json"
_COMPACTED = "compacted"
_MOST_WORDS = 200


def handle(event: Event) -> Json | None:
    """The answer for the client, if there is anything to tell the model."""
    if not event.moment or not event.session:
        return None
    try:
        workspace = Workspace(event.folder)
        workspace.writer = client_writer(
            workspace.repo, event.client.name, event.client.runtime, event.session, event.model
        )
        hook = _Hook(Watch(workspace, event))
    except (AgentGitError, OSError, ValueError):  # the agent is not in a checkout
        return None
    hook.run()
    return event.answer("\n\n".join(hook.texts)) if hook.texts else None


def last_failure(workspace: Workspace) -> str | None:
    """What last went wrong in a hook, since the latest session began."""
    return read_state(workspace.worktree_file(_FAILURE)).get("error")


class _Hook:
    def __init__(self, watch: Watch) -> None:
        self._watch, self._event, self._workspace = watch, watch.event, watch.workspace
        self.texts: list[str] = []

    def run(self) -> None:
        watch, workspace, moment = self._watch, self._workspace, self._event.moment
        if workspace.read_only:  # nothing can be remembered, so nothing could be said only once
            if moment == catalog.START:
                self._step(prompts.opening_brief, workspace)
            return
        self._step(watch.note_model)
        if moment == catalog.START:
            self._step(remove, workspace.worktree_file(_FAILURE))
            self._step(watch.mark, "started")
            self._step(watch.forget_old_sessions)
            self._step(settle_waiting, workspace)
            self._step(prompts.fetch_first, workspace)
            self._step(prompts.opening_brief, workspace)
            self._step(_trace_ahead, workspace)
        elif moment == catalog.STOP:
            self._step(self._stop)
        elif moment in (catalog.COMPACT, catalog.MODEL_CALL):
            self._step(self._note_compaction)
        else:
            if self._event.takes_context and watch.has(_COMPACTED):
                self._step(remove, watch.file(_COMPACTED))
                self._step(prompts.opening_brief, workspace)
            self._step(self._shell if self._event.action == catalog.SHELL else self._other_tool)

    def _step(self, work: Callable[..., object], *arguments: object) -> None:
        """Keep what `work` has to say. If it fails, `status` will tell, and the rest goes on."""
        try:
            if isinstance(text := work(*arguments), str) and text:
                self.texts.append(text)
        except Exception as error:
            known = isinstance(error, AgentGitError | OSError)
            problem = f"{self._event.client.name}: {error if known else repr(error)}"
            if not self._workspace.read_only:
                write_state(self._workspace.worktree_file(_FAILURE), {"error": problem})

    def _note_compaction(self) -> None:
        summary = self._event.compaction
        if self._event.moment == catalog.COMPACT or (summary and self._watch.mark(summary)):
            self._watch.mark(_COMPACTED)

    def _other_tool(self) -> None:
        watch, event = self._watch, self._event
        paths = watch.inside(event.files)
        if event.action == catalog.MCP and event.moment == catalog.BEFORE:
            from agentgit.clients.mcp_callers import announce_call

            tool = event.tool.removeprefix(event.client.mcp_prefix)
            announce_call(self._workspace, event.client.name, event.session, tool, event.input)
        elif event.action == catalog.READ and event.moment == catalog.AFTER:
            self._step(prompts.warning, watch, paths, catalog.READ)
        elif event.action == catalog.EDIT and paths and event.moment == catalog.BEFORE:
            self._step(prompts.warning, watch, paths, catalog.EDIT)
            if not self.texts:
                watch.before_edit(paths)
        elif event.action == catalog.EDIT and paths and event.moment == catalog.AFTER:
            watch.after_edit(paths)

    def _shell(self) -> None:
        from agentgit.authorship import shell_watch
        from agentgit.shell.command_hints import Hints

        watch, event = self._watch, self._event
        hints = Hints(event.command)
        if event.moment != catalog.BEFORE:
            if not hints.only_reads:
                shell_watch.after_command(watch, hints)
            elif event.takes_context and not hints.uses_history:
                self._step(prompts.warning, watch, self._files(hints.named), catalog.READ)
            if hints.uses_history:  # it may have brought records, or other code
                watch.clear(prompts.CHECKED)
            return
        self._step(prompts.warning, watch, self._files(hints.written), catalog.EDIT)
        if self.texts:
            return
        write_state(shell_owner_file(watch.repo, event.client.name), {"session": event.session})
        if hints.uses_history:
            self._step(settle_waiting, self._workspace)
        if not hints.only_reads:
            shell_watch.before_command(watch, hints)

    def _files(self, words: list[str]) -> list[str]:
        """The project's files among `words`, with a `*` expanded as the shell would."""
        folder, names = self._event.tool_folder, words[:_MOST_WORDS]
        if patterns := [word for word in names if "*" in os.path.basename(word)]:
            from glob import escape, glob

            for place, name in map(os.path.split, patterns):
                names += glob(os.path.join(escape(place), name), root_dir=folder)[:_MOST_WORDS]
        return self._watch.inside(n for n in names if os.path.isfile(os.path.join(folder, n)))

    def _stop(self) -> None:
        from agentgit.store.exchange import publish_quietly

        self._step(settle_waiting, self._workspace)
        for folder in ("calls", "copies", prompts.CHECKED):
            self._watch.clear(folder)
        self._step(prompts.reminder, self._watch)
        publish_quietly(self._workspace)


def _trace_ahead(workspace: Workspace) -> None:
    from agentgit.tracking.prewarm import trace_in_background

    trace_in_background(workspace)
