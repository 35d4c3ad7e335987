"""Going: use `agentgit.clients.hook_failures`."""

from agentgit.clients.hook_failures import last_hook_failure as last_failure

__all__ = ["last_failure"]
