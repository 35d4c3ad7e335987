"""Records follow git's ways to name a remote, and leave the user's own push as it was."""

import pytest
from store_support import opened, push, stored, write

from agentgit.git.remote_urls import fetch_url, leads_to, push_urls
from agentgit.store.remote_sync import RemoteSync

SETTINGS = [
    [("url.ssh://a/.insteadOf", "x:")],
    [("url.ssh://a/.insteadOf", "x:"), ("url.ssh://b/.insteadOf", "x:o")],
    [("url.ssh://a/.insteadOf", "x:"), ("url.ssh://p/.pushInsteadOf", "x:")],
    [("remote.r.pushurl", "x:two"), ("url.ssh://p/.pushInsteadOf", "x:")],
    [("remote.r.url", "y:two"), ("url.ssh://p/.pushInsteadOf", "y:")],
    [("remote.r.url", "y:two"), ("url.x:x:.insteadOf", "x:")],
]


def bare(world, name):
    world.at(".").git("clone", "-q", "--bare", "origin", name)
    return world.at(name)


def test_urls_are_resolved_as_git_resolves_them(desk, world):
    clone = world.at("dev")
    original = clone.read(".git/config")
    for settings in SETTINGS:
        clone.write(".git/config", original)
        for key, value in [("remote.r.url", "x:one"), *settings]:
            clone.git("config", "--add", key, value)
        repo = opened(clone).repo
        assert fetch_url(repo, "r") == clone.git("remote", "get-url", "r")
        assert (
            push_urls(repo, "r") == clone.git("remote", "get-url", "--push", "--all", "r").split()
        )


def test_spellings_of_one_address(desk, world):
    repo = opened(world.at("dev")).repo
    assert leads_to(repo, "git@example.com:team/app.git", "https://me@Example.com/team/app/")
    assert not leads_to(repo, "git@example.com:team/app.git", "https://example.com/fork/app")
    assert leads_to(repo, "../origin", f"file://{world.root}/origin/")


def test_a_url_is_rewritten_once_and_read_back_where_it_went(world, repo):
    real = bare(world, "origin-real")
    repo.git("config", f"url.{real.path}.pushInsteadOf", world.origin.path)
    repo.git("config", f"url.{world.root}/nowhere.insteadOf", real.path)
    records = write(repo, "Sent")
    assert push(repo) == stored(real) == records
    assert stored(world.origin) == set()


def test_every_push_url_gets_the_records_and_a_failure_is_told(world, repo):
    mirror = bare(world, "mirror")
    for path in (world.root / "gone", mirror.path, world.origin.path):
        repo.git("config", "--add", "remote.origin.pushurl", path)
    records = write(repo, "Sent")
    workspace = opened(repo)
    RemoteSync(workspace).publish()
    assert stored(mirror) == stored(world.origin) == records
    (warning,) = workspace.warnings
    assert "did not reach" in warning and "gone" in warning


@pytest.mark.parametrize("target", ["../origin/", "short:", "fork"])
def test_a_push_by_url_or_to_the_push_remote_publishes(world, repo, target):
    fork = bare(world, "fork")
    repo.git("remote", "add", "fork", fork.path)
    repo.git("config", "remote.pushDefault", "fork")
    repo.git("config", f"url.{world.origin.path}.insteadOf", "short:")
    records = write(repo, "Sent")
    repo.git("push", "-q", target, "main:topic")
    assert (stored(world.origin), stored(fork)) == (records, set())


def test_the_users_push_settings_are_not_ours(world, repo):
    world.origin.git("config", "receive.advertisePushOptions", "true")
    world.origin.script(
        "hooks/pre-receive", 'echo "$(cut -d" " -f3) $GIT_PUSH_OPTION_COUNT" >>seen'
    )
    repo.git("config", "push.pushOption", "merge_request.create")
    write(repo, "Sent")
    repo.git("-c", "push.pushOption=ci.skip", "push", "-q", "origin", "main:topic")
    assert world.origin.read("seen") == "refs/agent/journals 0\nrefs/heads/topic 2\n"
    repo.git("config", "push.gpgSign", "true")  # which this host does not know
    repo.git("config", "push.followTags", "true")
    repo.git("tag", "-am", "Private", "v1")
    assert write(repo, "Also sent") == push(repo)
    assert world.origin.git("tag") == ""


def test_a_records_branch_is_never_the_first_branch_on_the_host(world, repo):
    world.origin.git("update-ref", "-d", "refs/heads/main")
    repo.git("config", "agent.branches", "true")
    write(repo, "Waits")
    for expected in (["main"], ["agentgit/journals", "main"]):
        repo.git("push", "-q", "origin", "main")
        assert world.origin.git("branch", "--format=%(refname:short)").split() == expected


def test_with_no_origin_the_push_remote_is_the_obvious_one(world, desk):
    clone = world.at("dev")
    for name in ("one", "two"):
        clone.git("remote", "add", name, world.origin.path)
    assert opened(clone).choose_remote() is None
    clone.git("config", "branch.main.pushRemote", "two")
    assert opened(clone).choose_remote() == "two"
