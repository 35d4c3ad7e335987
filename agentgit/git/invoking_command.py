"""What the git that runs a hook was asked to do. Only its arguments tell."""

from agentgit.system.parent_processes import ProcessInfo, parent_processes

_PUSH_OPTIONS_WITH_A_VALUE = ("-o", "--push-option", "--repo", "--receive-pack", "--exec")
_GIT_OPTIONS_WITH_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env")
_COMMIT_OPTIONS_WITH_A_VALUE = (
    *("--message", "--file", "--author", "--date", "--reedit-message", "--reuse-message"),
    *("--fixup", "--squash", "--trailer", "--template", "--cleanup", "--pathspec-from-file"),
)


def push_is_dry_run() -> bool | None:
    """Whether the push that started this hook is a dry run; None if no push can be found."""
    for process in parent_processes():
        command, *arguments = _git_command(process) or [""]
        if command == "push":
            return asks_for_dry_run(arguments)
    return None


def push_is_mirror() -> bool:
    """Whether the push that started this hook has `--mirror`, or a prefix that git takes for it."""
    for process in parent_processes():
        command, *arguments = _git_command(process) or [""]
        if command == "push":
            return any(len(word) > 2 and "--mirror".startswith(word) for word in arguments)
    return False


def is_amending() -> bool:
    """Whether the commit that started this hook has `--amend`. With `-m`, git does not say."""
    is_on = False
    for option in _commit_options():
        if len(option) > 3 and "--amend".startswith(option):
            is_on = True
        elif option.startswith("--no-am"):
            is_on = False
    return is_on


def allows_empty_commit() -> bool:
    """Whether the commit that started this hook has `--allow-empty`."""
    return "--allow-empty" in _commit_options()


def _commit_options() -> list[str]:
    for process in parent_processes():
        if words := _git_command(process):
            return long_commit_options(words[1:]) if words[0] == "commit" else []
    return []


def _git_command(process: ProcessInfo) -> list[str]:
    """Return the subcommand and its arguments, or nothing if the process is not git."""
    if process.program in ("git-push", "git-commit"):
        return [process.program.removeprefix("git-"), *process.argv[1:]]
    if process.program != "git":
        return []
    words = process.argv[1:]
    while words and words[0].startswith("-"):
        words = words[2:] if words[0] in _GIT_OPTIONS_WITH_A_VALUE else words[1:]
    return words


def long_commit_options(commit_args: list[str]) -> list[str]:
    """Return the long options among these arguments of `git commit`, without values and paths."""
    options = []
    args = iter(commit_args)
    for arg in args:
        if arg == "--":
            break
        if arg.startswith("--"):
            options.append(arg)
            if any(option.startswith(arg) for option in _COMMIT_OPTIONS_WITH_A_VALUE):
                next(args, None)
        elif arg.startswith("-") and arg[1:].lstrip("aeinopqsvz") in ("m", "F", "c", "C", "t"):
            next(args, None)
    return options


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
