"""Going through the files of a commit for what agents wrote and said."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agentgit.authorship.written_lines import MAX_FILE_BYTES, hand_written
from agentgit.blame.annotate import Blame, blame
from agentgit.blame.writer_shares import tracked_files
from agentgit.errors import AgentGitError
from agentgit.tracking.tracer import Tracer

Progress = Callable[[int, int], None]


class Surveyed(NamedTuple):
    path: str
    length: int
    blame: Blame | None  # None where no record and no trailer concerns the file


def survey(
    tracer: Tracer, paths: Sequence[str], progress: Progress, with_reasons: bool = True
) -> Iterator[Surveyed]:
    """The hand-written text files under `paths`. Only those that need it are blamed."""
    files: set[str] = set()
    for path in paths or ["."]:
        if not (found := tracked_files(tracer, path)) and path != ".":
            raise AgentGitError(f"git tracks no file under {path}; check it with `git ls-files`")
        files.update(found)
    names, with_trailers = hand_written(tracer.workspace, sorted(files)), _with_trailers(tracer)
    for done, name in enumerate(names, 1):
        try:
            trace = tracer.trace(name)
        except AgentGitError:  # too large
            trace = None
        if trace and trace.lines and sum(map(len, trace.lines)) <= MAX_FILE_BYTES:
            concerned = name in with_trailers or trace.may_have_records()
            result = blame(tracer, name, with_reasons) if concerned else None
            yield Surveyed(name, len(trace.lines), result)
        tracer.forget(name)
        progress(done, len(names))


def _with_trailers(tracer: Tracer) -> set[str]:
    """The files changed by a commit that names a session, which blame falls back on."""
    if not tracer.revision.commit:
        return set()
    commits = tracer.repo.git("rev-list", "--grep=^Agent-Session:", tracer.revision.commit, "--")
    options = ("--stdin", "-r", "-z", "--root", "--name-only", "--no-commit-id")
    return set(
        os.fsdecode(tracer.repo.git("diff-tree", *options, stdin=commits.out).out).split("\0")
    )
