"""Whether lines that were anchored in another file left it for this one. A copy is not a move."""

from __future__ import annotations

from functools import cache, partial

from agentgit.anchors.line_hashes import TELLING
from agentgit.git.repo import Repo
from agentgit.model.anchor import Anchor
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.locate import CONVINCING, Landing, is_convincing
from agentgit.tracking.revision import Revision, keys_in

_UNMISTAKABLE = 100  # the weight at which lines in another file are taken for the same lines


class Moves:
    def __init__(self, repo: Repo, revision: Revision, weave: LineHistory) -> None:
        self._revision, self._weave = revision, weave
        self._keys_in = cache(partial(keys_in, repo))
        self.doubts = 0  # how many answers turned on another file as it is today
        self.read_working_files = False

    def came_here(self, anchor: Anchor, landing: Landing, piecemeal: bool) -> bool:
        weave = self._weave
        telling = [line for line in landing.found if weave.is_telling(line)] or landing.found
        keys = set(weave.keys(telling)).intersection(anchor.lines)
        commit = weave.versions[weave.born[max(telling)]].commit

        def held(revision: Revision) -> bool:
            return 2 * len(keys & self._keys_in(revision, anchor.path)) > len(keys)

        after = Revision(commit) if commit else self._revision
        before = Revision(f"{commit}^" if commit else self._revision.commit)
        if not keys or not (landing.whole or landing.weight >= CONVINCING):
            return False
        self.read_working_files |= commit is None
        if landing.weight >= TELLING and held(after):
            return False
        if held(before):
            if landing.weight >= TELLING:
                return landing.whole or piecemeal or is_convincing(landing, False)
            # A common line is likely to be left in the old file too; its context decides.
            context = {*anchor.before, *anchor.after}
            return not context <= self._keys_in(after, anchor.path)
        # No commit shows the move: it was squashed away, or went by way of a third file.
        plain = landing.weight >= _UNMISTAKABLE and (landing.whole or is_convincing(landing, False))
        if not plain or len(landing.found) < 3:
            return False
        self.doubts += 1
        return not held(Revision(self._revision.commit))
