"""Whether lines that were anchored in another file left it for this one. A copy is not a move."""

from agentgit.anchors.line_hashes import DISTINCTIVE_LENGTH
from agentgit.model.anchor import CONTEXT, Anchor
from agentgit.model.ids import CommitId
from agentgit.tracking.ancestry import Ancestry
from agentgit.tracking.anchor_search import CONVINCING, Match, is_convincing
from agentgit.tracking.line_history import LineHistory
from agentgit.tracking.placement_dependencies import PlacementDependencies
from agentgit.tracking.revision import Revision

_UNMISTAKABLE = 100  # the weight at which lines in another file are taken for the same lines


class MoveDetector:
    def __init__(
        self, ancestry: Ancestry, history: LineHistory, outside: PlacementDependencies
    ) -> None:
        self._revision = ancestry.revision
        self._history = history
        self._outside = outside
        self._keys_in = ancestry.keys_in

    def moved_here(self, anchor: Anchor, match: Match, may_be_piecemeal: bool) -> bool:
        history = self._history
        lines = [line for line in match.found if history.is_distinctive(line)] or match.found
        keys = set(history.keys(lines)).intersection(anchor.lines)
        if not keys or not (match.whole or match.weight >= CONVINCING):
            return False

        def old_file_has_them(revision: Revision) -> bool:
            return 2 * len(keys & self._keys_in(revision, anchor.path)) > len(keys)

        if commit := history.versions[history.added_in[max(lines)]].commit:
            before = Revision(CommitId(f"{commit}^"))
            after = Revision(commit)
        else:
            before = Revision(self._revision.commit)
            after = self._revision
            self._outside.note_other_files(with_uncommitted=True)
        if match.weight >= DISTINCTIVE_LENGTH and old_file_has_them(after):
            return False
        is_certain = match.whole or is_convincing(match, False)
        if old_file_has_them(before):
            if match.weight >= DISTINCTIVE_LENGTH:
                return is_certain or may_be_piecemeal
            # A common line is likely to be left in the old file too; its context decides.
            context = {*anchor.before, *anchor.after}
            return not context <= self._keys_in(after, anchor.path)
        # No commit shows the move: it was squashed away, or went by way of a third file.
        is_unmistakable = is_certain and match.weight >= _UNMISTAKABLE and len(match.found) >= 3
        if not is_unmistakable:
            # A file that was renamed before its first commit has left no trace under its old name.
            is_renamed = may_be_piecemeal and _is_same_file(match)
            if not is_renamed or self._keys_in(before, anchor.path):
                return False
        self._outside.note_other_files(with_uncommitted=False)
        return not old_file_has_them(Revision(self._revision.commit))


def _is_same_file(match: Match) -> bool:
    """Whether all the lines are there, and enough of their neighbours or of the file's edges."""
    if match.context == 2 * CONTEXT:
        return match.whole and match.weight >= DISTINCTIVE_LENGTH
    return match.whole and match.context >= CONTEXT and match.weight >= CONVINCING
