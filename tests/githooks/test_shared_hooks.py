"""Other tools add lines to a shim, rename it, overwrite it, or decline to. Both must work."""

import shutil

import pytest
from shim_support import downgrade

from agentgit.doctor.setup_checks import check_hooks
from agentgit.guard.install import hook_states, install_hooks, uninstall_hooks
from agentgit.workspace.workspace import Workspace

NOTE_REFS = 'echo theirs $(cut -d" " -f1) >>../ran\n'
SEEN = "theirs refs/heads/main"


@pytest.fixture
def clone(world):
    return world.start({"a.txt": "one\n"})


def workspace(clone):
    return Workspace(str(clone.path))


def problems(clone):
    return [finding.problem for finding in check_hooks(workspace(clone))]


def ran(clone):
    log = clone.path / "../ran"
    lines = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return lines


def push(clone, check=True):
    """Push one new commit, made without hooks."""
    clone.git("-c", "core.hooksPath=/dev/null", "commit", "-qm", "More", "--allow-empty")
    return clone.run("git", "push", "-q", check=check)


def publishes(clone, world):
    clone.journal("Goes with the push")
    assert push(clone).stderr == b""
    journals = "refs/agent/journals"
    return clone.git("rev-parse", journals) in world.origin.git("for-each-ref", journals)


def add_lines(hook, above="", below=""):
    hook.write_text(hook.read_text().replace("\n", f"\n{above}", 1) + below)


@pytest.mark.parametrize("released", [False, True])
def test_added_lines_run_once_and_outlast_updates_and_the_uninstall(clone, world, released):
    hook = clone.path / ".git/hooks/pre-push"
    clone.script(".git/hooks/pre-push", "echo earlier >>../ran")
    install_hooks(workspace(clone))
    if released:
        downgrade(clone)
    add_lines(hook, "echo above >>../ran\n", NOTE_REFS + "[ ! -e ../refuse ]\n")
    assert bool(problems(clone)) == released
    expected = ["above", "earlier", SEEN]
    assert publishes(clone, world) and ran(clone) == expected
    install_hooks(workspace(clone))
    assert problems(clone) == []
    clone.write("../refuse", "")
    assert push(clone, check=False).returncode and ran(clone) == expected
    uninstall_hooks(workspace(clone))
    assert push(clone, check=False).returncode and ran(clone) == expected
    assert "agentgit" not in hook.read_text()


def test_added_lines_do_not_hide_a_refusal(clone):
    add_lines(clone.path / ".git/hooks/pre-commit", "set -eu\n", "echo theirs >>../ran\n")
    clone.commit({"a.txt": "two\n"})
    assert ran(clone) == ["theirs"]
    clone.write("a.txt", "<" * 7 + " ours\n")
    assert clone.run("git", "commit", "-qam", "Conflict", check=False).returncode


def test_an_install_keeps_an_edit_inside_a_shim_and_mends_one_that_is_cut_short(clone):
    edited, cut = clone.path / ".git/hooks/pre-push", clone.path / ".git/hooks/post-merge"
    edited.write_text(edited.read_text().replace("unset input", "echo in >>../ran\nunset input"))
    cut.write_text(cut.read_text()[:900])
    assert "post-merge has lost the end" in problems(clone)[0]
    install_hooks(workspace(clone))
    push(clone)
    assert ran(clone) == ["in"] and problems(clone) == []


@pytest.mark.parametrize(
    ("moved_to", "call"),
    [
        ("pre-push.before", '"$(dirname "$0")/pre-push.before" "$@"'),
        ("pre-push.old", '"$0.old" "$@"'),
        ("pre-push.d/0", 'for script in "$0".d/*; do "$script" "$@"; done'),
        ("../elsewhere", '.git/elsewhere "$@"'),
        ("pre-push.backup", "# the old one is in pre-push.backup"),
    ],
)
def test_a_shim_that_another_installer_moved(clone, world, moved_to, call):
    hooks = clone.path / ".git/hooks"
    (hooks / moved_to).parent.mkdir(exist_ok=True)
    (hooks / "pre-push").rename(hooks / moved_to)
    clone.script(".git/hooks/pre-push", f"echo theirs >>../ran\n{call}")
    clone.git("read-tree", "HEAD")  # any change of the index
    assert publishes(clone, world) and ran(clone) == ["theirs"]
    install_hooks(workspace(clone))
    assert set(hook_states(workspace(clone)).values()) == {"installed"}
    push(clone)
    assert ran(clone) == ["theirs"]
    uninstall_hooks(workspace(clone))
    push(clone)
    assert ran(clone) == ["theirs"]


def test_a_released_shim_that_was_renamed_works_once_it_is_updated(clone, world):
    downgrade(clone)
    hook = clone.path / ".git/hooks/pre-push"
    hook.rename(hook.with_name("pre-push-orig"))
    clone.script(".git/hooks/pre-push", '"$0-orig" "$@"')
    clone.run("git", "commit", "-qm", "Starts Python", "--allow-empty", env={"AGENTGIT_AGENT": "a"})
    assert publishes(clone, world)


@pytest.mark.parametrize("folder", ["hooks", "agentgit/hooks"])
def test_a_shim_that_is_overwritten_again_and_again(clone, world, folder):
    if folder != "hooks":
        clone.git("config", "core.hooksPath", ".githooks")
        install_hooks(workspace(clone))
    for _ in range(2):
        clone.script(f".git/{folder}/pre-push", NOTE_REFS)
        said = clone.run("git", "read-tree", "HEAD").stderr
        assert b"both run" in said and b"no longer runs" not in said
    assert publishes(clone, world) and ran(clone) == [SEEN]


def test_doctor_and_the_next_push_say_what_cannot_work(clone):
    hooks = clone.path / ".git/hooks"
    add_lines(hooks / "pre-commit", above='exec other-tool "$@"\n')
    (hooks / "commit-msg").chmod(0o644)
    said = push(clone).stderr.decode()
    assert "pre-commit ends it before agentgit runs" in said and "commit-msg hook does not" in said
    assert len(problems(clone)) == 2


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="`make tools` installs git-lfs")
@pytest.mark.parametrize("when", ["before", "after", "by force", "over released shims"])
def test_large_files_and_records_both_go_with_a_push(clone, world, when):
    if when == "before":
        uninstall_hooks(workspace(clone))
    clone.run("git", "lfs", "install", "--local", *["--force"] * (when == "by force"), check=False)
    if when == "before":
        install_hooks(workspace(clone))
    clone.git("lfs", "track", "*.bin")
    clone.commit({"model.bin": "weights\n"})
    if when == "over released shims":
        downgrade(clone)
        assert "keeps git-lfs out" in problems(clone)[0]
    clone.journal("The model is large")
    trace = clone.run("git", "push", "-q", env={"GIT_TRACE": "1"}).stderr
    assert trace.count(b"trace: exec: git-lfs pre-push origin") == 1
    assert any(path.is_file() for path in world.origin.path.glob("lfs/objects/**/*"))
    assert world.origin.git("for-each-ref", "refs/agent/journals") and problems(clone) == []
