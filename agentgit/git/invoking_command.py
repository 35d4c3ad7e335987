"""What the git that runs a hook was asked to do. Only its arguments tell."""

from agentgit.system.parent_processes import parent_processes

_PUSH_OPTIONS_WITH_A_VALUE = ("-o", "--push-option", "--repo", "--receive-pack", "--exec")


def push_is_dry_run() -> bool | None:
    """Whether the push that started this hook is a dry run; None if no push can be found."""
    for process in parent_processes():
        argv = process.argv
        if process.program == "git-push":
            return asks_for_dry_run(argv[1:])
        if process.program == "git" and "push" in argv:
            return asks_for_dry_run(argv[argv.index("push") + 1 :])
    return None


def is_amending() -> bool:
    """Whether the commit that started this hook has `--amend`. With `-m`, git does not say."""
    for process in parent_processes():
        if process.program in ("git", "git-commit"):
            return any(len(arg) > 3 and "--amend".startswith(arg) for arg in process.argv)
    return False


def asks_for_dry_run(push_args: list[str]) -> bool:
    """Whether these arguments of `git push` make it a dry run."""
    is_dry_run = False
    args = iter(push_args)
    for arg in args:
        if arg == "--":
            break
        if arg in _PUSH_OPTIONS_WITH_A_VALUE:
            next(args, None)
        elif arg.startswith("--"):  # git takes any unambiguous prefix of a long option
            if arg.startswith("--dr") and "--dry-run".startswith(arg):
                is_dry_run = True
            elif arg.startswith("--no-dr"):
                is_dry_run = False
        elif arg.startswith("-") and "n" in arg.partition("o")[0]:  # after -o comes its value
            is_dry_run = True
    return is_dry_run
