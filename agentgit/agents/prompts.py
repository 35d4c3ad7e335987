"""Going: use `agentgit.recall.opening_brief.check_prompt_settings`."""

from agentgit.recall.opening_brief import check_prompt_settings as brief_budget
from agentgit.recall.prompt_settings import PROMPTS, is_on

__all__ = ["PROMPTS", "brief_budget", "is_on"]
