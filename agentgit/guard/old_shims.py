"""Makes up for what a shim of an earlier release leaves out, on the run that updates it."""

import os
from collections.abc import Sequence

from agentgit.git.hooks_path import active_hooks_folder
from agentgit.guard.hook_folder import HookFolder
from agentgit.guard.shim import read_shim, shim_text
from agentgit.system.process import Done, Process
from agentgit.workspace.workspace import Workspace


def run_skipped_tools(
    workspace: Workspace, hook: str, arguments: Sequence[str], stdin: bytes
) -> Done | None:
    """Run git-lfs and the appended lines, if this hook's shim is of the kind that runs neither.

    Without this, the push that brings the shims up to date would upload no large file.
    """
    path = HookFolder(active_hooks_folder(workspace.repo)).shim_of(hook)
    if path is None or not (shim := read_shim(path)).exits_at_its_end:
        return None
    script = os.fsdecode(shim_text({**shim.settings, "hook": hook}) + shim.below)
    script = f"only_skipped_tools=1\n{script}"
    return Process(["sh", "-c", script, path, *arguments], os.environ).finish(stdin)
