import os

import pytest
from support import token

from agentgit.authorship.pending_edits import settle_pending_edits
from agentgit.clients.catalog import CLIENTS
from agentgit.index.index import Index
from agentgit.index.queries import Filter, select
from agentgit.service.blame import blame_file
from agentgit.service.caller import Caller
from agentgit.workspace.workspace import Workspace


def line(name):
    return f"{name}_value = compute_the_{name}_value(settings)\n"


def lines(names):
    return "".join(map(line, names.split()))


def authors(clone, path="code.py"):
    """Each session's lines, by their names."""
    found = {}
    for row in blame_file(Caller(str(clone.path)), path).lines:
        if row.session and row.text.strip():
            name = row.text.partition("_value")[0].strip()
            found[row.session] = f"{found.get(row.session, '')} {name}".strip()
    return found


def changes(clone):
    return select(Index(Workspace(str(clone.path))), Filter(kinds=["change"]))


def add_after(writer, name, new):
    assert writer.edit("code.py", line(name), line(name) + lines(new)) is None


@pytest.fixture
def dev(world):
    files = {"code.py": lines("a b c d e f g h i j k l"), ".gitignore": ".env\n"}
    return world.start(files, init=False)


@pytest.mark.parametrize("client", CLIENTS)
def test_lines_stay_the_agents_when_a_person_commits_them(dev, agent, client):
    bot = agent(dev, client)
    if client == "gemini":
        bot.send("model call", llm_request={"model": "model-1", "messages": ["a private prompt"]})
    add_after(bot, "b", "one two")
    bot.shell(f"printf '{line('shell')}' >> code.py")
    bot.stop()
    dev.commit({"code.py": line("mine") + dev.read("code.py")})
    assert authors(dev) == {"one": "one two shell"}
    (change,) = changes(dev)
    assert (change.agent, change.model) == (client, "model-1")
    assert "private" not in str(change.fields)


def test_a_person_edits_among_them_and_commits_some(dev, agent):
    bot = agent(dev)
    add_after(bot, "b", "one two three")
    dev.write("code.py", dev.read("code.py").replace(line("two"), lines("mine yours")))
    add_after(bot, "j", "four five")
    bot.stop()
    whole = dev.read("code.py").replace(line("five"), line("later"))
    dev.commit({"code.py": whole.replace(lines("four later"), "")})
    assert authors(dev) == {"one": "one three"}
    dev.commit({"code.py": whole})
    assert authors(dev) == {"one": "one three four"}


def test_two_agents_in_one_file_are_told_apart_even_on_short_lines(dev, agent):
    first, second = agent(dev), agent(dev, "codex", "two")
    first.edit("code.py", line("b"), line("b") + "x = 1\n")
    second.edit("code.py", "x = 1\n", "x = 1\ny = 2\n")
    first.edit("code.py", line("b"), line("b") + "w = 0\n")
    second.stop()
    dev.commit()
    assert authors(dev) == {"one": "w = 0 x = 1", "two": "y = 2"}


def test_a_later_turn_anchors_earlier_lines_anew(dev, agent):
    bot = agent(dev)
    bot.edit("code.py", line("b"), line("b") + "x = 1\ny = 2\nz = 3\n")
    bot.stop()
    bot.edit("code.py", "y = 2\n", line("one"))
    bot.stop()
    dev.commit()
    assert authors(dev) == {"one": "x = 1 one z = 3"}


def test_a_formatter_takes_no_lines_and_reformatting_earns_none(dev, agent):
    bot = agent(dev)
    add_after(bot, "b", "one")
    dev.write(
        "code.py", dev.read("code.py").replace("one_value(settings)", "one_value(\nsettings)")
    )
    bot.edit("code.py", line("k"), "    " + line("k"))
    bot.stop()
    assert authors(dev) == {"one": "one settings)"}


def test_edits_of_a_session_that_never_stopped_are_settled_later(dev, agent):
    add_after(agent(dev), "b", "one")
    dev.git("stash")
    dev.commit({"other.py": "pass\n"})
    dev.git("stash", "pop")
    dev.commit()
    settle_pending_edits(Workspace("dev"))
    assert authors(dev) == {"one": "one"}


def test_the_clients_word_on_the_original_outranks_an_earlier_copy(dev, agent):
    bot = agent(dev)
    call = bot.call("edit", {"file_path": "code.py"})
    bot.send("before", **call)
    saved_while_asked = dev.read("code.py") + line("mine")
    dev.write("code.py", line("one") + saved_while_asked)
    bot.send("after", **call, tool_response={"originalFile": saved_while_asked})
    bot.edit("code.py", line("c"), line("amended"), tool_response={"userModified": True})
    bot.stop()
    assert authors(dev) == {"one": "one"}


def test_an_original_that_the_client_could_not_decode_is_not_believed(dev, agent):
    mine = line("mine").replace("=", "= 'é' +")
    dev.commit({"code.py": mine.encode("latin-1")})
    bot = agent(dev)
    call = bot.call("edit", {"file_path": "code.py"})
    bot.send("before", **call)
    dev.write("code.py", (mine + line("one")).encode("latin-1"))
    bot.send("after", **call, tool_response={"originalFile": mine.replace("é", "\ufffd")})
    bot.stop()
    assert authors(dev) == {"one": "one"}


def test_secrets_and_other_repositories_are_left_alone(world, dev, agent):
    bot, secret = agent(dev), token()
    dev.git("init", "-q", "nested")
    for name in (".env", "nested/code.py", "../outside.py"):
        bot.edit(name, "", f"KEY_FOR_THE_PAYMENT_SERVICE = {secret}\n")
    bot.shell("cp .env .env.new && mv .env.new .env")
    kept = [file for file in (dev.path / ".git/agentgit").rglob("*") if file.is_file()]
    assert not [file for file in kept if secret.encode() in file.read_bytes()]
    bot.stop()
    assert not changes(dev)


EDIT = f"printf '{line('shell')}' >> code.py"


@pytest.mark.parametrize(
    "command",
    [
        f"{EDIT} && git commit -qam Work",
        f"{EDIT} && git commit -qa --amend -m Work",
        f"{EDIT}; exit 1",
        f"git checkout -qb work && {EDIT} && git commit -qam Work",
        f"{EDIT} && git commit -qam Work && git rebase -q side",
        f"git stash -q && git merge -q side && git stash pop -q && {EDIT}",
    ],
)
def test_a_shell_command_is_credited_with_its_own_lines_only(dev, agent, command):
    dev.git("checkout", "-qb", "side")
    dev.commit({"code.py": line("side") + dev.read("code.py")})
    dev.git("checkout", "-q", "main")
    dev.write("code.py", dev.read("code.py").replace(line("f"), lines("f mine")))
    bot = agent(dev)
    bot.shell(command)
    bot.stop()
    assert authors(dev) == {"one": "shell"}


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -q side",
        "git checkout side -- code.py",
        "git restore --source=side code.py",
        "git show side:code.py > code.py",
        "git pull -q --no-rebase --no-edit . side",
        "git merge --squash side && git commit -qm Squashed",
        "git merge rival",
        "git rebase -q side",
        "git cherry-pick -n side",
        "git revert -n HEAD",
        "git reset -q --hard HEAD^",
        "git stash pop",
        "sh ../pop.sh",
        "git mv code.py moved.py && git commit -qm Moved",
    ],
)
def test_lines_that_git_brings_earn_no_credit(dev, agent, command):
    start = dev.read("code.py")
    for branch, text in (("side", line("side") + start), ("rival", start.replace("g_", "r_"))):
        dev.git("checkout", "-qb", branch, "main")
        dev.commit({"code.py": text})
    dev.git("checkout", "-q", "main")
    dev.commit({"code.py": start.replace(line("g"), line("main"))})
    dev.write("code.py", dev.read("code.py") + line("stashed"))
    dev.write("draft.py", line("untracked"))
    dev.git("stash", "-u")
    dev.write("../pop.sh", "git stash pop")
    before, bot = dev.read("code.py"), agent(dev)
    bot.shell(command)
    assert not os.path.exists("dev/code.py") or dev.read("code.py") != before
    bot.stop()
    assert not changes(dev)


def test_an_agents_own_stash_does_not_cost_it_its_lines(dev, agent):
    bot = agent(dev)
    add_after(bot, "b", "one")
    dev.write("../away.sh", "git stash")
    bot.shell("sh ../away.sh")
    bot.shell("git stash pop")
    bot.stop()
    assert authors(dev) == {"one": "one"}


def test_what_others_write_while_a_command_runs_is_not_its_own(dev, agent):
    slow, quick = agent(dev), agent(dev, "gemini", "two")
    slow.shell("make test", meanwhile=lambda: add_after(quick, "b", "one"))
    slow.shell(
        "sleep 0", meanwhile=lambda: dev.write("code.py", line("mine") + dev.read("code.py"))
    )
    call = quick.call("shell", {"command": EDIT})
    slow.shell("make test", lambda: (quick.send("before", **call), dev.run("sh", "-c", EDIT)))
    quick.send("after", **call)
    slow.stop()
    assert authors(dev) == {"two": "one shell"}


def test_a_shell_edit_before_the_first_commit(world, agent):
    world.at(".").git("init", "-q", "new")
    bot = agent(world.at("new"))
    bot.shell(f"{EDIT} && git add . && git commit -qm First")
    assert authors(world.at("new")) == {"one": "shell"}


def test_an_edit_that_the_first_release_left_in_its_log_is_credited(dev):
    old = dev.read("code.py")
    new = old + line("one")
    dev.write("code.py", new)
    header = (
        f'{{"path": "code.py", "head": "{dev.git("rev-parse", "HEAD")}", "branch": "main", '
        '"writer": {"author": "A <a@example.com>", "agent": "claude", "runtime": "claude-code", '
        f'"session": "old", "model": ""}}, "sizes": [{len(old)}, {len(new)}]}}\n'
    )
    log = ".git/agentgit/edits"
    dev.write(
        f"{log}/01700000000000000000.0123456789abcdef01234567.a1b2c3.waiting", header + old + new
    )
    dev.write(f"{log}/01700000000000000001.0123456789abcdef01234567.a1b2c4.waiting", "damaged")
    settle_pending_edits(Workspace("dev"))
    assert authors(dev) == {"old": "one"}
    assert not list((dev.path / log).glob("*.waiting"))
