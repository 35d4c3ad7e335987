"""Work that is shared among processes gives what one process gives."""

import shutil

import pytest
from formats import foreign
from formats.foreign import PAY
from support import AGENT

from agentgit.formats import git_ai, tracing_ahead
from agentgit.report.site import write_site
from agentgit.service.caller import Caller
from agentgit.service.importing import import_records
from agentgit.service.report import make_report
from agentgit.system import workers


def count_results(monkeypatch, module, most):
    """Returns a list that gains an entry for each result from a worker, up to `most` a batch."""
    taken = []

    def in_workers(work, batches):
        for batch, results in workers.in_workers(work, batches):
            kept = list(results)[:most]
            taken.extend(kept)
            yield batch, iter(kept)

    monkeypatch.setattr(module, "in_workers", in_workers)
    return taken


@pytest.mark.parametrize(("most", "from_workers"), [(None, 4), (1, 2)], ids=["whole", "cut short"])
def test_git_ai_notes_become_the_same_records(repo, monkeypatch, most, from_workers):
    for number, lines in enumerate(("1-2", "40", "3-1", "5-6")):
        repo.commit({f"pay{number}.py": PAY.replace("order", f"order{number}")})
        note = foreign.git_ai_note(f"pay{number}.py\n  s_11111111111111::t_1 {lines}\n")
        foreign.put_note(repo, note, "ai")

    def outcomes():
        return list(import_records(Caller(str(repo.path)), "git-ai", dry_run=True).outcomes)

    alone = outcomes()
    assert sorted(bool(outcome.ids) for outcome in alone) == [False, False, True, True]
    monkeypatch.setattr(git_ai, "_BATCH", 2)
    taken = count_results(monkeypatch, git_ai, most)
    assert outcomes() == alone
    assert len(taken) == from_workers


def test_a_report_has_the_same_pages(repo, monkeypatch, tmp_path):
    repo.commit({f"pay{n}.py": PAY.replace("order", f"order{n}") for n in range(3)}, env=AGENT)
    repo.journal("Post each charge", "--at", "pay1.py:2-3", kind="decision")

    def pages(name):
        shutil.rmtree(repo.path / ".git/agentgit/cache", ignore_errors=True)
        write_site(make_report(Caller(str(repo.path))), str(tmp_path / name), dry_run=False)
        return {file.name: file.read_text() for file in (tmp_path / name).iterdir()}

    alone = pages("alone")
    assert any("Post each charge" in page for page in alone.values())
    monkeypatch.setattr(tracing_ahead, "_FEW_FILES", 0)
    monkeypatch.setattr(tracing_ahead, "_BATCH", 2)
    taken = count_results(monkeypatch, tracing_ahead, None)
    assert pages("shared") == alone
    assert sorted(taken) == ["pay0.py", "pay1.py", "pay2.py"]
