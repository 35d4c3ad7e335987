"""Reads a commit message from its file as git will store it: without comments or scissors."""

import os
import re

from agentgit.git.repo import Repo

TRAILER = "Agent-Session"  # the name of the one that agentgit adds
_SCISSORS = " ------------------------ >8 ------------------------"
_AUTO_COMMENT_CHARS = "#;@!$%^&|:"


class CommitMessage:
    """`lines` is what git will keep. `drops_comments` says whether it drops comment lines."""

    def __init__(self, repo: Repo, path: str) -> None:
        self._repo = repo
        self.path = path
        text = self._read(path)
        self.comment_char = _comment_char(repo, text)
        cleanup = (repo.setting("commit.cleanup") or "default").lower()
        is_edited = repo.env.get("GIT_EDITOR") != ":"  # git's own sign to its hooks
        self.drops_comments = cleanup == "strip" or (cleanup == "default" and is_edited)
        kept = f"\n{text}".partition(f"\n{self.comment_char}{_SCISSORS}\n")[0]
        self.lines = self._clean(kept)

    @property
    def is_blank(self) -> bool:
        """Whether git will abort the commit: it has only sign-offs, or is the bare template."""
        if all(not line or line.startswith("Signed-off-by: ") for line in self.lines):
            return True
        template = os.path.expanduser(self._repo.setting("commit.template") or "")
        return os.path.isfile(template) and self._clean(self._read(template)) == self.lines

    def append(self, line: str, as_paragraph: bool) -> None:
        """Add a line to the file, after the last that git will keep. No other line changes."""
        with open(self.path, "rb") as file:
            lines = file.read().split(b"\n")
        comment = os.fsencode(self.comment_char)
        end = 0
        for number, text in enumerate(lines, 1):
            if text.rstrip() == comment + _SCISSORS.encode():
                break
            if text.strip() and not (self.drops_comments and text.startswith(comment)):
                end = number
        added = [b"", line.encode()] if as_paragraph else [line.encode()]
        with open(self.path, "wb") as file:
            file.write(b"\n".join([*lines[:end], *added, *(lines[end:] or [b""])]))

    def _read(self, path: str) -> str:
        with open(path, "rb") as file:
            data = file.read()
        try:
            text = data.decode(self._repo.setting("i18n.commitencoding") or "utf-8", "replace")
        except LookupError:  # git takes any name for an encoding
            text = data.decode(errors="replace")
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    def _clean(self, text: str) -> list[str]:
        lines = [line.rstrip() for line in text.split("\n")]
        if self.drops_comments:
            lines = [line for line in lines if not line.startswith(self.comment_char)]
        return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n").split("\n")


def _comment_char(repo: Repo, text: str) -> str:
    configured = repo.setting("core.commentstring") or repo.setting("core.commentchar") or "#"
    if configured.lower() != "auto":
        return configured
    # Git chose one that the message did not use, and ended the file with its own comments.
    last_line = text.partition(_SCISSORS)[0].rstrip().rpartition("\n")[2]
    if last_line and last_line[0] in _AUTO_COMMENT_CHARS:
        return last_line[0]
    return "#"
