import sys

import pytest
from support import AGENT

from agentgit.git.invoking_command import is_amending
from agentgit.guard.commit_msg import check_message

LONG = "word " * 16
SCISSORS = " ------------------------ >8 ------------------------"
STRICT = {"subject-length": 30, "blank-line": True, "body-wrap": 40}


def broken_rules(project, message):
    path = project.write(".git/MESSAGE", message)
    return [f"{found.level} {found.name}" for found in check_message(project.workspace, str(path))]


def sessions(project):
    return project.git("log", "-1", "--format=%(trailers:key=Agent-Session,valueonly)").split()


def test_what_the_configured_rules_refuse_and_spare(project):
    project.configure(**{"commit-msg": STRICT})
    for message, expected in {
        "é" * 30: [],
        "\ufeff" + "x" * 30 + "\r\n\r\nBody\r\n": [],
        "x" * 31: ["ERROR subject-length"],
        "Subject\nBody": ["ERROR blank-line"],
        f"\n\nSubject\n# {LONG}\n\nBody": [],
        f"Subject\n\n{LONG}": ["ERROR body-wrap"],
        f"Subject\n\nSee https://example.com/{'a' * 50}\n    {LONG}\n```\n{LONG}\n```": [],
        f"Subject\n\nBody\n\nCo-authored-by: {LONG}": [],
        f"Subject\n#{SCISSORS}\n{LONG}": [],
        f"fixup! {LONG}": [],
        f'Revert "{LONG}"': [],
        f"Merge branch '{LONG}'": [],
        f"Merge {LONG}": ["ERROR subject-length"],
    }.items():
        assert broken_rules(project, message) == expected, message


def test_footers_and_conventional_commits(project):
    project.configure(**{"commit-msg": {"footers": ["Refs"], "conventional": True}})
    for message, expected in {
        "feat(api)!: add\n\nBREAKING CHANGE: all\nrefs: 7": [],
        "fix: mend\n\nRefs #7": [],
        "fix: mend\n\nRefs: 7\n\nMore text": ["ERROR footers"],
        "feature: add\n\nRefs: 7": ["ERROR conventional"],
        f"fix: {LONG}\n\nRefs: 7": ["WARN subject-length"],
    }.items():
        assert broken_rules(project, message) == expected, message


def test_comments_are_those_that_git_will_drop(project, monkeypatch):
    project.git("config", "core.commentChar", ";")
    assert broken_rules(project, f"Subject\n; {LONG}") == []
    assert broken_rules(project, "Subject\n# text") == ["WARN blank-line"]
    monkeypatch.setenv("GIT_EDITOR", ":")  # as under -m, where git drops none
    assert broken_rules(project, "Subject\n; text") == ["WARN blank-line"]


def test_the_defaults_only_warn(project):
    project.install()
    went, said = project.attempt("--allow-empty", message=LONG)
    assert went and said.startswith("[WARN] subject-length: the subject has 79")


@pytest.mark.parametrize(
    ("message", "flags"),
    [("Plain", ()), ("#7 starts as a comment", ()), ("Edited\n\n---\nMore", ("-e", "-v", "-s"))],
)
def test_the_trailer_is_added_once(project, message, flags):
    project.install()
    project.stage("a.txt", "new\n")
    assert project.attempt(*flags, message=message, env=AGENT)[0]
    assert project.git("log", "-1", "--format=%B").startswith(message)
    assert sessions(project) == ["s1"]
    project.git("commit", "-q", "--amend", "--no-edit", env=AGENT)
    assert sessions(project) == ["s1"]


def test_a_session_id_cannot_forge_a_trailer_or_rescue_an_empty_message(project):
    project.install()
    assert not project.attempt("--allow-empty", message="", env=AGENT)[0]
    project.attempt("--allow-empty", env={"AGENTGIT_SESSION": "a\nSigned-off-by: b"})
    assert sessions(project) == ["a-Signed-off-by:-b"]


def test_no_trailer_when_it_is_switched_off(project):
    project.configure(**{"commit-msg": {"trailer": False}})
    project.install()
    assert project.attempt("--allow-empty", env=AGENT)[0] and sessions(project) == []


@pytest.mark.parametrize(
    "story",
    [
        "git merge -q --no-ff --no-edit side",
        "git merge -q --squash side && git commit -qm Squash",
        "git cherry-pick -n side && git commit -qm Pick",
        "git revert -n HEAD && git commit -qm Undo",
        "git -c sequence.editor='sed -i.bak s/^pick/reword/' rebase -qi main side",
        "git reset -q --soft HEAD^ && git commit -qm Again",
        "git commit -q --amend -m Reworded",
    ],
)
def test_borrowed_lines_get_no_trailer(project, story):
    project.git("switch", "-qc", "side")
    project.commit({"a.txt": "a person's\n"})
    project.git("switch", "-q", "main")
    before = project.commit({"b.txt": "a person's too\n"})
    project.install()
    project.run("sh", "-c", story, env=AGENT)
    assert project.git("rev-parse", "HEAD") != before and sessions(project) == []


def test_a_system_with_neither_proc_nor_psutil_does_not_stop_a_commit(monkeypatch):
    monkeypatch.setitem(sys.modules, "psutil", None)
    monkeypatch.setattr("os.getppid", lambda: 2**30)
    assert not is_amending()
