"""Going: import `patched_files` from `agentgit.model.codex_patch`."""

from agentgit.model.codex_patch import patched_files

__all__ = ["patched_files"]
