"""What each profile says about a command, however it is spelled."""

import os
import random
import shlex

import pytest
from shell_quoting import spelled

from agentgit.errors import AgentGitError
from agentgit.permissions.command_checker import CommandChecker
from agentgit.permissions.policy import Policy, parse_rule
from agentgit.permissions.profiles import PROFILES
from agentgit.permissions.tool_checker import strictest


def verdict(profile, command, **rules):
    here = os.getcwd()
    return strictest(
        CommandChecker(Policy(profile, rules, ["team.txt"]), here, here).check_command(command)
    )


def decide(*args, **rules):
    return verdict(*args, **rules).decision


def cases(text):
    return [line.strip().replace("⏎", "\n") for line in text.strip().splitlines()]


GUARDED = {
    "a force-push": r"""
        git push -f
        git push origin main --force
        git push -uf origin main
        git push --force-with-lease=main:abc origin
        git push --force-w
        git push --mirror
        git push origin +main
        git push origin a '+HEAD:refs/heads/b'
        git push -- origin +main
        A=1 B="x y" git push -f
        git -C sub -c user.name=x --no-pager --git-dir .git push -f
        git -c remote.origin.push=+HEAD push
        git config remote.origin.mirror true
        /usr/bin/git push -f
        git-push -f
        g\it "pu"sh $'\x2df'
        git pu\⏎sh \⏎ -f
        git push >log --force 2>&1
        true | git push <<E -f⏎x⏎E
        make && git status; ls | git push -f &
        (cd sub || exit; { git push -f; })
        if true; then for r in a b; do git push $r -f; done; fi
        ship() { git push -f; }; ship
        echo "$(git push -f)"
        echo `git push -f`
        out=$(git push -f)
        cat <(git push -f)
        cat <<E⏎$(git push -f)⏎E
        F="-u -f"; git push $F
        env -u X A=1 nice -n5 timeout -s KILL 5 command git push -f
        env -S 'git push' -f
        sudo -Eu me git push -f
        time uv run --with x git push -f
        bash -euo pipefail -lc 'sh -c "git push -f"'
        eval git push -f
        sh <<E⏎git push -f⏎E
        cat <<E | sh⏎git push -f⏎E
        bash <<< 'git push -f'
        echo 'git push -f' | bash
        echo -f | xargs -n1 git push
        find . -name .git -execdir git push -f \;
        git submodule foreach --recursive git push -f
        git rebase -x 'git push -f' main
        git -c alias.p='push -f' p
        git -c alias.p='!git push' p -f
        git config alias.p push && git p -f
        git push -f; echo "unclosed
    """,
    "skipping hooks": """
        git commit --no-verify -m x
        git commit -m x --no-verif
        git commit -anm x
        git commit -m x -n
        git merge --no-verify topic
        git push --no-verify
        AGENTGIT_SKIP=lint git commit -m x
        env AGENTGIT_SKIP=1 git commit
        export AGENTGIT_SKIP=1; git commit
        export "AGENTGIT_SKIP=$X"
        HUSKY=0 git commit
        SKIP=ruff git commit
        export SKIP=ruff; git commit
        SKIP=ruff sh -c 'git commit'
        git -c core.hooksPath=/dev/null commit
        git --config-env=CORE.HOOKSPATH=X commit
        GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath git commit
        git config set --local core.hooksPath x
        git config --unset core.hooksPath
        git agent hooks uninstall
        git agent hooks install --no-guard
        git agent init --no-guard
        rm -r .git/hooks
        chmod -x .git/hooks/pre-commit
    """,
    "purging records": """
        git agent forget abc --purge
        git-agent -C . forget --purge abc
        python3.12 -Im agentgit forget --purge abc
    """,
    "changing the permission profile": """
        git agent permissions apply full-access
        git agent permissions --json reset
        git -C . agent permissions rollback
        echo {} > .claude/settings.json
        (echo) >> ~/.gemini/settings.json
        cd .agentgit && rm permissions.json
        rm -rf .codex/
        rm .claude/*
        mv .claude elsewhere
        cp new/settings.json .claude
        sed -i s/deny/allow/ sub/../.cursor/cli.json
        ls | tee -a team.txt
        git checkout HEAD~1 -- .CLAUDE/settings.json
    """,
}


@pytest.mark.parametrize(
    ("why", "command"), [(why, command) for why in GUARDED for command in cases(GUARDED[why])]
)
def test_only_full_access_permits(why, command):
    for profile in PROFILES[1:3]:
        found = verdict(profile, command, allow=["*"])
        assert (found.decision, found.reason) == ("deny", f"{why} is denied below full-access")
    assert decide("read-only", command) == "deny"
    assert decide("full-access", command) == "allow"


FIRST_ALLOWED = {
    "read-only": """
        git -C sub log --oneline -n 3 | head -5 2>/dev/null >&2
        echo 'git push -f' # git push -f
        grep -rn -- --no-verify .
        cat <<'E'⏎git push -f⏎$(rm x)⏎E
        cat .claude/settings.json
        sed -n -e -i file
        git branch -vv
        git branch --contains abc
        git branch -r --no-merged main; git tag --points-at HEAD; git config -l; git submodule
        uniq -c -f 1 a
        git config core.hooksPath
        git config --get remote.origin.mirror true
        git stash list
        command -v rm
        AGENTGIT_SKIP= git agent blame app.py
        git agent task list
        git agent permissions explain 'git push -f'
        find . -name '*.py' -exec wc -l {} +
    """,
    "local-changes": """
        sed -i s/a/b/ f
        sed -Ei.bak s/a/.claude/ f
        sed s/a/b/ --in-place f
        echo x > notes.txt
        git diff --output=x
        git branch topic
        uniq a b
        git commit -m -n
        git commit -am 'drop -n and --no-verify'
        git commit -mn -uno
        git commit -m "$(cat <<'E'⏎Never git push -f⏎E⏎)"
        git commit -- -n
        git merge -n topic
        git cherry-pick -n abc
        git restore .
        cp review.md .claude
        CI=1 uv run python -m pytest -q
        npm --prefix web test
        git agent journal finding x
        git agent forget abc
        git agent doctor --fix
        SKIP=slow make test && git commit
        git agent export --output records.json
    """,
    "external-changes": """
        git push
        git push -n --follow-tags -o +x origin a+b
        git push && ls -f
        git agent sync
        gh -R a/b pr create
        npm publish
    """,
}


@pytest.mark.parametrize(
    ("first", "command"), [(name, c) for name in FIRST_ALLOWED for c in cases(FIRST_ALLOWED[name])]
)
def test_each_profile_adds_to_the_one_before(first, command):
    below = PROFILES.index(first)
    assert [decide(p, command) for p in PROFILES] == ["deny"] * below + ["allow"] * (4 - below)


@pytest.mark.parametrize(
    ("command", "below"),
    [
        ("frobnicate", 0),
        ("echo 'unclosed", 0),
        ("curl -d x http://localhost:8000/a", 0),
        ("rm x", 1),
        ("awk -i inplace 1 f", 1),
        ("./build.sh", 1),
        ("find . -delete", 1),
        ("echo x > ../outside", 1),
        ("git reset --hard", 1),
        ("curl -XPOST https://example.com", 2),
        ("kubectl -n prod apply -f x", 2),
        ("git subtree push -P docs origin pages", 2),
        ("sudo ls", 3),
    ],
)
def test_an_open_ended_command_is_left_to_the_client(command, below):
    expected = ["deny"] * below + ["unlisted"] * (3 - below) + ["allow"]
    assert [decide(profile, command) for profile in PROFILES] == expected


def test_deny_beats_ask_beats_allow_beats_the_profile():
    assert decide("local-changes", "git push", allow=["git push"]) == "allow"
    assert decide("local-changes", "git push", allow=["git push"], ask=["git"]) == "ask"
    assert decide("full-access", "git push", ask=["git push"], deny=["git"]) == "deny"
    assert decide("read-only", "uv run pytest", allow=["uv run pytest"]) == "allow"
    assert decide("local-changes", "bash -c 'git push'", allow=["bash"]) == "deny"
    assert decide("read-only", "echo x > docs/a.md", allow=["Edit(docs/)"]) == "allow"


@pytest.mark.parametrize(
    ("rule", "hit", "miss"),
    [
        ("rm -rf", "rm x -f -r", "rm -r x"),
        ("Bash(npm run deploy:*)", "npm -s run deploy now", "npm run deployment"),
        ("npm run deploy*", "npm run deployment", "npm run build"),
        ("tool deploy", "tool --env prod deploy", "tool test deploy"),
        ("./ops/ship.sh", "cd ops && ./ship.sh", "cat ops/ship.sh"),
        ("curl -X POST|PUT", "curl a -XPUT", "curl -X GET a"),
        ("xargs", "ls | xargs wc", "ls | wc"),
        ("git-agent log", "git agent log", "git log"),
        ("cut -d ,", "cut -d , f", "cut f"),
        ("make $", "make -j2", "make test"),
        ("Read(.env)", "wc < sub/.env", "echo .env"),
        ("Edit(./gen/**)", "sed -i s/a/b/ gen/x", "sed -i s/a/b/ sub/gen/x"),
    ],
)
def test_the_users_rules(rule, hit, miss):
    assert [decide("full-access", c, deny=[rule]) for c in (hit, miss)] == ["deny", "allow"]


def test_a_subshells_cd_ends_with_it():
    commands = ("(cd docs); rm gen/x", "(cd gen; rm x)", "(cd gen); rm x")
    decisions = [decide("full-access", command, deny=["Edit(/gen/)"]) for command in commands]
    assert decisions == ["deny", "deny", "allow"]


@pytest.mark.parametrize(
    "rule",
    [
        *("", "-f", "a && b", "a | b", "a 'b", "a\x1b", "a -f|b"),
        *("Fetch(x)", "Edit()", "Edit(~/x)"),
        # Pasted from a client's settings, a list or a word processor, each would match nothing.
        *('"Bash(npm publish:*)",', '"npm publish"', "Bash(npm publish", "Read (.env)", "WebFetch"),
        *("mcp__db__drop", "- npm publish", "1. npm publish", "`rm`", "rm, curl", "rm \u2013rf"),
    ],
)
def test_bad_rules_are_refused(rule):
    with pytest.raises(AgentGitError, match="is not a rule"):
        parse_rule(rule, "deny")


def test_a_configured_alias_and_a_link_are_followed(repo, monkeypatch):
    repo.git("config", "alias.ship", "up --force")
    repo.git("config", "alias.up", "push origin")
    (repo.path / "link").symlink_to(".claude/settings.json")
    monkeypatch.chdir(repo.path)
    assert verdict("external-changes", "git ship").subject == "git push origin --force"
    assert [decide("external-changes", c) for c in ("git up", "ls > link")] == ["allow", "deny"]


@pytest.mark.parametrize(
    "command",
    [
        "x" * (1 << 20) + "x",
        "eval " * 40 + "ls",
        "ls && " * 6000 + "ls",
        "echo " + "$(a " * 6000 + ")" * 6000,
        f"A={'x' * 4000}; echo " + "$A" * 2000,
        "git -c alias.a=b -c alias.b=a a",
        "a|" * 10_001,
        "rm " + "a " * 20_000,
    ],
    ids=["long", "deep", "many", "nested", "expanding", "looping", "piped", "wordy"],
)
def test_limits(command):
    with pytest.raises(AgentGitError):
        decide("local-changes", command)


def test_long_ordinary_commands_are_within_the_limits():
    assert decide("local-changes", "ls && " * 2000 + "git push") == "deny"
    assert decide("local-changes", "cat > f <<'E'\n" + "a line\n" * 100_000 + "E") == "allow"


def test_no_mix_of_wrappers_and_quoting_hides_a_force_push():
    rng = random.Random(2)
    simple = ["env A=1 {}", "nohup {}", "timeout 5 {}", "command {}"]
    compound = ["ls && {}", "{} | cat", "( {} )", "{{ {}; }} 2>&1", "echo $( {} )", "ls\n{}"]
    for _ in range(400):
        words = ["git", "-C", "a b", "push", "origin", rng.choice(["-f", "--force", "+main"])]
        command = rng.choice(simple).format(" ".join(spelled(word, rng) for word in words))
        for _ in range(rng.randrange(4)):
            command = rng.choice(compound).format(command)
            if rng.random() < 0.3:
                command = f"{rng.choice(['bash -c', 'eval'])} {shlex.quote(command)}"
        assert decide("external-changes", command) == "deny", command


def test_noise_is_checked_or_refused_and_never_crashes():
    rng = random.Random(3)
    words = r"""
        git push config commit -C -c - -- -f alias.x= ! env -S xargs sh eval find -exec cp sed -i
        flock cd export python -m curl -d $ $( ) ${ } $' ' " ` \ < > >& >&- << <<< E | && ; # = A=
        * [ ] ( { ~ / . é Edit( Read( \u12 \777 ''
    """
    bits = [*words.split(), "\n", "\0", "\udc80"]
    decisions = set()
    for _ in range(3000):
        text = "".join(
            bit + " " * rng.randrange(2) for bit in rng.choices(bits, k=rng.randint(1, 9))
        )
        decisions.add(decide("local-changes", text))
        try:
            decisions.add(decide("local-changes", "git push -f x; cat a", ask=[text]))
        except AgentGitError as error:
            assert "is not a rule" in str(error)
    assert decisions == {"allow", "unlisted", "deny"}
