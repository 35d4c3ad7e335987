"""The checks that need no set-up. They read what the commit adds, straight from git."""

from __future__ import annotations

from agentgit.guard.findings import ERROR, WARN, Finding, is_skipped
from agentgit.guard.settings import CONFLICTS, LARGE_FILES, SECRETS
from agentgit.workspace.config import CONFIG_NAME
from agentgit.workspace.text import encoding_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from agentgit.git.raw_diff import Changed
    from agentgit.git.staging import StagedDiff
    from agentgit.guard.settings import Settings
    from agentgit.workspace.workspace import Workspace

ALLOW = "agentgit: allow"
_MARKERS = ("<<<<<<<", ">>>>>>>")
_MOST_PER_FILE = 5
# It goes by a name such as `password`, which tests and examples use too, so it only warns.
_GUESSING_RULE = "named-secret"


class Builtins:
    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self._workspace, self._limit = workspace, settings.max_file_bytes
        self._findings: list[Finding] = []
        self._levels = {
            name: ERROR if settings.levels[name] == "error" else WARN
            for name in (CONFLICTS, SECRETS, LARGE_FILES)
            if settings.levels[name] != "off" and not is_skipped(workspace, name, self._findings)
        }
        self._redactor = workspace.redactor if SECRETS in self._levels else None

    def judge(self, diff: StagedDiff, files: list[Changed]) -> list[Finding]:
        by_blob: dict[str, list[Changed]] = {}
        for file in files:
            by_blob.setdefault(file.blob, []).append(file)
        opaque: dict[str, Changed] = {}
        for blob, patch in diff.patches():
            twins = by_blob.get(blob, [])
            if len(twins) > 1:  # the patch's header tells which of them it is about
                header = patch[: patch.index(b"\n")].decode(errors="replace")
                twins = [file for file in twins if header.endswith(f" b/{file.path}")] or twins
            for file in twins[:1]:
                if b"\n@@ " not in patch or len(patch) > self._limit:
                    opaque[file.path] = file
                else:
                    self._scan(file.path, _added_runs(patch))
        if opaque and self._levels:
            self._judge_whole(list(opaque.values()))
        return self._findings

    def _judge_whole(self, files: list[Changed]) -> None:
        """Files that git would not diff: large, binary, UTF-16, or marked `-diff`."""
        from agentgit.git.objects import read_blob, read_blobs

        repo = self._workspace.repo
        blobs = [blob for file in files for blob in (file.blob, file.old_blob) if blob]
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        rows = repo.git("cat-file", "--batch-check=%(objectsize)", stdin=asked).text.split("\n")
        sizes = {blob: int(row) for blob, row in zip(blobs, rows, strict=True) if row.isdigit()}
        small = []
        for file in files:
            if (size := sizes.get(file.blob, 0)) <= self._limit:
                small.append(file)
            elif sizes.get(file.old_blob, 0) <= self._limit:  # or it was let in before
                self._found(
                    LARGE_FILES,
                    f"{file.path} is {size / 1024:,.0f} KB; the limit is {self._limit >> 10:,} KB",
                    ["git", "reset", "-q", "--", file.path],
                    f"use Git LFS, raise hooks.builtin.max-file-kb in {CONFIG_NAME}, or unstage it",
                )
        for file, data in zip(small, read_blobs(repo, [f.blob for f in small]), strict=True):
            if lines := _text_lines(data):
                before = read_blob(repo, file.old_blob, self._limit) if file.old_blob else None
                known = set(_text_lines(before))
                new = "\n".join("" if line in known else line for line in lines)
                self._scan(file.path, [(1, new)])

    def _scan(self, path: str, runs: Iterable[tuple[int, str]]) -> None:
        markers: list[int] = []
        secrets: list[tuple[bool, int, str]] = []
        for first, text in runs:
            lines = text.split("\n")
            if any(marker in text for marker in _MARKERS):
                markers += [first + n for n, line in enumerate(lines) if _is_marker(line)]
            n = at = 0
            for secret in self._redactor.find(text) if self._redactor else ():
                n, at = n + text.count("\n", at, secret.start), secret.start
                if ALLOW not in lines[n]:
                    secrets.append((secret.rule == _GUESSING_RULE, first + n, secret.rule))
        stage = ["git", "add", "--", path]
        if markers:
            self._found(
                CONFLICTS, f"{path}:{markers[0]} is a conflict marker", stage, "resolve it, then"
            )
        for is_guess, line, rule in sorted(secrets)[:_MOST_PER_FILE]:
            message = f"{path}:{line} looks like a secret ({rule})"
            self._found(SECRETS, message, stage, f"remove it, or mark its line `{ALLOW}`; then")
            if is_guess:
                self._findings[-1].level = WARN

    def _found(self, name: str, message: str, mend: list[str], note: str) -> None:
        if name in self._levels:
            self._findings.append(Finding(self._levels[name], name, message, [mend], note=note))


def _added_runs(patch: bytes) -> Iterator[tuple[int, str]]:
    """Each run of added lines, with the number of its first."""
    for hunk in patch.split(b"\n@@ ")[1:]:
        header, *lines = hunk.split(b"\n")
        if added := [line[1:] for line in lines if line.startswith(b"+")]:
            first = header.split(b" ")[1].partition(b",")[0]  # as in `-3,0 +4,2 @@`
            yield int(first), b"\n".join(added).decode(errors="replace")


def _text_lines(data: bytes | None) -> list[str]:
    text = data.decode(encoding_of(data), errors="replace") if data else "\0"
    return [] if "\0" in text else text.split("\n")


def _is_marker(line: str) -> bool:
    line = line.removeprefix("\ufeff")
    return line.startswith(_MARKERS) and line[7:8] == " " and ALLOW not in line
