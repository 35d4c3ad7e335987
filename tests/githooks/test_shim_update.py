"""Hooks that the first release installed go on working, and are brought up to date."""

from pathlib import Path

import pytest
from support import AGENT

from agentgit.guard import install, shim
from agentgit.service.caller import Caller
from agentgit.service.hook_installation import update_outdated_shims
from agentgit.system.locks import Lock

# The first release's shim, with all but the settings of one clone filled in.
RELEASED = Path(__file__).with_name("released_shim.sh").read_text()


def shims(clone):
    paths = [*clone.path.glob(".git/hooks/*"), *clone.path.glob(".git/agentgit/hooks/*")]
    return {path: path.read_text() for path in paths if shim.is_shim(str(path))}


def downgrade(clone):
    """Replace each shim with the released one. Return the shims as they were."""
    current = shims(clone)
    for path in current:
        text = RELEASED
        for name, value in shim.read_shim(str(path)).settings.items():
            text = text.replace(f"@{name.upper()}@", value)
        path.write_text(text)
    return current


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
    update_outdated_shims(Caller(str(clone.path)), None)
    assert shims(clone) == released


def test_a_later_release_updates_these_shims_unless_they_are_edited(clone, monkeypatch):
    clone.agent("hooks", "install")
    edited = clone.path / ".git/hooks/pre-push"
    edited.write_text(edited.read_text() + "# ours\n")
    checksum = shim.current_checksum()
    later_template = shim._template() + b"# later\n"
    monkeypatch.setattr(shim, "_template", lambda: later_template)
    update_outdated_shims(Caller(str(clone.path)), checksum)
    endings = {path.name: text.splitlines()[-1] for path, text in shims(clone).items()}
    assert endings.pop("pre-push") == "# ours"
    assert set(endings.values()) == {"# later"}
