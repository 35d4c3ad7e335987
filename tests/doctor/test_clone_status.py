"""What `git agent status` shows."""

from store_support import push, write


def test_records_count_as_unpublished_until_they_are_pushed(repo):
    write(repo, "First")
    assert "Records:     1, of which 1 unpublished" in repo.agent("status").splitlines()
    push(repo)
    status = repo.json("status")
    assert (status["records"], status["unpublished"], status["remote"]) == (1, 0, "origin")


def test_faults_are_shown_with_their_remedies(repo):
    repo.agent("connect", "claude")
    (repo.path / ".mcp.json").unlink()
    (repo.path / ".git/hooks/pre-push").unlink()
    repo.write(".git/agentgit/hook-failure.json", '{"error": "claude: the disk is full"}')
    assert repo.agent("status").splitlines()[3:] == [
        "Hooks:       missing pre-push; run `git agent hooks install`",
        "Clients:     claude (partial; run `git agent connect claude`)",
        "Client hook: claude: the disk is full",
    ]
