"""What a reader comes to the report for, in a repository with folders, merges and renames."""

# ruff: noqa: RUF001 - curly quotes are among the things that are searched for

import re

import pytest
from formats import foreign
from playwright.sync_api import expect
from support import AGENT, World, token

LONG_FILE = "shop/pay/charge.py"
FORMER_NAMES = ("billing.py", "shop/pay/cards.py")
LINES_ONLY = "2026-01-17-5f0c8d1e-77aa-4b0e-9c55-0d2f6e1a9b34"
SECRET = token()
PHONE = {"width": 380, "height": 700}
MARKUP = "<img src=x onerror=alert(1)>"
RIGHT_EDGE = """() => Math.max(
  document.documentElement.scrollWidth,
  ...[...document.querySelectorAll("td")].map((cell) => cell.getBoundingClientRect().right),
)"""


def steps(count, name="step"):
    return "".join(f"{name}_{n} = run_the_{name}({n}, retries=1)\n" for n in range(1, count + 1))


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("shop"))
    by_a_person = {"shop/ui/page.py": steps(400, "draw"), "docs/guide.txt": "Read me first\n"}
    by_a_person["keys.py"] = f"import gateway_client\ngateway_token = '{SECRET}'\n"
    repo = world.start(by_a_person, "--no-guard")
    repo.commit({FORMER_NAMES[0]: steps(200)}, env=AGENT)
    repo.journal("Don’t say “declined” to the café", "--at", "billing.py:20-22")
    repo.journal("One try is enough", "--at", "billing.py:150-152", kind="decision")
    repo.journal("The token is fixed", "--at", "keys.py:1")
    repo.write("shop/pay/__init__.py", steps(50, "export"))
    for old, new in zip(FORMER_NAMES, (FORMER_NAMES[1], LONG_FILE), strict=True):
        repo.git("mv", old, new)
        repo.commit()
    other = {"AGENTGIT_AGENT": "aide", "AGENTGIT_SESSION": LINES_ONLY}
    widget = {"shop/ui/widget.py": steps(1, "widget"), "tools/lint.py": steps(9, "lint")}
    repo.commit(widget, "--date=2026-01-17T10:00:00Z", message="Add a linter", env=other)

    repo.git("switch", "-qc", "retries")
    code = steps(200).replace("(100, retries=1)", "(100, retries=2)")
    repo.commit({LONG_FILE: code}, message="Tune another step")
    code = "".join(line for line in code.splitlines(True) if not re.match(r"step_15[012] ", line))
    repo.commit({LONG_FILE: code}, "--date=2026-02-03T10:00:00Z", message=f"Drop them {MARKUP}")
    repo.commit({LONG_FILE: code + "finish_the_charge()\n"}, message="Finish")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge the retries", "retries")
    keys = f"import gateway_client, vault\ngateway_token = read('{MARKUP}')\n"
    repo.commit({"keys.py": keys}, message="Take the token out")
    notes = ({"summary": f"Note number {n}"} for n in range(120))
    foreign.put_records(repo, *notes, session="notes", run="notes")
    repo.agent("report", "-o", "../site")
    return repo


@pytest.fixture(scope="module")
def site(shop):
    return shop.path.parent / "site"


def search(page, site, words):
    if "search.html" not in page.url:
        page.goto((site / "search.html").as_uri())
    page.fill("#filters input", words)
    return page.locator("#results a").all_inner_texts()


def open_result(page, site, words):
    search(page, site, words)
    page.locator("#results a").first.click()


def test_the_folders_that_agents_wrote_most_of_lead_to_their_files(page, shop):
    rows = page.locator(".authorship tr")
    expect(rows.locator("a")).to_have_text(["tools/", "shop/pay/", "shop/"])
    for number, folder in enumerate(("tools", "shop/pay", "shop")):
        counted = shop.json("blame", "--stat", folder)
        share = sum(agent["share"] for agent in counted["agents"])
        expect(rows.nth(number)).to_contain_text(f"{share:.0%} of {counted['lines']} lines")
    page.get_by_role("link", name="shop/", exact=True).click()
    expect(page.locator("tr", has_text="ui/")).to_contain_text("<1%")
    page.get_by_role("link", name="pay/").click()
    page.get_by_role("link", name="charge.py").click()
    expect(page.locator("h1")).to_have_text(LONG_FILE)
    page.click("h1 >> text=shop")
    expect(page.locator("h1")).to_have_text("shop/")


def test_a_report_of_one_path_has_no_share_or_diff_from_outside_it(shop, tmp_path):
    shop.agent("report", "-o", tmp_path / "part", "shop/pay")
    overview = (tmp_path / "part/index.html").read_text()
    assert overview.count('href="folder-') == 1
    pages = "".join(file.read_text() for file in (tmp_path / "part").glob("*.html"))
    assert "Drop them" in pages
    assert "gateway_client" not in pages


def test_back_returns_to_the_same_results_and_place(page, site):
    search(page, site, "number")
    page.select_option("[name=kind]", "finding")
    page.click("text=Show more")
    link = page.locator("#results a").nth(110)
    link.scroll_into_view_if_needed()
    results, place = page.locator("#results a").all_inner_texts(), link.bounding_box()
    link.click()
    page.wait_for_url("**/session-*")
    page.go_back()
    expect(link).to_be_focused()
    assert page.locator("#results a").all_inner_texts() == results
    assert link.bounding_box() == place
    expect(page.locator("[name=kind]")).to_have_value("finding")
    expect(page.locator("#filters input")).to_have_value("number")


def test_a_stale_reason_shows_the_commit_behind_a_merge_with_its_diff(page, shop):
    listed = page.locator("li", has_text="One try is enough").first
    expect(listed.locator(".caution")).to_contain_text(f"Drop them {MARKUP} · 2026-02-03")
    listed.locator(".caution a").click()
    cause = page.locator(".card:target .cause")
    expect(cause.locator(".summary")).to_have_text(f"Drop them {MARKUP}")
    commit, merge = shop.git("rev-parse", "retries~", "main~").split()
    expect(cause.locator("code")).to_have_text([commit[:8], merge[:8]])
    expect(cause.locator("time").first).to_have_text("2026-02-03")
    expect(cause.locator("del")).to_have_text(steps(152).splitlines()[-3:])
    expect(cause.locator("ins")).to_have_count(0)


def test_a_diff_does_not_bring_back_a_secret(page, site):
    open_result(page, site, "token is fixed")
    expect(page.locator(".card:target del").last).to_have_text("[a line with a secret]")
    expect(page.locator(".card:target ins").last).to_contain_text(MARKUP)
    assert not any(SECRET in file.read_text() for file in site.iterdir())


def test_search_finds_renamed_files_lines_and_curly_quotes(page, site):
    declined = "Don’t say “declined” to the café"
    for words, found in {
        "billing.py": {LONG_FILE, declined, "One try is enough"},
        "cards.py declined": {declined},
        "charge.py declined": {declined},
        f"{LONG_FILE}:21": {LONG_FILE, declined},
        "./billing.py:10-20": {LONG_FILE, declined},
        f"/home/me/{LONG_FILE}:22:5:": {LONG_FILE, declined},
        "charge.py#L23": {LONG_FILE},
        "charge.py:999": set(),
        "harge.py:21": set(),
        declined: {declined},
        "“don't say” cafe": {declined},
        "“say don’t”": set(),
    }.items():
        assert set(search(page, site, words)) == found, words
    search(page, site, "don't cafe")
    expect(page.locator("#results a mark")).to_have_text(["Don’t", "café"])
    open_result(page, site, "charge.py:120")
    expect(page.locator(".line:target")).to_contain_text("step_120 ")


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE])
def test_a_long_file_lists_its_reasons_to_jump_to(page, site, size):
    page.set_viewport_size(size)
    open_result(page, site, "charge.py:1")
    page.click(".to-outline")
    entries = page.locator(".outline a")
    expect(entries).to_contain_text(["20-22", "One try is enough"])
    entries.last.click()
    expect(page.locator(".note", has_text="One try is enough")).to_be_in_viewport()
    page.click(".to-outline")
    expect(entries.first).to_be_in_viewport()
    entries.first.click()
    expect(page.locator(".note", has_text="declined")).to_be_in_viewport()
    expect(page.locator("#L20")).to_be_in_viewport()


def test_each_kind_of_page_fits_a_phone_and_code_gets_most_of_it(page, site):
    page.set_viewport_size(PHONE)
    by_size = sorted(site.glob("*.html"), key=lambda file: file.stat().st_size)
    largest_of_each_kind = {file.name.partition("-")[0]: file for file in by_size}
    for file in largest_of_each_kind.values():
        page.goto(file.as_uri())
        assert page.evaluate(RIGHT_EDGE) <= PHONE["width"], page.title()
    open_result(page, site, "charge.py:1")
    assert page.locator("#L1 code").bounding_box()["width"] > 0.75 * PHONE["width"]


def test_sessions_are_dated_named_and_counted_as_stats_counts_them(page, shop):
    count = shop.json("stats")["sessions"]
    page.get_by_role("link", name=f"{count} sessions").click()
    expect(page.locator("main > .listing tbody tr")).to_have_count(count)
    expect(page.locator("tbody time")).to_have_count(count + 1)
    row = page.locator("#others tbody tr")
    expect(row.locator(".name")).to_have_text(LINES_ONLY)
    expect(row.locator("time")).to_have_text("2026-01-17 10:00")
    row.get_by_role("link", name="Add a linter").click()
    expect(page.locator(".lead")).to_contain_text(LINES_ONLY)
