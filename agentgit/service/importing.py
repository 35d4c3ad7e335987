"""Imports records from another tool, or from an export."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentgit.errors import AgentGitError
from agentgit.formats.importing import READERS, ItemOutcome, detect_format, run_import
from agentgit.index.index import Index
from agentgit.service.caller import Caller
from agentgit.service.progress import labelled_progress

__all__ = ["IMPORT_FORMATS", "ItemOutcome", "RunningImport", "import_records"]

IMPORT_FORMATS = tuple(READERS)
_PROGRESS_INTERVAL_S = 0.1


class RunningImport(NamedTuple):
    format: str
    outcomes: Iterator[ItemOutcome]  # the items are imported as this is read


def import_records(
    caller: Caller, format_or_path: str, locations: Sequence[str] = (), dry_run: bool = False
) -> RunningImport:
    """Starts an import of files, folders or refs. Given a path, it detects the format."""
    format_name = format_or_path.lower().replace("_", "-")
    if format_name not in READERS:
        if format_or_path != "-" and not os.path.exists(format_or_path):
            raise AgentGitError(
                f"{format_or_path!r} is no format, file or folder; use one of {', '.join(READERS)}"
            )
        format_name = detect_format(format_or_path)
        locations = [format_or_path, *locations]
    index = Index(caller.open_workspace(), labelled_progress(caller, "Indexing records"))
    show_progress = labelled_progress(caller, "Importing")
    last_shown = time.monotonic()

    def show_now_and_then(done: int, total: int) -> None:
        nonlocal last_shown
        if done >= total > 0 or time.monotonic() - last_shown > _PROGRESS_INTERVAL_S:
            last_shown = time.monotonic()
            show_progress(done, total)

    return RunningImport(
        format_name, run_import(index, format_name, locations, dry_run, show_now_and_then)
    )
