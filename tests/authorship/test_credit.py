"""Credit when sessions work at once, in other checkouts, or bring old lines back."""

import pytest
from support import AGENT

from agentgit.service.blame import blame_file
from agentgit.service.caller import Caller

APP = "def answer():\n    return 1\n"
CODE = "def retry(call, attempts=5):\n    return next(call() for _ in range(attempts))\n"
BLOCK = "".join(f"{name}_value = compute_the_{name}_value(settings)\n" for name in "abc")


def credited(clone, path="app.py"):
    return [row.session or None for row in blame_file(Caller(str(clone.path)), path).lines]


@pytest.fixture
def dev(world):
    world.at(".").git("init", "-q", "-b", "main", "dev")
    clone = world.at("dev")
    clone.commit({"app.py": APP, ".gitignore": "trees/\n"})
    return clone


def in_lock_step(calls, act):
    for bot, call in calls.items():
        bot.send("before", **call)
    act()
    for bot, call in calls.items():
        bot.send("after", **call)


def replacing(bot, old, new):
    file = str(bot.clone.path / "app.py")
    return bot.call("edit", {"file_path": file, "old_string": old, "new_string": new})


def test_sessions_that_edit_at_once_keep_their_own_lines(dev, agent):
    edits = {
        agent(dev, session="one"): ("def answer", "import first_module\ndef answer"),
        agent(dev, session="two"): ("return 1", "return second(1)"),
        # Its text is not in the file yet when its first hook runs.
        agent(dev, session="three"): ("first_module\n", "first_module\nimport third_module\n"),
    }

    def edit():
        for old, new in edits.values():
            dev.write("app.py", dev.read("app.py").replace(old, new))
        dev.write("app.py", dev.read("app.py") + "print(answer())\n")

    in_lock_step({bot: replacing(bot, *change) for bot, change in edits.items()}, edit)
    dev.commit()
    assert credited(dev) == ["one", "three", None, "two", None]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("./first.sh", "./second.sh", [None, None]),
        ("./first.sh app.py", "./second.sh app.py", [None, None]),
        ("echo 'print(first_line)' >> app.py", "./second.sh", ["one", None]),
        ("echo 'print(first_line)' >>app.py", "echo 'print(last_line)' >>app.py", ["one", "two"]),
    ],
)
def test_commands_at_once_get_only_what_tells_them_apart(dev, agent, first, second, expected):
    commands = {agent(dev, session="one"): first, agent(dev, session="two"): second}
    calls = {bot: bot.call("shell", {"command": text}) for bot, text in commands.items()}
    in_lock_step(calls, lambda: dev.write("app.py", APP + "print(first_line)\nprint(last_line)\n"))
    assert credited(dev) == [None, None, *expected]


def test_a_command_takes_nothing_from_an_edit_whose_hook_has_yet_to_run(dev, agent):
    slow, quick = agent(dev), agent(dev, session="two")
    calls = {
        slow: slow.call("shell", {"command": "make test"}),
        quick: replacing(quick, "return 1", "return second(1)"),
    }
    in_lock_step(calls, lambda: dev.write("app.py", APP.replace("1", "second(1)")))
    assert credited(dev) == [None, "two"]


@pytest.mark.parametrize(
    ("above", "expected"), [("", [None, "one", None]), ("    log()\n", [None, None, "one", None])]
)
def test_a_short_line_beside_a_persons_later_lines(dev, agent, above, expected):
    bot = agent(dev)
    bot.edit("app.py", "return 1", "return 2")
    bot.stop()
    dev.commit({"app.py": f"def answer():\n{above}    return 2\nprint(answer())\n"})
    assert credited(dev) == expected


def test_a_short_line_that_a_person_wrote_elsewhere_is_theirs(dev, agent):
    dev.commit({"app.py": APP + BLOCK})
    bot = agent(dev)
    bot.edit("app.py", "return 1", "return 2")
    bot.stop()
    dev.commit({"app.py": APP + BLOCK + "def other():\n    return 2\n"})
    assert not any(credited(dev))


def test_a_file_renamed_before_its_first_commit(dev, agent):
    bot = agent(dev)
    bot.edit("draft.py", "", CODE)
    bot.stop()
    (dev.path / "draft.py").rename(dev.path / "retry.py")
    dev.commit()
    assert credited(dev, "retry.py") == ["one", "one"]


def test_work_in_a_linked_worktree_outlives_the_worktree(world, dev, agent):
    dev.git("worktree", "add", "-q", "trees/side")
    bot = agent(dev)
    bot.edit("trees/side/retry.py", "", CODE)
    bot.shell("cd trees/side && echo 'print(answer() + 1)' >> app.py")
    world.at("dev/trees/side").commit()
    bot.shell("git worktree remove trees/side && git merge -q side")
    assert credited(dev, "retry.py") == ["one", "one"]
    assert credited(dev) == [None, None, "one"]


def test_nested_repositories_are_credited_each_in_its_own_store(world, dev, agent):
    for name in ("inner", "not-set-up"):
        dev.git("init", "-q", f"trees/{name}")
    inner = world.at("dev/trees/inner")
    inner.agent("init", "--no-guard")
    bot = agent(dev)
    for name in ("inner", "not-set-up"):
        bot.edit(f"trees/{name}/retry.py", "", CODE)
    bot.stop()
    assert inner.git("for-each-ref", "refs/agent")
    assert credited(inner, "retry.py") == ["one", "one"]
    assert not (dev.path / "trees/not-set-up/.git/agentgit").exists()

    world.at(".").script("generate.sh", "echo 'print(answer() + 1)' >> ../../app.py")
    agent(inner, session="two").shell("../../../generate.sh")
    assert credited(dev) == [None, None, "two"]


@pytest.mark.parametrize("how", ["edit", "patch", "commit"])
def test_lines_that_come_back_from_history_earn_nothing(dev, agent, how):
    dev.commit({"app.py": APP + BLOCK})
    dev.commit({"app.py": APP.replace("1", "2")})
    dev.commit({"other.py": "pass\n"})
    new = "print(something_new_entirely)\n"
    bot = agent(dev)
    if how == "edit":
        bot.edit("app.py", "    return 2\n", f"    return 1\n{BLOCK}{new}")
    elif how == "patch":
        dev.write("../undo.patch", dev.git("diff", "HEAD^", "HEAD^^") + "\n")
        bot.shell(f"git apply ../undo.patch && printf '{new}' >> app.py")
    else:
        dev.agent("init")
        dev.commit({"app.py": APP + BLOCK + new}, env=AGENT)
    *returned, last = credited(dev)
    assert last and not any(returned)
