from agentgit.guard.stored_kinds import kinds_to_check
from agentgit.index import index
from agentgit.workspace.workspace import Workspace


def test_the_index_is_opened_only_when_the_records_have_changed(repo, monkeypatch):
    def kinds():
        return kinds_to_check(Workspace(str(repo.path)))

    repo.journal("A finding")
    repo.journal("A decision", kind="decision")
    assert kinds() == {"decision"}
    with monkeypatch.context() as patch:
        patch.delattr(index, "Index")
        assert kinds() == {"decision"}
    repo.journal("A dead end", kind="dead_end")
    assert kinds() == {"decision", "dead_end"}
