"""Matching paths against gitignore globs."""

from __future__ import annotations

import re

from agentgit.errors import AgentGitError
from agentgit.system.files import read_cache, write_cache
from agentgit.workspace.config import CONFIG_NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from agentgit.workspace.workspace import Workspace


class Globs:
    """Each glob's translation is cached, since importing pathspec costs more than a whole run."""

    def __init__(self, workspace: Workspace) -> None:
        self._cache = workspace.worktree_file("globs.cache")
        self._may_write = not workspace.read_only
        self._known = read_cache(self._cache)

    def matcher(self, globs: Sequence[str]) -> Callable[[str], bool]:
        if missing := [glob for glob in globs if glob not in self._known]:
            self._known |= {glob: _translate(glob) for glob in missing}
            if self._may_write:
                write_cache(self._cache, self._known)
        known = (self._known[glob] for glob in reversed(globs) if self._known[glob])
        rules = [(re.compile(regex, re.DOTALL).search, includes) for regex, includes in known]
        # The last glob that matches decides.
        return lambda path: next((includes for finds, includes in rules if finds(path)), False)


def _translate(glob: str) -> tuple[str, bool] | None:
    from pathspec import GitIgnoreSpec

    try:
        patterns = GitIgnoreSpec.from_lines([glob]).patterns
    except (ValueError, re.error):
        raise AgentGitError(f"{CONFIG_NAME}: {glob!r} is not a glob; see `man gitignore`") from None
    regex = getattr(patterns[0], "regex", None) if patterns else None
    return (regex.pattern, bool(patterns[0].include)) if regex else None
