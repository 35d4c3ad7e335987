"""The checks that need no config: conflict markers, secrets and large files in a commit."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from agentgit.git.objects import read_blob, read_blobs
from agentgit.git.raw_diff import ChangedFile
from agentgit.git.staging import FilePatch, StagedDiff, blob_sizes
from agentgit.guard.findings import ERROR, WARN, Finding, Level, skip_if_asked, suggest_git
from agentgit.guard.settings import CONFLICTS, LARGE_FILES, SECRETS, Settings
from agentgit.workspace.config import CONFIG_NAME
from agentgit.workspace.workspace import Workspace

_ALLOW = "agentgit: allow"
_CONFLICT_MARKERS = ("<<<<<<< ", ">>>>>>> ")
_MAX_SECRETS_PER_FILE = 5
# It goes by a name such as `password`, which tests and examples use too, so it only warns.
_GUESSING_RULE = "named-secret"


class _AddedText(NamedTuple):
    """Consecutive lines that a commit adds to a file."""

    first_line: int
    text: str


class _SecretLine(NamedTuple):
    """A line that holds a secret. Sorting puts the certain ones first."""

    is_guess: bool
    number: int
    rule: str


class BuiltinChecks:
    """Reads what a commit adds straight from git, so no working file has to be set aside."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._repo = workspace.repo
        self._max_bytes = settings.max_file_bytes
        self._findings: list[Finding] = []
        self._levels: dict[str, Level] = {}  # of the checks that are on
        for name in (CONFLICTS, SECRETS, LARGE_FILES):
            level = settings.levels[name]
            if level != "off" and not skip_if_asked(workspace, name, self._findings):
                self._levels[name] = ERROR if level == "error" else WARN
        self._redactor = workspace.redactor if SECRETS in self._levels else None

    def run(self, diff: StagedDiff, files: Sequence[ChangedFile]) -> list[Finding]:
        """Check what `diff` adds to each of `files`."""
        by_blob: dict[str, list[ChangedFile]] = {}
        for file in files:
            by_blob.setdefault(file.blob, []).append(file)
        without_diff: dict[str, ChangedFile] = {}
        for patch in diff.patches():
            if patch.blob not in by_blob:
                continue
            file = _file_of(patch, by_blob[patch.blob])
            if b"\n@@ " not in patch.text or len(patch.text) > self._max_bytes:
                without_diff[file.path] = file
            else:
                self._scan(file.path, _added_texts(patch.text))
        if without_diff and self._levels:
            self._scan_whole_files(self._report_large_files(list(without_diff.values())))
        return self._findings

    def _report_large_files(self, files: list[ChangedFile]) -> list[ChangedFile]:
        """Report the files that grow past the limit. Return those that are within it."""
        blobs = [file.blob for file in files] + [file.old_blob for file in files]
        sizes = blob_sizes(self._repo, [blob for blob in blobs if blob])
        small = []
        for file in files:
            size = sizes.get(file.blob, 0)
            was_large = sizes.get(file.old_blob, 0) > self._max_bytes
            if size <= self._max_bytes:
                small.append(file)
            elif not was_large and LARGE_FILES in self._levels:
                self._findings.append(self._large_file_finding(file.path, size))
        return small

    def _large_file_finding(self, path: str, size: int) -> Finding:
        message = f"{path} is {size / 1024:,.0f} KB; the limit is {self._max_bytes // 1024:,} KB"
        unstage = suggest_git("reset", "-q", "--", path)
        note = f"use Git LFS, raise hooks.builtin.max-file-kb in {CONFIG_NAME}, or unstage it"
        return Finding(self._levels[LARGE_FILES], LARGE_FILES, message, [unstage], note)

    def _scan_whole_files(self, files: list[ChangedFile]) -> None:
        """Scan the new lines of text that git would not diff: UTF-16, or marked `-diff`."""
        contents = read_blobs(self._repo, [file.blob for file in files])
        for file, content in zip(files, contents, strict=True):
            lines = _text_lines(content)
            if not lines:
                continue
            old_lines = set()
            if file.old_blob:
                old_lines = set(_text_lines(read_blob(self._repo, file.old_blob, self._max_bytes)))
            # An old line is blanked, so that the new ones keep their numbers.
            added = "\n".join("" if line in old_lines else line for line in lines)
            self._scan(file.path, [_AddedText(1, added)])

    def _scan(self, path: str, added_texts: Iterable[_AddedText]) -> None:
        markers: list[int] = []
        secrets: list[_SecretLine] = []
        for added in added_texts:
            markers.extend(_conflict_marker_lines(added))
            secrets.extend(self._secret_lines(added))
        mend = [suggest_git("add", "--", path)]
        if markers and CONFLICTS in self._levels:
            message = f"{path}:{markers[0]} is a conflict marker"
            level = self._levels[CONFLICTS]
            self._findings.append(Finding(level, CONFLICTS, message, mend, "resolve it, then"))
        for secret in sorted(secrets)[:_MAX_SECRETS_PER_FILE]:
            message = f"{path}:{secret.number} looks like a secret ({secret.rule})"
            level = WARN if secret.is_guess else self._levels[SECRETS]
            note = f"remove it, or mark its line `{_ALLOW}`; then"
            self._findings.append(Finding(level, SECRETS, message, mend, note))

    def _secret_lines(self, added: _AddedText) -> Iterator[_SecretLine]:
        if self._redactor is None:
            return
        lines = added.text.split("\n")
        line_index = 0
        counted_to = 0
        for secret in self._redactor.find(added.text):
            line_index += added.text.count("\n", counted_to, secret.start)
            counted_to = secret.start
            if _ALLOW not in lines[line_index]:
                is_guess = secret.rule == _GUESSING_RULE
                yield _SecretLine(is_guess, added.first_line + line_index, secret.rule)


def _file_of(patch: FilePatch, same_content: list[ChangedFile]) -> ChangedFile:
    """Return the file that a patch is about, among those that have its blob."""
    header = patch.text[: patch.text.index(b"\n")].decode(errors="replace")
    for file in same_content:
        if header.endswith(f" b/{file.path}"):
            return file
    return same_content[0]  # git quoted the name in the header


def _added_texts(patch: bytes) -> Iterator[_AddedText]:
    for hunk in patch.split(b"\n@@ ")[1:]:
        header, *lines = hunk.split(b"\n")
        added = [line[1:] for line in lines if line.startswith(b"+")]
        if added:
            new_range = header.split(b" ")[1]  # the `+4,2` in `-3,0 +4,2 @@`
            first_line = int(new_range.partition(b",")[0])
            yield _AddedText(first_line, b"\n".join(added).decode(errors="replace"))


def _conflict_marker_lines(added: _AddedText) -> Iterator[int]:
    if not any(marker in added.text for marker in _CONFLICT_MARKERS):
        return
    for number, line in enumerate(added.text.split("\n"), added.first_line):
        if line.removeprefix("\ufeff").startswith(_CONFLICT_MARKERS) and _ALLOW not in line:
            yield number


def _text_lines(content: bytes | None) -> list[str]:
    """Return a file's lines, or none if it is binary or missing."""
    if not content:
        return []
    text = content.decode(json.detect_encoding(content), errors="replace")
    return [] if "\0" in text else text.split("\n")
