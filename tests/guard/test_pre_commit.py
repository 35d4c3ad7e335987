import fcntl
import json
import os
import re
import select
from pathlib import Path

import pytest
from support import AGENT, token

from agentgit.guard.detect_formatters import detect_checks
from agentgit.guard.settings import Settings
from agentgit.index import building
from agentgit.model.secret_patterns import PREFIXED

MARKER = "<" * 7 + " ours\n"


@pytest.mark.parametrize(
    ("files", "exclude", "expected"),
    [
        (["*.py"], [], "a.py src/b.py src/gen/c.py"),
        (["/*.py", "docs/"], [], "a.py docs/d.md"),
        (["src/**/*.py", "!b.py"], [], "src/gen/c.py"),
        ([], ["gen/", "*.md"], "a.py src/b.py"),
    ],
)
def test_globs_follow_gitignore(project, files, exclude, expected):
    for name in ("a.py", "src/b.py", "src/gen/c.py", "docs/d.md"):
        project.write(name, name + " ")
    project.git("add", "-A")
    project.configure({"files": files, "exclude": exclude, "check": project.probe("check")})
    assert project.judge() == project.judge() == []  # the second reads the cache
    assert project.read("../seen") == f"{expected} " * 2


def test_a_partly_staged_file_is_only_checked_and_the_advice_works(project):
    project.stage("a.txt", "ugly\n", "ugly\ndraft\n")
    for modes in (("fix", "check"), ("fix",)):
        project.use_probe(*modes)
        (failure,) = project.judge()
        assert (project.git("show", ":a.txt"), project.read("a.txt")) == ("ugly", "ugly\ndraft\n")
        assert failure.level == "ERROR" and failure.commands[1] == "git add -p -- a.txt"
    project.run("sh", "-c", failure.commands[0])
    assert project.read("a.txt") == "neat\ndraft\n"


def test_a_hanging_check_is_stopped_with_its_children(project):
    os.mkfifo(lifeline := project.home / "lifeline")
    listener = os.open(lifeline, os.O_RDONLY | os.O_NONBLOCK)
    hanging = "sh -c 'exec >../lifeline; sleep 999 & sleep 999'"
    project.configure({"check": hanging, "timeout": 0.2})
    project.stage("a.txt", "staged\n", "draft\n")
    (failure,) = project.judge()
    assert "`timeout` of 0.2 s" in failure.message and project.read("a.txt") == "draft\n"
    os.close(os.open(lifeline, os.O_WRONLY))
    assert select.select([listener], [], [], 60)[0]  # at its end: no writer is left alive
    os.close(listener)


def test_checks_run_side_by_side(project):
    meet = "sh -c 'touch ../{}; until [ -e ../{} ]; do sleep 0.01; done'"
    project.configure({"check": meet.format(1, 2)}, {"check": meet.format(2, 1)}, timeout=30)
    project.stage("a.txt", "staged\n")
    assert project.judge() == []


def test_a_long_list_of_files_goes_in_batches(project):
    names = [f"{'d' * 200}/{'e' * 200}/{n:0200}" for n in range(450)]
    for name in names:
        project.write(name, "")
    project.git("add", "-A")
    project.configure({"check": "sh -c 'echo $# >>../counts' sh {files}"})
    assert project.judge() == []
    counts = list(map(int, project.read("../counts").split()))
    assert len(counts) > 1 and sum(counts) == len(names)


def test_a_missing_program_fails_and_a_warning_check_does_not(project):
    project.configure({"check": "no-such-linter {files}"}, {"check": "false", "warn": True})
    project.stage("a.txt", "staged\n")
    missing, warned = project.judge()
    assert (missing.level, warned.level) == ("ERROR", "WARN") and "PATH" in missing.message


def test_gits_variables_reach_only_a_check_that_reads_the_index(project):
    project.configure(
        {"check": "sh -c 'test -z \"$GIT_INDEX_FILE$GIT_DIR\"'"},
        {"check": "sh -c '! git diff --cached --quiet'"},
    )
    project.install()
    project.write("a.txt", "changed\n")
    assert project.attempt("-a") == (True, "")


def test_reports_are_plain_ascii_and_a_skip_is_said(project):
    project.configure({"name": "lint", "check": "sh -c 'printf \"\\033[31mé\"; false' sh {files}"})
    project.install()
    project.stage("é.txt", "staged\n")
    went, said = project.attempt(env=AGENT)
    assert not went and said.isascii() and "\x1b" not in said
    assert said.startswith("[ERROR] lint: failed (exit 1)")
    assert "$ git add -- $'\\303\\251.txt'" in said
    skipped = project.attempt(env={"AGENTGIT_SKIP": "other, Lint"})
    assert skipped == (True, "[WARN] lint: skipped, as AGENTGIT_SKIP asks\n")


def test_run_on_all_files_fails_for_a_fix_and_stages_nothing(project):
    project.commit({"b.txt": "ugly\n"})
    project.use_probe("fix", "check")
    assert project.json("hooks", "run", "--all-files", "--dry-run")["files"] == ["a.txt", "b.txt"]
    command = ("git", "agent", "hooks", "run", "--all-files", "--json")
    assert project.run(*command, env={"AGENTGIT_READ_ONLY": "1"}, check=False).returncode == 1
    assert project.read("b.txt") == "ugly\n"
    done = project.run(*command, check=False)
    assert done.returncode == 1 and json.loads(done.stdout)["mend"] == ["git add -- b.txt"]
    assert (project.read("b.txt"), project.git("show", ":b.txt")) == ("neat\n", "ugly")
    assert project.judge(all_files=True) == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (f"one\n{MARKER}", "conflict-markers: c:2 is"),
        (f"one\r\nkey = {token()}\r\n", "secrets: c:2 looks like a secret (github-token)"),
        (f"url = https://bot:{token('', 9)}@example.com/\n", "secrets: c:1"),
        (f"key = {token()}\n".encode("utf-16"), "secrets: c:1"),
        ("line\n" * 1_100_000, "large-files: c is 5,371 KB"),
    ],
    ids=["marker", "token", "url", "utf-16", "large"],
)
def test_builtin_checks_need_no_config(project, content, said):
    project.install()
    project.stage("c", content, "mended, but not staged\n")
    went, printed = project.attempt()
    assert not went and f"[ERROR] {said}" in printed and token() not in printed


def test_every_known_shape_of_secret_is_reported_with_no_config(project):
    project.install()
    shortest = sorted(PREFIXED, key=lambda shape: shape[1])[:6]
    for line in (
        *(token(prefixes.split()[0], least) for _, least, prefixes in shortest),
        token("sk_live_", 10),
        token("xoxb-1", 11),
        token("Authorization: Basic ", 8),
        token("curl -u bot:", 6),
        token("password = a1", 4),
        token("api_key: ", 12),
    ):
        assert project.workspace.redactor.find(line), line
        project.stage("c", f"{line}\n")
        said = project.run(".git/hooks/pre-commit", check=False).stderr
        assert b"looks like a secret" in said, line


def test_a_secret_guessed_from_its_name_only_warns(project):
    project.stage("c", token("password = a1", 4))
    assert project.verdicts() == [("WARN", "secrets")]


def test_builtin_checks_judge_only_what_is_added_and_can_be_tuned(project):
    project.commit({"old": f"{token()}\n{MARKER}", "big": os.urandom(3000)})
    project.configure(builtin={"max-file-kb": 2, "conflict-markers": "warn", "exclude": "docs/"})
    project.git("mv", "old", "moved")
    project.stage("moved", f"{token()}\n{MARKER}more\n")
    project.stage("big", os.urandom(3001))
    project.stage("allowed", f"{token()}  # agentgit: allow\nTitle\n=======\n")
    project.stage("docs/example", f"{MARKER}shown\n")
    assert project.judge() == []
    project.stage("new", MARKER)
    project.stage("bigger", os.urandom(3000))
    assert project.verdicts() == [("WARN", "conflict-markers"), ("ERROR", "large-files")]


def test_a_change_to_a_decisions_code_warns_and_goes_through(project):
    project.commit({"pay.py": "def charge(order):\n    return gateway.charge(order, retries=5)\n"})
    project.install()
    project.journal("No reason yet")
    project.stage("a.txt", "changed\n")
    assert project.attempt() == (True, "")
    decision = project.journal("Retry five times", "--at", "pay.py:1-2", kind="decision")
    project.stage("pay.py", "def charge(order):\n    return gateway.charge(order, retries=1)\n")
    went, said = project.attempt()
    assert went and said.startswith("[WARN] reasons: pay.py") and "Retry five times" in said
    assert f"git agent confirm {decision[:6]}" in said and "git agent retire" in said


@pytest.mark.parametrize("renamed_before", [True, False])
def test_a_decision_is_found_under_the_files_old_name(project, renamed_before):
    code = project.text("total = gateway.charge(order, retries=5)")
    project.commit({"pay.py": code})
    project.journal("Retry five times", "--at", "pay.py:1", kind="decision")
    project.git("mv", "pay.py", "bill.py")
    if renamed_before:
        project.commit()
    project.stage("a.txt", "nothing is about this\n")
    assert project.judge() == []
    project.stage("bill.py", code.replace("retries=5", "retries=1"))
    assert project.verdicts() == [("WARN", "reasons")]


def test_a_commit_does_not_wait_for_a_long_build_of_the_index(project, monkeypatch):
    monkeypatch.setattr(building, "_HOOK_PATIENCE_S", 0)
    project.commit({"pay.py": "RETRIES = choose_retries(5)\n"})
    project.journal("Retry five times", "--at", "pay.py:1", kind="decision")
    project.stage("pay.py", "RETRIES = choose_retries(6)\n")
    with open(project.write(".git/agentgit/jobs/index", ""), "wb") as running_job:
        fcntl.flock(running_job, fcntl.LOCK_EX)
        assert "still being indexed" in project.judge()[0].message
    assert "Retry five times" in project.judge()[0].message


def test_a_clone_without_records_is_not_indexed_for_a_commit(project):
    project.configure()
    project.install()
    for text in ("one\n", "two\n"):
        project.stage("a.txt", text)
        assert project.attempt() == (True, "")
    assert not (project.path / ".git/agentgit/index.sqlite").exists()


def test_a_fetched_decision_warns_though_the_store_held_none_before(repo, world):
    other = world.clone("other")
    repo.agent("hooks", "install")
    repo.journal("No reason yet")
    other.journal("Greet by name", "--at", "app.py:1-2", kind="decision")
    other.agent("push")
    repo.git("fetch", "-q")
    repo.journal("Nor is this one")
    repo.write("app.py", repo.read("app.py").replace("Hello", "Goodbye"))
    assert b"Greet by name" in repo.run("git", "commit", "-qam", "Part").stderr


def test_a_damaged_cache_is_worked_out_again(project):
    project.use_probe("check")
    project.stage("a.txt", "BAD\n")
    assert project.verdicts() == [("ERROR", "probe")]
    config, globs = sorted((project.path / ".git/agentgit/cache").iterdir())
    config.write_bytes(config.read_bytes()[:-9])
    globs.write_bytes(b"")
    assert project.verdicts() == [("ERROR", "probe")]


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("hoks: {}", ":1: hoks: unknown key; did you mean 'hooks'?"),
        ("hooks:\n  precommit: []", ":2: hooks.precommit: unknown key; did you mean 'pre-commit'?"),
        ("hooks:\n pre-commit:\n - name: a\n   chek: b", ":4: hooks.pre-commit.0.chek: unknown"),
        ("hooks:\n pre-commit:\n - name: a", ":3: hooks.pre-commit.0: it runs nothing"),
        ("hooks:\n pre-commit:\n - check: a && b", "&& needs a shell"),
        ("hooks:\n pre-commit:\n - check: a 'b", "no closing quotation"),
        ("hooks:\n pre-commit:\n - check: a --in={files}", "a word of its own"),
        (
            "hooks:\n pre-commit:\n - check: a\n   files: '*.{js,ts}'",
            ":4: hooks.pre-commit.0.files",
        ),
        ("hooks:\n isolate: al", "did you mean 'all'?"),
        ("hooks:\n commit-msg:\n  subject-length: long", ":3: hooks.commit-msg.subject-length"),
    ],
)
def test_a_bad_config_is_named_by_line_and_key(project, config, said):
    project.write(".agentgit.yaml", config)
    (failure,) = project.judge()
    assert failure.level == "ERROR" and failure.message.startswith(".agentgit.yaml:")
    assert said in failure.message


def test_the_configs_that_the_manual_and_this_project_use_are_valid(project):
    root = Path(__file__).parents[2]
    shown = re.findall(r"(?ms)^```yaml\n(.*?)^```$", (root / "docs/hooks.md").read_text())
    for config in (*shown, (root / ".agentgit.yaml").read_text()):
        project.write(".agentgit.yaml", config)
        settings = Settings(project.workspace.config)
        assert settings.checks or settings.message.configured or settings.builtin_exclude


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_as_windows_saves_it(project, encoding):
    config = "Hooks:\r\n  commit-msg:\r\n    Subject-Length: 5\r\n"
    project.write(".agentgit.yaml", config.encode(encoding))
    project.install()
    went, said = project.attempt("--allow-empty", message="Too long")
    assert not went and "keep it to 5" in said


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"pyproject.toml": "[tool.ruff.lint]\n"}, ["ruff", "ruff-format"]),
        ({"ruff.toml": "", "requirements-dev.txt": "black==24.1\n"}, ["ruff", "black"]),
        ({"web/package.json": '{"devDependencies": {"prettier": "3"}}'}, ["prettier"]),
        (
            {"go.mod": "", "Cargo.toml": "", ".clang-format": ""},
            ["gofmt", "rustfmt", "clang-format"],
        ),
        ({"pyproject.toml": 'name = "blackjack"\n'}, []),
    ],
)
def test_detection(project, files, names):
    project.commit(files)
    assert [check.name for check in detect_checks(project.workspace.repo)] == names


def test_init_proposes_a_config_that_works_and_shows_its_commands(project):
    project.commit({"ruff.toml": ""})
    assert "fix: ruff format" in project.agent("init", "--detect", "--dry-run")
    assert not (project.path / ".agentgit.yaml").exists()
    shown = project.agent("init", "--detect")
    assert all(command in shown for command in Settings(project.workspace.config).commands())
    project.stage("new.py", "x=1\n")
    assert project.attempt()[0] and project.git("show", "HEAD:new.py") == "x = 1"
    project.write(".agentgit.yaml", "# ours\n")
    assert not project.json("init", "--detect")["config_written"]
    assert project.read(".agentgit.yaml") == "# ours\n"
