"""Reads and validates the `hooks` section of the config."""

import os
import shlex

from agentgit.workspace.config import SECTIONS, Section

FILES = "{files}"  # in a command, it stands for the files to check

# The names of the built-in checks.
CONFLICTS = "conflict-markers"
SECRETS = "secrets"
LARGE_FILES = "large-files"
REASONS = "reasons"
_BUILTINS = (CONFLICTS, SECRETS, LARGE_FILES, REASONS)
DEAD_ENDS = "dead-ends"  # it only ever warns, and has its switch under `lessons`

_DEFAULT_MAX_FILE_KB = 5120
_DEFAULT_WIDTH = 72
_DEFAULT_TIMEOUT_S = 300
_ISOLATIONS = ("matched", "all")
_HOOKS_KEYS = ("pre-commit", "commit-msg", "builtin", "timeout", "isolate", "parallel")
_CHECK_KEYS = ("name", "files", "exclude", "fix", "check", "timeout", "isolate", "warn", "index")
_MESSAGE_KEYS = ("subject-length", "blank-line", "body-wrap", "footers", "conventional", "trailer")
_SHELL_OPERATORS = ("&&", "||", "|", ";", "&", ">", ">>", "<", "2>&1", ">/dev/null", "2>/dev/null")
_MISSPELT_FILES = ("{file}", "{staged_files}", "{Files}", "{FILES}")
_CONVENTIONAL_TYPES = "build chore ci docs feat fix perf refactor revert style test"


class Check:
    """One item under `pre-commit`. `fix` and `check` are commands as arguments, or empty."""

    def __init__(self, item: Section, default_timeout: float, default_isolation: str) -> None:
        item.only(_CHECK_KEYS)
        self.fix = _command(item, "fix")
        self.check = _command(item, "check")
        if not self.fix and not self.check:
            raise item.error("", "it runs nothing; give it a `fix` or a `check` command")
        program = (self.check or self.fix)[0]
        self.name = item.text("name") or os.path.basename(program)
        if "," in self.name:
            raise item.error("name", "AGENTGIT_SKIP could not name it; leave out the comma")
        self.files = _globs(item, "files")
        self.exclude = _globs(item, "exclude")
        self.timeout = item.number("timeout", default_timeout)
        self.isolates_all = item.choice("isolate", _ISOLATIONS, default_isolation) == "all"
        self.only_warns = item.flag("warn")
        asks_for_staged = any("--cached" in word or "--staged" in word for word in self.check)
        self.reads_index = item.flag("index", asks_for_staged)


class MessageRules:
    """The `commit-msg` section. A width of 0 is no limit. Only `configured` rules stop a commit."""

    def __init__(self, section: Section) -> None:
        section.only(_MESSAGE_KEYS)
        self.configured = {key for key, value in section.values.items() if value is not None}
        self.subject_length = _width(section, "subject-length")
        self.body_wrap = _width(section, "body-wrap")
        self.blank_line = section.flag("blank-line", True)
        self.footers = [name.strip().rstrip(":") for name in section.texts("footers")]
        self.trailer = section.flag("trailer", True)
        self.types: list[str] = []  # those of Conventional Commits; none if that rule is off
        if isinstance(section.values.get("conventional"), list):
            self.types = section.texts("conventional")
        elif section.flag("conventional"):
            self.types = _CONVENTIONAL_TYPES.split()


class Settings:
    """The whole section. All of it is validated at once, so a mistake shows at the first commit."""

    def __init__(self, config: Section) -> None:
        hooks = config.only(SECTIONS).section("hooks").only(_HOOKS_KEYS)
        timeout = hooks.number("timeout", _DEFAULT_TIMEOUT_S)
        isolation = hooks.choice("isolate", _ISOLATIONS, "matched")
        self.checks = [Check(item, timeout, isolation) for item in hooks.sections("pre-commit")]
        self.parallel = int(hooks.number("parallel", 0)) or max(2, os.cpu_count() or 2)
        self.message = MessageRules(hooks.section("commit-msg"))
        builtin = hooks.section("builtin").only((*_BUILTINS, "max-file-kb", "exclude"))
        self.levels = {name: _level(builtin, name) for name in _BUILTINS}
        kilobytes = builtin.number("max-file-kb", _DEFAULT_MAX_FILE_KB)
        self.max_file_bytes = int(min(kilobytes, 1 << 40) * 1024)  # git must be able to parse it
        self.builtin_exclude = _globs(builtin, "exclude")

    def commands(self) -> list[str]:
        """Return every command that a commit may run, as a shell would show it."""
        shown = []
        for check in self.checks:
            for command in (check.fix, check.check):
                if command:
                    shown.append(shlex.join(command).replace(shlex.quote(FILES), FILES))
        return shown


def _command(item: Section, key: str) -> list[str]:
    """Split a command as a shell would, and refuse what cannot work without one."""
    text = item.text(key)
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise item.error(key, f"{str(error).lower()}; quote it as in a shell") from None
    for typed in text.split():
        # An operator that is not quoted reads the same before and after splitting.
        if typed in _SHELL_OPERATORS and typed in words:
            raise item.error(key, f"{typed} needs a shell; write sh -c '... \"$@\"' sh {FILES}")
    if any(FILES in word and word != FILES for word in words) or words.count(FILES) > 1:
        raise item.error(key, f"{FILES} must be a word of its own, and come once")
    for word in words:
        if word in _MISSPELT_FILES:
            raise item.error(key, f"{word} means nothing here; did you mean {FILES}?")
    if (words and words[0] in (FILES, "")) or "\0" in text:
        raise item.error(key, "it names no program; start it with one")
    return words


def _globs(section: Section, key: str) -> list[str]:
    globs = []
    for glob in section.texts(key):
        in_braces = glob.partition("{")[2].partition("}")[0]
        if "," in in_braces:
            raise section.error(key, f"gitignore globs have no braces; list each form of {glob}")
        globs.append(glob[1:] if glob.startswith("./") else glob)  # gitignore writes ./a as /a
    return globs


def _width(section: Section, key: str) -> int:
    value = section.values.get(key)
    if isinstance(value, bool):
        return _DEFAULT_WIDTH if value else 0
    return int(section.number(key, _DEFAULT_WIDTH))


def _level(section: Section, name: str) -> str:
    levels = ("warn", "off") if name == REASONS else ("error", "warn", "off")
    default = levels[0]
    value = section.values.get(name)
    if isinstance(value, bool):  # as YAML reads a bare `off`
        return default if value else "off"
    return section.choice(name, levels, default)
