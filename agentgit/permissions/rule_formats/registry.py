"""The rule format of each client."""

from agentgit.permissions.rule_formats import claude, codex, copilot, cursor, gemini, opencode

RULE_FORMATS = {
    "claude": claude.FORMAT,
    "codex": codex.FORMAT,
    "gemini": gemini.FORMAT,
    "cursor": cursor.FORMAT,
    "opencode": opencode.FORMAT,
    "copilot": copilot.FORMAT,
}
ALL_SLOTS = [slot for rule_format in RULE_FORMATS.values() for slot in rule_format.slots]
