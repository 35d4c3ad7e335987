"""Proposes checks for the formatters that a repository already uses."""

import json
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from agentgit.git.repo import Repo
from agentgit.git.staging import unignored_paths
from agentgit.guard.settings import Settings
from agentgit.model.record import Json
from agentgit.system.files import write_atomically
from agentgit.workspace.config import CONFIG_NAME, load_config
from agentgit.workspace.workspace import Workspace


class Formatter(NamedTuple):
    """A formatter that agentgit knows, and the signs that a repository uses it."""

    name: str
    config_names: str  # a pattern for the names of its own config files
    mention: str | None  # a pattern for how a manifest names it
    files: str
    fix: str
    check: str | None


class ProposedCheck(NamedTuple):
    """One item to put under `hooks: pre-commit:` in the config."""

    name: str
    files: list[str]
    fix: str
    check: str | None

    def as_json(self) -> Json:
        return {key: value for key, value in self._asdict().items() if value}


class Proposal(NamedTuple):
    """The checks that the config lacks, and whether a new config was written with them."""

    checks: list[ProposedCheck]
    written: bool

    def as_json(self) -> Json:
        detected = [check.as_json() for check in self.checks]
        return {"detected": detected, "config_written": self.written}

    def as_yaml(self) -> str:
        lines = ["hooks:", "  pre-commit:"]
        for check in self.checks:
            lines.append(f"    - name: {check.name}")
            lines.append(f"      files: {json.dumps(check.files)}")
            lines.append(f"      fix: {check.fix}")
            if check.check:
                lines.append(f"      check: {check.check}")
        return "\n".join(lines) + "\n"


_PYTHON = "*.py *.pyi"
_FORMATTERS = (
    Formatter(
        "ruff",
        r"\.?ruff\.toml",
        r"\[tool\.ruff\b|ruff-pre-commit",
        _PYTHON,
        "ruff check --force-exclude --fix-only --quiet {files}",
        "ruff check --force-exclude {files}",
    ),
    Formatter(
        "ruff-format",
        r"\.?ruff\.toml",
        r"\[tool\.ruff\b|ruff-format",
        _PYTHON,
        "ruff format --force-exclude --quiet {files}",
        "ruff format --force-exclude --check {files}",
    ),
    Formatter(
        "black",
        r"\.black",
        r"\[tool\.black\]|psf/black|^\s*\"?black(\[\w+\])?\s*([<>=~\"]|$)",
        _PYTHON,
        "black --quiet {files}",
        "black --check {files}",
    ),
    Formatter(
        "prettier",
        r"\.prettierrc(\.\w+)?|prettier\.config\.\w+|\.prettierignore",
        r"\"prettier\"\s*:|mirrors-prettier",
        "*.js *.jsx *.mjs *.cjs *.ts *.tsx *.vue *.css *.scss *.html *.json *.md *.yaml *.yml",
        "prettier --write --ignore-unknown {files}",
        "prettier --check --ignore-unknown {files}",
    ),
    # `gofmt -l` exits 0 whatever it finds, so the fixer serves as the check.
    Formatter("gofmt", r"go\.mod", None, "*.go", "gofmt -w {files}", None),
    Formatter(
        "rustfmt",
        r"Cargo\.toml|\.?rustfmt\.toml",
        None,
        "*.rs",
        "rustfmt --edition {edition} {files}",
        "rustfmt --edition {edition} --check {files}",
    ),
    Formatter(
        "clang-format",
        r"[._]clang-format",
        None,
        "*.c *.h *.cc *.cpp *.cxx *.hh *.hpp",
        "clang-format -i {files}",
        "clang-format --dry-run -Werror {files}",
    ),
)
_MANIFESTS = r"pyproject\.toml|package\.json|Cargo\.toml|\.pre-commit-config\.yaml|requirements.*"
_LOCAL_PROGRAMS = ("node_modules/.bin", ".venv/bin")
_MAX_MANIFESTS = 200
_MAX_MANIFEST_BYTES = 1 << 20


def propose_checks(workspace: Workspace, dry_run: bool) -> Proposal:
    """Write the proposal only where there is no config, since one that exists is the team's."""
    configured = {check.name for check in Settings(workspace.config).checks}
    checks = [check for check in detect_checks(workspace.repo) if check.name not in configured]
    path = os.path.join(workspace.repo.worktree(), CONFIG_NAME)
    if dry_run or not checks or os.path.lexists(path):
        return Proposal(checks, written=False)
    proposal = Proposal(checks, written=True)
    write_atomically(path, proposal.as_yaml().encode())
    workspace.config = load_config(workspace.repo.root, None, workspace.warn)
    return proposal


def detect_checks(repo: Repo) -> list[ProposedCheck]:
    """Return a check for each formatter that has a config file here, or that a manifest names."""
    root = repo.worktree()
    paths = sorted(unignored_paths(repo), key=lambda path: path.count("/"))
    file_names = {os.path.basename(path) for path in paths}
    manifests = _read_manifests(root, paths)
    used = {each.name: each for each in _FORMATTERS if _is_used(each, file_names, manifests)}
    if "black" in used:  # two formatters would undo each other's work
        used.pop("ruff-format", None)
    stated_edition = re.search(r"^edition\s*=\s*\"(20\d\d)\"", manifests, re.MULTILINE)
    rust_edition = stated_edition[1] if stated_edition else "2021"

    def adapted(command: str) -> str:
        return _with_local_program(root, command.replace("{edition}", rust_edition))

    checks = []
    for formatter in used.values():
        fix = adapted(formatter.fix)
        check = adapted(formatter.check) if formatter.check else None
        checks.append(ProposedCheck(formatter.name, formatter.files.split(), fix, check))
    return checks


def _is_used(formatter: Formatter, file_names: set[str], manifests: str) -> bool:
    if any(map(re.compile(formatter.config_names).fullmatch, file_names)):
        return True
    if formatter.mention is None:
        return False
    return re.search(formatter.mention, manifests, re.MULTILINE) is not None


def _read_manifests(root: str, paths: Sequence[str]) -> str:
    """Return the text of the package manifests among `paths`, joined."""
    manifests = [path for path in paths if re.fullmatch(_MANIFESTS, os.path.basename(path))]
    texts = []
    for manifest in manifests[:_MAX_MANIFESTS]:
        path = os.path.join(root, manifest)
        if os.path.isfile(path):
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                texts.append(file.read(_MAX_MANIFEST_BYTES))
    return "\n".join(texts)


def _with_local_program(root: str, command: str) -> str:
    """Prefer the project's own copy of a program, which has the version that the project pins."""
    program = command.split()[0]
    for folder in _LOCAL_PROGRAMS:
        if os.path.exists(os.path.join(root, folder, program)):
            return f"{folder}/{command}"
    return command
