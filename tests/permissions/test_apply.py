"""Applying, merging, rolling back and resetting, through the command line."""

import codecs
import json
import random
import shutil
import tomllib

import pytest

from agentgit.cli.main import main
from agentgit.clients import project_files
from agentgit.errors import AgentGitError
from agentgit.permissions import state
from agentgit.permissions.rule_lists import read_list

CLAUDE, STATE = ".claude/settings.json", ".agentgit/permissions.json"
CODEX, GEMINI = ".codex/rules/agentgit.rules", ".gemini/policies/agentgit.toml"
ALL = [f"--client={name}" for name in ("claude", "codex", "gemini", "cursor")]
MINE = """{
\t// Ours, by hand.
\t"permissions": {
\t\t"allow": [
\t\t\t"Bash(ls *)",
\t\t\t"Bash(just *)"
\t\t],
\t\t"deny": []
\t},
\t"model": "big"
}
"""


class Project:
    """A repository, and `git agent permissions` run in this process."""

    def __init__(self, clone, capsys):
        self.clone, self._capsys = clone, capsys
        self.write, self.read = clone.write, clone.read

    def __call__(self, action, *args):
        code = main(["permissions", action, "--json", *args])
        printed = self._capsys.readouterr()
        assert code == 0, printed.err
        self.warnings = printed.err
        return json.loads(printed.out)

    def text(self, *args):
        assert main(["permissions", *args]) == 0
        return self._capsys.readouterr().out

    def refused(self, *args):
        before = self.files()
        assert main(["permissions", *args]) == 1
        assert self.files() == before
        (line,) = self._capsys.readouterr().err.splitlines()
        return line

    def files(self):
        found = (p for p in self.clone.path.rglob("*") if p.is_file() and ".git" not in p.parts)
        return {str(p.relative_to(self.clone.path)): p.read_bytes() for p in found}

    def rules(self, decision):
        return json.loads(self.read(CLAUDE))["permissions"].get(decision, [])

    def edit(self, name, change):
        values = json.loads(self.read(name))
        change(values)
        self.write(name, json.dumps(values, indent=2))


@pytest.fixture
def project(world, capsys, monkeypatch):
    # Which clients are installed on this machine must not matter.
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    clone = world.start({"a.txt": "a\n"}, init=False)
    monkeypatch.chdir(clone.path)
    return Project(clone, capsys)


def test_clients_are_detected_and_a_second_apply_changes_nothing(project):
    assert "--client" in project.refused("apply", "local-changes")
    project.write("GEMINI.md", "Notes\n")
    (client,) = project("apply", "local-changes")["clients"]
    assert client["client"] == "gemini" and "restart" in client["restart"]
    again = project("apply", "local-changes")
    assert again["files"] == [] and again["clients"][0]["restart"] is None
    assert project("status")["backups"] == 1


@pytest.mark.parametrize(
    "saved",
    [MINE.encode(), codecs.BOM_UTF8 + MINE.replace("\n", "\r\n").encode(), MINE.encode("utf-16")],
    ids=["plain", "bom-crlf", "utf-16"],
)
def test_reset_gives_back_the_users_files_byte_for_byte(project, saved):
    project.write(CLAUDE, saved).chmod(0o600)
    project.write(".codex/config.toml", '# Mine\nmodel = "x"\n\n[tui]\nquiet = true\n')
    before = project.files()
    project("apply", "read-only", *ALL)
    assert tomllib.loads(project.read(".codex/config.toml"))["sandbox_mode"] == "read-only"
    project("apply", "full-access")
    assert json.loads(project.read(".cursor/cli.json"))["permissions"]["deny"] == []
    project("reset")
    assert project.files() == before
    assert (project.clone.path / CLAUDE).stat().st_mode & 0o777 == 0o600
    assert project("reset")["files"] == []


def test_additions_and_deletions_outlive_a_change_of_profile(project):
    project("apply", "local-changes", "--client=claude", "--client=codex")
    project.edit(CLAUDE, lambda v: v["permissions"]["allow"].remove("Bash(make *)"))
    project.edit(CLAUDE, lambda v: v["permissions"]["deny"].append("Bash(just *)"))
    first, rest = project.read(CODEX).split("\n", 1)
    project.write(CODEX, f"# Mine\n{rest}")
    deleted = [client["deleted"] for client in project("status")["clients"]]
    assert deleted == [["Bash(make *)"], [first]]
    for profile in ("full-access", "read-only", "external-changes"):
        project("apply", profile)
    assert "Bash(git push *)" in project.rules("allow") and "Bash(git push *)" not in project.rules(
        "deny"
    )
    assert "Bash(make *)" not in project.rules("allow") and "Bash(just *)" in project.rules("deny")
    assert project.read(CODEX).startswith("# Mine\n") and first not in project.read(CODEX)
    project("apply", "--restore")
    assert "Bash(make *)" in project.rules("allow") and first in project.read(CODEX)


def test_a_sandbox_that_the_user_chose_stays_and_is_named(project):
    project.write(".codex/config.toml", 'sandbox_mode = "workspace-write"\n')
    assert "'workspace-write' stays" in project.text("apply", "read-only")
    project("reset")
    assert project.read(".codex/config.toml") == 'sandbox_mode = "workspace-write"\n'


def test_a_teammate_merges_from_the_same_base(project, world, monkeypatch):
    project("apply", "read-only", "--client=claude")
    project.clone.commit()
    project.clone.git("push", "-q")
    mate = world.clone("mate", init=False)
    monkeypatch.chdir(mate.path)
    assert project("status")["outdated"] == []
    project("reset")
    assert sorted(path.name for path in mate.path.iterdir()) == [".git", "a.txt"]


def test_connect_and_permissions_each_remove_only_their_own(project):
    clients = ("claude", "codex", "gemini", "cursor")
    before = project.files()
    project.clone.agent("connect", *clients)
    connected = project.files()
    project("apply", "local-changes")
    project("reset")
    assert project.files() == connected
    project("apply", "local-changes")
    project.clone.agent("disconnect", *clients)
    status = project("status")
    assert status["outdated"] == [] and not any(c["deleted"] for c in status["clients"])
    assert b"client-hook" not in b"".join(project.files().values())
    project("reset")
    assert project.files() == before


def test_ten_changes_can_be_rolled_back(project):
    history = []
    for number in range(12):
        history.append(project.files())
        project("apply", "read-only", "--client=claude", "--deny", f"tool{number}")
    for _ in range(10):
        project("rollback")
        assert project.files() == history.pop()
    assert "no backup" in project.refused("rollback")


def test_rollback_keeps_what_was_edited_since(project):
    project("apply", "read-only", "--client=claude")
    denied = project.rules("deny")
    project("apply", "external-changes")
    project.edit(CLAUDE, lambda values: values.update(model="big"))
    project.edit(CLAUDE, lambda values: values["permissions"]["allow"].append("Bash(just *)"))
    assert project("rollback")["profile"] == "read-only"
    assert sorted(project.rules("deny")) == sorted(denied)
    project("rollback")
    assert json.loads(project.read(CLAUDE)) == {
        "permissions": {"allow": ["Bash(just *)"]},
        "model": "big",
    }


def test_rollback_undoes_a_reset_and_mends_a_damaged_state(project):
    project("apply", "read-only", "--client=claude")
    applied = project.files()
    project("reset")
    project("rollback")
    assert project.files() == applied
    project("apply", "full-access")
    project.write(STATE, "<<<<<<< HEAD\n")
    assert "is damaged" in project.refused("apply", "read-only")
    project("rollback")
    assert project.files() == applied


def test_lists_are_read_at_apply_and_kept_until_removed(project):
    project.write("team/deny.txt", "\ufeff# Ours\r\n\r\n  docker   run  # costly\r\nRead(.env)\r\n")
    project(
        "apply", "local-changes", "--client=claude", "--deny-file", "team/deny.txt", "--ask=make"
    )
    assert "not tracked" in project.warnings
    project.write("team/deny.txt", "docker run\nhelm\n")
    status = project("status")
    assert status["rules"] == {"allow": [], "ask": ["make"], "deny": ["docker run", "Read(.env)"]}
    assert status["outdated"] == ["team/deny.txt", CLAUDE]
    project("apply", "external-changes", "--allow=helm")
    assert "deny wins" in project.warnings
    assert {"Bash(helm *)", "Edit(/team/deny.txt)"} <= set(project.rules("deny"))
    assert project("explain", "--", "helm", "list")["decision"] == "deny"
    (project.clone.path / "team/deny.txt").unlink()
    assert "--remove team/deny.txt" in project("status")["problem"]
    project("apply", "--remove", "team/deny.txt", "--remove", "make")
    assert project("status")["rules"] == {"allow": ["helm"], "ask": [], "deny": []}


def test_dry_run_and_read_only_mode_write_nothing(project, monkeypatch):
    project("apply", "read-only", "--client=claude")
    before = project.files()
    monkeypatch.setenv("AGENTGIT_READ_ONLY", "1")
    assert '-      "NotebookEdit"' in project.text("apply", "local-changes", "--dry-run")
    for action in (["apply", "full-access"], ["reset"], ["rollback"]):
        assert project(*action, "--dry-run")["files"]
        assert "read-only" in project.refused(*action)
    assert project.files() == before and project("status")["backups"] == 1


@pytest.mark.parametrize(
    "words",
    [["git push -f"], ["git", "push", "-f"], ["A=1", "git", "commit", "-m", "a; b", "-n"]],
)
def test_explain_takes_a_command_quoted_or_not(project, words):
    found = json.loads(project.text("explain", *words, "--profile", "external-changes", "--json"))
    assert (found["decision"], len(found["parts"])) == ("deny", 1)
    assert found["reason"].endswith("is denied below full-access")


def test_bad_input_is_named_and_changes_nothing(project):
    assert "name one of" in project.refused("apply")
    assert "--profile" in project.refused("explain", "ls")
    assert project("explain", "--profile=read-only", "rm x")["decision"] == "deny"
    apply = ("apply", "read-only", *ALL)
    project.write("list", "ls\na && b\n")
    assert "list, line 2" in project.refused(*apply, "--ask-file=list")
    assert "outside" in project.refused(*apply, "--ask-file=../list")
    assert "not one of your rules" in project.refused(*apply, "--remove=ls")
    project.write(".cursor/cli.json", '{"permissions": {"allow": "all"}}')
    assert "permissions.allow is not a list" in project.refused(*apply)
    project.write(".cursor/cli.json", "{")
    assert "not valid JSON" in project.refused(*apply)
    (project.clone.path / ".claude").symlink_to(project.clone.path.parent)
    assert "links outside" in project.refused("apply", "read-only", "--client=claude")


def test_a_failed_write_puts_every_file_back(project, monkeypatch):
    project.write(CLAUDE, MINE)
    write = project_files.write_atomically

    def full_disk(path, *args):
        if path.endswith(GEMINI):
            raise OSError(28, "No space left on device")
        write(path, *args)

    monkeypatch.setattr(project_files, "write_atomically", full_disk)
    assert "No space" in project.refused("apply", "local-changes", *ALL)
    assert project("status")["backups"] == 0


def test_mangled_states_and_lists_are_read_or_refused(project):
    project("apply", "full-access", "--client=claude", "--deny=rm")
    sound, rng, outcomes = json.loads(project.read(STATE)), random.Random(1), set()
    odd = [None, 2, "x", [], ["x"], [1], {}, {"deny": 1}, {"deny": ["("]}, {"x": [[]]}]
    for _ in range(60):
        project.write(STATE, json.dumps(sound | {rng.choice(list(sound)): rng.choice(odd)}))
        outcomes.add(main(["permissions", "apply", "--dry-run"]))
    assert outcomes == {0, 1}
    for _ in range(300):
        data = bytes(rng.choices(b'ab #\n\r(){}"\0\xff\xfe', k=rng.randrange(12)))
        project.write("list", data)
        with pytest.raises(AgentGitError):
            state.State(data)
        try:
            assert all(
                rule == rule.strip() != "" for rule in read_list(str(project.clone.path), "list")
            )
        except AgentGitError as error:
            assert str(error).startswith("list")
