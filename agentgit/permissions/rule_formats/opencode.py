"""Gives OpenCode a plugin that holds its tools to a policy."""

from pathlib import Path

from agentgit.permissions.policy import Policy
from agentgit.permissions.rule_formats import common
from agentgit.permissions.rule_formats.common import CompiledRules, RuleFormat

PLUGIN_SLOT = ".opencode/plugins/agentgit-permissions.js#"  # its one entry is the whole file


def _compile(policy: Policy) -> CompiledRules:
    if not common.needs_hook(policy):
        return CompiledRules({}, limits=[])
    plugin = Path(__file__).with_name("opencode_plugin.js").read_text()
    limits = [common.HOOK_ONLY, "its plugin cannot ask, so it denies what an ask rule matches"]
    return CompiledRules({PLUGIN_SLOT: [plugin.removesuffix("\n")]}, limits)


FORMAT = RuleFormat(
    slots=(PLUGIN_SLOT,), compile=_compile, restart_advice="restart a running session"
)
