"""The git hooks that may get a shim, by what the shim is for."""

# The hooks that check a commit, and those that write, publish and fetch records.
CHECK_HOOKS = ("pre-commit", "commit-msg")
RECORD_HOOKS = ("prepare-commit-msg", "post-commit", "pre-push", "post-merge", "post-checkout")
# It runs before every commit, and takes back the hooks that another installer replaced.
RECLAIMING_HOOK = "post-index-change"
# Under a redirection these pass straight to the user's, even one that is written later.
PASSED_ON = (
    *("applypatch-msg", "pre-applypatch", "post-applypatch", "pre-merge-commit", "pre-rebase"),
    *("post-rewrite", "pre-auto-gc", "sendemail-validate", *CHECK_HOOKS),
)
# These run very often, or change what git does by being there, so they get a shim only if in use.
PASSED_ON_IF_PRESENT = (
    *("reference-transaction", "push-to-checkout", "pre-receive", "update", "proc-receive"),
    *("post-receive", "post-update", "p4-changelist", "p4-prepare-changelist"),
    *("p4-post-changelist", "p4-pre-submit"),
)


def hook_named_in(path: str) -> str | None:
    """Return the hook that a path such as `pre-push.orig` or `pre-push.d/10-old` is named after."""
    names = (*RECORD_HOOKS, RECLAIMING_HOOK, *PASSED_ON, *PASSED_ON_IF_PRESENT)
    return max((name for name in names if name in path), key=len, default=None)
