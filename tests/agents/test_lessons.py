"""What the clients' hooks tell of dead ends, and what they capture."""

import json

import pytest
from desk_support import CACHE, PAY, Desk, write_journal
from support import LONG

from agentgit.clients.catalog import CLIENTS
from agentgit.clients.connect import connect
from agentgit.lessons.edit_check import repeats_in_edits
from agentgit.lessons.matching import FileVersions
from agentgit.service.caller import Caller
from agentgit.service.confirm_retire import confirm
from agentgit.service.forget import forget
from agentgit.store.publish_plan import held_records
from agentgit.workspace.workspace import Workspace

OTHER = "def fresh(sku, shop):\n    return shop.ask_gateway(sku)\n"
TEST = "! grep -q CACHE shop.py || { echo 'FAILED test_sale_price'; exit 1; }\n"
ERROR = "sqlite3.OperationalError: database table is locked: ledger"
DEAD_END = {"kind": "dead_end", "summary": "Cache catalogue prices", "detail": LONG}
DEAD_END |= {"approach": "keep catalogue prices in a process-wide cache"}


@pytest.fixture
def known(repo):
    """The id of a dead end whose code is gone."""
    repo.write("tried.py", CACHE)
    entry = DEAD_END | {"failure_mode": f"Customers were overcharged. {ERROR}"}
    record = write_journal(Workspace("dev"), entry | {"at": "tried.py:1-6"})
    (repo.path / "tried.py").unlink()
    return record.short_id


@pytest.fixture
def shop(repo):
    repo.commit({"shop.py": "import os\n", "test.sh": TEST})
    return repo


def try_and_fail(bot):
    bot.edit("shop.py", "import os\n", f"import os\n{CACHE}")
    bot.shell("sh test.sh")


def held():
    return [each.id for each in held_records(Workspace("dev")) if each.kind == "dead_end"]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_repeat_is_held_back_once(repo, known, agent, client):
    bot = agent(repo, client)
    copy = CACHE.replace("cached", "hit")
    answer = str(bot.edit("new.py", "", copy))
    assert "deny" in answer and answer.count("overcharged") == 1
    assert not (repo.path / "new.py").exists()
    assert bot.edit("new.py", "", copy) is None


def test_a_prompt_is_told_once_and_the_edit_is_still_held_back(repo, known, agent):
    bot = agent(repo)
    wish = "Keep the catalogue prices in a process-wide cache"
    assert bot.prompt("Add a retry to the card gateway") is None
    assert known in str(bot.prompt(wish))
    assert bot.prompt(wish) is None
    assert "deny" in str(bot.edit("new.py", "", CACHE))


def test_a_command_is_told_what_it_wrote_and_a_patch_is_held_back(world, repo, known, agent):
    world.at(".").write("draft.txt", CACHE)
    assert known in str(agent(repo).shell("cp ../draft.txt new.py"))
    added = "".join(f"+{line}\n" for line in CACHE.splitlines())
    patch = f"apply_patch <<'E'\n*** Begin Patch\n*** Add File: b.py\n{added}*** End Patch\nE"
    assert "deny" in str(agent(repo, "codex", "two").shell(patch))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_known_error_is_told(repo, known, agent, client):
    repo.write("run.sh", f"echo '{ERROR}'; exit 1\n")
    bot = agent(repo, client)
    assert bot.shell("sh -c 'echo KeyError: ledger; false'") is None
    assert known in str(bot.shell("sh run.sh"))


def test_the_switch_silences_all_of_it(repo, known, agent):
    repo.git("config", "agent.repeats", "false")
    bot = agent(repo)
    assert bot.prompt("Keep the catalogue prices in a process-wide cache") is None
    assert bot.edit("new.py", "", CACHE) is None


@pytest.mark.parametrize("client", CLIENTS)
def test_an_abandoned_attempt_is_held_and_asked_about_once(shop, agent, client):
    bot = agent(shop, client)
    try_and_fail(bot)
    bot.edit("shop.py", CACHE, OTHER)
    asked = str(bot.stop())
    (record_id,) = held()
    assert record_id[:10] in asked and "test_sale_price" in asked
    assert bot.stop() is None
    assert "test_sale_price" in str(agent(shop, client, "two").edit("new.py", "", CACHE))


@pytest.mark.parametrize("how", ["confirm", "journal"])
def test_a_reason_lets_it_go_to_the_team(world, shop, agent, how):
    bot = agent(shop)
    try_and_fail(bot)
    bot.shell("git checkout shop.py")
    bot.stop()
    other = world.clone("other")
    assert agent(other, session="early").edit("a.py", "", CACHE) is None
    if how == "confirm":
        confirm(Caller(str(shop.path)), held(), reason="Sales were missed.")
    else:
        entry = DEAD_END | {"failure_mode": "Sales were missed.", "supersedes": held()}
        write_journal(Workspace("dev"), entry)
    shop.agent("push")
    other.agent("fetch")
    told = str(agent(other, session="late").edit("b.py", "", CACHE))
    assert "Sales were missed" in told and "unconfirmed" not in told


@pytest.mark.parametrize("why", ["stashed", "ignored", "switched off"])
def test_nothing_is_captured(shop, agent, why):
    if why == "ignored":
        shop.git("rm", "-q", "--cached", "shop.py")
        shop.commit({".gitignore": "shop.py\n"})
    shop.git("config", "agent.capture", str(why != "switched off"))
    bot = agent(shop)
    try_and_fail(bot)
    if why == "stashed":
        bot.shell("git stash")
    else:
        bot.edit("shop.py", CACHE, OTHER)
    bot.stop()
    assert not held()


def test_no_source_is_kept_and_a_purge_erases_the_rest(shop, agent):
    bot = agent(shop)
    try_and_fail(bot)
    bot.edit("shop.py", CACHE, OTHER)
    bot.stop()

    def files_with(text):
        files = (file for file in (shop.path / ".git/agentgit").rglob("*") if file.is_file())
        return [file for file in files if text in file.read_bytes()]

    assert not files_with(b"PRICE_CACHE")
    assert files_with(b"test_sale_price")
    forget(Caller(str(shop.path)), held(), purge=True)
    assert not files_with(b"test_sale_price")


def test_settings_without_the_prompt_hook_stay_connected(repo):
    connect(Workspace("dev"), ["claude"])
    settings = json.loads(repo.read(".claude/settings.json"))
    del settings["hooks"]["UserPromptSubmit"]
    repo.write(".claude/settings.json", json.dumps(settings))
    status = repo.json("status")
    assert status["clients"]["claude"] == "connected"
    assert "`git agent connect claude` would add" in status["notes"][0]
    assert list(connect(Workspace("dev"), ["claude"])) == [".claude/settings.json"]


def dead_end_at(bot, place):
    """Returns what the writer was told, and the code that is a repeat from then on."""
    desk = Desk(bot.clone)
    desk.note("dead_end", "Cache prices", "--at", place, env=bot.env)
    told = desk.stderr
    copies = {code: [FileVersions("new.py", b"", code.encode())] for code in (CACHE, PAY)}
    return told, [code for code in copies if repeats_in_edits(Workspace("dev"), copies[code])]


@pytest.mark.parametrize("place", ["shop.py:2-9", "shop.py"])
def test_a_dead_end_placed_on_its_mend_remembers_what_was_taken_out(shop, agent, place):
    bot = agent(shop)
    try_and_fail(bot)
    bot.edit("shop.py", CACHE, PAY)
    told, repeats = dead_end_at(bot, place)
    assert "after you took failed code out" in told
    assert repeats == [CACHE]


def test_code_that_was_put_back_is_no_attempt_though_the_tests_still_fail(shop, agent):
    shop.commit({"shop.py": PAY, "test.sh": "echo 'FAILED test_sale_price'; exit 1\n"})
    bot = agent(shop)
    bot.edit("shop.py", PAY, "price = ask_twice(gateway)\n")
    bot.shell("sh test.sh")
    bot.shell("git checkout shop.py")
    bot.shell("sh test.sh")
    assert dead_end_at(bot, "shop.py:1-8")[1] == []


def test_a_second_attempt_that_failed_too_is_no_mend(shop, agent):
    bot = agent(shop)
    try_and_fail(bot)
    bot.edit("shop.py", CACHE, f"{PAY}# CACHE\n")
    bot.shell("sh test.sh")
    told, repeats = dead_end_at(bot, "shop.py:2-9")
    assert "took failed code out" not in told
    assert repeats == [PAY]
