"""Finds the cases in which agentgit and another tool cannot both work in a hook."""

import os
import re
import shutil
from collections.abc import Iterator
from typing import NamedTuple

from agentgit.git.hooks_path import active_hooks_folder
from agentgit.guard.hook_folder import HookFolder
from agentgit.guard.install import hook_states
from agentgit.guard.shim import ShimParts, current_checksum, read_shim
from agentgit.workspace.workspace import Workspace

_INSTALL = "run `git agent hooks install`"
_MOVE_BELOW = "move it to the end of that file"
# Only a line that is not indented surely runs.
_ENDS_THE_SCRIPT = rb"(?m)^(exit\b|exec +[^<>\d\s])"
_READS_THE_INPUT = rb"(?m)^[^#\n]*git[ -]lfs +pre-push|^while +read\b"


class HookProblem(NamedTuple):
    """What does not work, and what to do about it."""

    problem: str
    remedy: str

    @property
    def is_mended_by_installing(self) -> bool:
        return self.remedy == _INSTALL


def hook_problems(workspace: Workspace) -> Iterator[HookProblem]:
    """Yield what is wrong in the shims that git runs. `hook_states` tells of those it does not."""
    repo = workspace.repo
    has_large_files = os.path.isdir(os.path.join(repo.common_dir, "lfs", "objects"))
    uses_lfs = has_large_files and bool(repo.setting("filter.lfs.clean"))
    folder = HookFolder(active_hooks_folder(repo))
    for name in sorted(folder.wrapped_hooks()):
        if path := folder.running_shim(name):
            needs_lfs = uses_lfs and name == "pre-push" and not folder.earlier_hook(name)
            yield from _shim_problems(name, path, read_shim(path), needs_lfs)
    if uses_lfs and not shutil.which("git-lfs"):
        problem = "this repository uses Git LFS, and git-lfs is not on PATH"
        yield HookProblem(problem, "install it")


def warn_of_hook_problems(workspace: Workspace) -> None:
    """For a push, since few people run `doctor`. A hook that was deleted is taken as a choice."""
    folder = active_hooks_folder(workspace.repo)
    for name, state in hook_states(workspace).items():
        if state != "installed" and os.path.exists(os.path.join(folder, name)):
            workspace.warn(f"agentgit's {name} hook does not run; {_INSTALL}")
    for problem, remedy in hook_problems(workspace):
        workspace.warn(f"{problem}; {remedy}")


def _shim_problems(name: str, path: str, shim: ShimParts, needs_lfs: bool) -> Iterator[HookProblem]:
    if re.search(_ENDS_THE_SCRIPT, shim.above):
        yield HookProblem(f"a line at the top of {path} ends it before agentgit runs", _MOVE_BELOW)
    if name == "pre-push" and re.search(_READS_THE_INPUT, shim.above):
        problem = f"a line at the top of {path} takes the list of refs from the hooks after it"
        yield HookProblem(problem, _MOVE_BELOW)
    if not shim.is_whole:
        yield HookProblem(f"{path} has lost the end of its shim", _INSTALL)
    elif shim.is_edited and shim.settings.get("checksum") != current_checksum():
        problem = f"{path} was edited, so it is not updated, and lines added at its end may not run"
        remedy = f"move your lines to a script in {name}.d/, delete the file, and {_INSTALL}"
        yield HookProblem(problem, remedy)
    elif shim.exits_at_its_end and shim.below.strip():
        yield HookProblem(f"the lines added at the end of {path} do not run", _INSTALL)
    elif shim.exits_at_its_end and needs_lfs:
        yield HookProblem(f"{path} is of an earlier release, which keeps git-lfs out", _INSTALL)
