from agentgit.index.index import Index
from agentgit.index.queries import find
from agentgit.store.provenance import find_publication
from agentgit.workspace.workspace import Workspace


def origin_of(clone, record):
    workspace = Workspace(str(clone.path))
    found = find_publication(workspace, find(Index(workspace), record))
    return found.as_json() if found else None


def test_the_publisher_is_whoever_pushed_the_record(world, repo):
    first = repo.journal("First")
    assert origin_of(repo, first) is None
    repo.agent("push", env={"GIT_COMMITTER_NAME": "Ann"})
    commit = world.origin.git("rev-parse", "refs/agent/journals")
    debrief = repo.json("debrief", "-", stdin="Done", env={"GIT_COMMITTER_NAME": "Bo"})["id"]
    expected = {"commit": commit, "verified": False, "signature": "none"}
    expected["publisher"] = "Ann <author@example.com>"
    assert origin_of(repo, first) == origin_of(world.origin, first) == expected
    assert origin_of(repo, debrief)["publisher"] == "Bo <author@example.com>"


def test_a_signature_counts_only_with_a_trusted_key(world, repo):
    key, signers = world.root / "key", world.root / "signers"
    repo.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    for name, value in (("gpg.format", "ssh"), ("user.signingKey", key), ("commit.gpgSign", "1")):
        repo.git("config", name, value)
    record = repo.journal("Signed")
    repo.agent("push")

    def verdict(allowed):
        signers.write_text(allowed)
        found = origin_of(repo, record)
        return found["publisher"], found["signature"], found["verified"]

    claimed, public = "Test Author <author@example.com>", key.with_suffix(".pub").read_text()
    assert verdict("") == (claimed, "unchecked", False)
    repo.git("config", "gpg.ssh.allowedSignersFile", signers)
    assert verdict("") == (claimed, "untrusted", False)
    assert verdict(f"author@example.com {public}") == (claimed, "good", True)
    assert verdict(f"other@example.com {public}") == ("other@example.com", "good", True)
    repo.agent("forget", "--purge", repo.journal("A later slip"))
    assert origin_of(repo, record)["verified"]


def test_nothing_is_published_unsigned_when_signing_fails(world, repo):
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", "false")
    repo.journal("Waits")
    assert "could not sign" in repo.refused("push")
    assert not world.origin.git("for-each-ref", "refs/agent")
