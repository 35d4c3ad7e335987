"""Hooks that the first release installed go on working, and are brought up to date."""

import pytest
from shim_support import downgrade, shims
from support import AGENT

from agentgit.guard import install, shim
from agentgit.service.caller import Caller
from agentgit.service.git_hook_common import HookCall
from agentgit.service.outdated_shim import catch_up
from agentgit.system.locks import Lock


def commit(clone, env=AGENT):
    clone.write("a.txt", clone.read("a.txt") + "one more line of text\n")
    return clone.run("git", "commit", "-qam", "Add a line", env=env).stderr


@pytest.fixture
def clone(world):
    return world.start({"a.txt": "one\n"}, init=False)


@pytest.mark.parametrize("flags", [(), ("--no-guard",)])
@pytest.mark.parametrize("folder", [".git/hooks", ".githooks"])
def test_a_released_shim_updates_all_of_them_and_still_does_its_work(clone, folder, flags):
    if folder != ".git/hooks":
        clone.git("config", "core.hooksPath", folder)
    clone.script(f"{folder}/post-commit", "echo theirs >>../ran")
    clone.agent("hooks", "install", *flags)
    current = downgrade(clone)
    assert commit(clone) == b""
    assert shims(clone) == current
    assert clone.read("../ran") == "theirs\n"
    assert clone.json("blame", "a.txt")["lines"][-1]["session"] == "s1"


def test_a_shim_is_replaced_by_a_rename_and_keeps_its_mode(clone):
    clone.agent("hooks", "install")
    current = downgrade(clone)
    switched_off = clone.path / ".git/hooks/pre-push"
    switched_off.chmod(0o664)
    old_text = switched_off.read_text()
    with switched_off.open() as being_read:
        commit(clone)
        assert being_read.read() == old_text
    assert switched_off.read_text() == current[switched_off]
    assert switched_off.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("place", ["serves=", "status=0\n", "# pre-commit and prek"])
def test_an_edited_shim_is_left_alone(clone, place):
    clone.agent("hooks", "install")
    current = downgrade(clone)
    path = clone.path / ".git/hooks/post-commit"
    edited = path.read_text().replace(place, f"echo added >>../ran\n{place}", 1)
    path.write_text(edited)
    commit(clone)
    assert shims(clone) == current | {path: edited}
    assert clone.read("../ran") == "added\n"


def test_nothing_is_updated_in_read_only_mode_or_during_an_install(clone):
    clone.agent("hooks", "install")
    downgrade(clone)
    released = shims(clone)
    assert commit(clone, AGENT | {"AGENTGIT_READ_ONLY": "1"}) == b""
    with Lock(str(clone.path / ".git/agentgit/install.lock")):
        assert commit(clone) == b""
    assert shims(clone) == released


def test_a_failure_to_update_is_passed_over(clone, monkeypatch):
    def disk_full(*_):
        raise OSError(28, "No space left on device")

    clone.agent("hooks", "install")
    downgrade(clone)
    released = shims(clone)
    monkeypatch.setattr(install, "write_atomically", disk_full)
    catch_up(Caller(str(clone.path)), "pre-commit", HookCall(), None)
    assert shims(clone) == released


def test_a_later_release_updates_these_shims_unless_they_are_edited(clone, monkeypatch):
    clone.agent("hooks", "install")
    edited = clone.path / ".git/hooks/pre-push"
    edited.write_text(edited.read_text().replace("unset input", "# ours\nunset input"))
    checksum = shim.current_checksum()
    later_template = shim._template().replace(b"unset input", b"# later\nunset input")
    monkeypatch.setattr(shim, "_template", lambda: later_template)
    catch_up(Caller(str(clone.path)), "pre-commit", HookCall(), checksum)
    assert [path for path, text in shims(clone).items() if "# later" not in text] == [edited]
