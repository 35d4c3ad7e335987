"""Defines the profiles: which one first permits each command. `patterns` has the syntax."""

from functools import cache
from typing import NamedTuple

from agentgit.permissions.patterns import Pattern

PROFILES = ("read-only", "local-changes", "external-changes", "full-access")
# A level is the index of a profile.
READ, LOCAL, EXTERNAL, FULL = range(4)

# The guards: what only full-access permits, whatever the user's own rules allow.
FORCE_PUSH = "a force-push"
SKIP_HOOKS = "skipping hooks"
PURGE = "purging records"
CHANGE_PROFILE = "changing the permission profile"

# `-f*` is for the clients, which do not split `-fu`.
_GUARDED = {
    FORCE_PUSH: """
        git push --force|-f|-f*|--force-with-lease|--force-with-lease=*|--mirror
        git push +*
        git send-pack --force|-f|--force-with-lease|--mirror
    """,
    SKIP_HOOKS: """
        git commit|am --no-verify|-n|-n*
        git push|merge|pull|rebase --no-verify
        git agent hooks uninstall
        git agent uninit
        git agent init|hooks --no-guard
        pre-commit|lefthook uninstall
    """,
    PURGE: "git agent forget --purge",
    CHANGE_PROFILE: "git agent permissions apply|rollback|reset",
}
# Variables that switch hooks off, with the values that do it; None for any but the empty one.
SKIPPING_VARIABLES = {"AGENTGIT_SKIP": None, "HUSKY": ("0",), "LEFTHOOK": ("0", "false")}
HOOK_FILES = (".git/hooks/*", ".git/config")
STATE_FILE = ".agentgit/permissions.json"
PROFILE_FILES = (
    STATE_FILE,
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/rules/*",
    ".cursor/cli.json",
    ".cursor/hooks.json",
    ".gemini/policies/*",
    ".gemini/settings.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".github/hooks/agentgit.json",
    ".opencode/plugins/agentgit.js",
    ".opencode/plugins/agentgit-permissions.js",
)

MCP_TOOLS = {
    "search": READ,
    "brief": READ,
    "blame": READ,
    "why": READ,
    "check": READ,
    "show": READ,
    "tasks": READ,
    "graph": READ,
    "journal": LOCAL,
    "debrief": LOCAL,
    "review": LOCAL,
    "task": LOCAL,
    "interview": LOCAL,
    "graph_edit": LOCAL,
    "sync": EXTERNAL,
}

# Allowed from this profile on, and denied below it.
_ALLOWED = {
    READ: """
        cat|cd|cut|diff|du|echo|file|find|grep|head|jq|ls|printf|pwd|rg|sed|sort|stat|tail
        basename|cmp|date|dirname|false|nl|realpath|sleep|test|tr|tree|true|uniq|wc|which
        git blame|cat-file|describe|diff|grep|log|ls-files|ls-remote|ls-tree|merge-base
        git reflog|rev-list|rev-parse|shortlog|show|show-ref|status|for-each-ref|check-ignore
        git branch|tag|remote|submodule $
        git branch|tag --list|--contains|--no-contains|--merged|--no-merged|--points-at
        git tag -l
        git config * $
        git config --get|--get-all|--get-regexp|--list|-l
        git config get|list
        git remote show|get-url
        git stash list|show
        git worktree list
        git submodule status
        git agent log|show|blame|why|check|search|brief|sessions|stats|lint|status|render
        git agent digest|export|doctor|help|completion
        git agent task list
        git agent interview list|status
        git agent graph show|list|walk|validate
        git agent hooks|tracker status
        git agent permissions status|explain
        gh pr|issue|run|release list|view
        gh pr diff|checks|status
    """,
    LOCAL: """
        cp|mkdir|mv|rmdir|tee|touch
        sed -i|-i*|--in-place
        sort -o|--output
        git add|am|apply|bisect|branch|checkout|cherry-pick|commit|fetch|merge|mv|pull|rebase
        git reset|restore|revert|rm|stash|switch|tag|worktree
        git branch --unset-upstream|--set-upstream-to|--edit-description
        git diff|log|show --output
        git agent interview
        git agent journal|debrief|confirm|retire|task|forget|hold|release|import|report|graph
        git agent recover|init|hooks|connect|disconnect|fetch|session|learn|dismiss
        git agent doctor --fix
        make|cmake|ninja|pytest|tox|nox|ruff|mypy|black|tsc|eslint|prettier|jest|vitest
        python|python3 -m pytest|unittest|mypy|ruff|build
        npm|pnpm|yarn test|run|ci|install
        cargo build|check|clippy|fmt|test
        go build|fmt|test|vet
        mvn compile|package|test|verify
        gradle|gradlew|dotnet build|test
        uv sync|lock|build
    """,
    EXTERNAL: """
        git push
        git agent push|sync|accept|tracker
        git agent digest --post
        gh pr|issue create|edit|comment|close|reopen
        gh pr merge|review|ready
        gh release create|edit|upload
        gh workflow run
        gh run rerun|cancel
        npm|pnpm|yarn|cargo|uv|poetry publish
        twine upload
        docker|podman push
    """,
}
# Denied below this profile. From it on the client decides, since they can do nearly anything.
_OPEN_ENDED = {
    LOCAL: """
        rm|chmod|chown|ln|dd|install|patch|truncate|unlink|shred
        python|python3|node|perl|ruby|npx|pip|pip3|sh|bash|zsh|source
        awk|gawk -i
        find -delete|-fprint|-fprintf|-fls
        git clean|clone|config|gc|init|remote|submodule|update-index|update-ref
        git config --unset|--unset-all|--remove-section|--edit|-e
        git reflog expire|delete
        git reset --hard
    """,
    EXTERNAL: """
        ssh|scp|sftp
        git send-pack|send-email
        git lfs|subtree push
        curl -d|-F|-T|--json|--form|--upload-file|--data|--data-*
        curl|gh -X=P*|-X=DELETE|--request=P*|--request=DELETE|--method=P*|--method=DELETE
        wget --post-data|--post-file
        gh api -f|-F|--field|--raw-field|--input
        gh repo create|delete|edit|fork
        gh release|issue|secret delete
        gh secret set
        kubectl apply|create|delete|patch|scale
        helm install|upgrade|uninstall
        terraform|tofu apply|destroy
        mvn deploy
    """,
    FULL: "sudo|doas|su",
}


class BuiltInRule(NamedTuple):
    """Commands that are denied below the profile at `level`."""

    pattern: Pattern
    level: int
    is_open_ended: bool = False  # from `level` on they are left to the client, and not allowed
    guard: str = ""  # the guard that they would break, if any


@cache
def built_in_rules() -> list[BuiltInRule]:
    rules = []
    for guard, text in _GUARDED.items():
        rules += [BuiltInRule(pattern, FULL, guard=guard) for pattern in _patterns(text)]
    for level, text in _ALLOWED.items():
        rules += [BuiltInRule(pattern, level) for pattern in _patterns(text)]
    for level, text in _OPEN_ENDED.items():
        rules += [BuiltInRule(pattern, level, is_open_ended=True) for pattern in _patterns(text)]
    return rules


@cache
def rules_for(program: str) -> list[BuiltInRule]:
    """Returns the built-in rules about one program."""
    return [rule for rule in built_in_rules() if program in rule.pattern.words[0]]


def is_git_command(name: str) -> bool:
    """Tells whether a built-in rule names this subcommand of git."""
    return any(name in rule.pattern.words[1] for rule in rules_for("git"))


def guard_reason(guard: str) -> str:
    """Returns what to tell an agent that a guard has stopped."""
    return f"{guard} is denied below full-access"


def _patterns(text: str) -> list[Pattern]:
    return [Pattern(line.split()) for line in text.strip().splitlines()]
