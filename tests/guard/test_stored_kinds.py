from agentgit.guard.stored_kinds import may_have_records
from agentgit.index import index
from agentgit.workspace.workspace import Workspace


def test_the_index_is_opened_only_when_the_records_have_changed(repo, monkeypatch):
    def has(kind):
        return may_have_records(Workspace(str(repo.path)), [kind])

    repo.journal("A finding")
    assert has("finding") and not has("risk") and not has("risk")
    with monkeypatch.context() as patch:
        patch.delattr(index, "Index")
        assert not has("risk")
    repo.agent("journal", "risk", "A risk")
    assert has("risk")
