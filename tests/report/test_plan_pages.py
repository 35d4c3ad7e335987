"""The planning graph's pages, in a real Chromium."""

import pytest
from formats.foreign import PAY
from playwright.sync_api import expect
from support import AGENT, World

MARKUP = "</title><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("plan"))
    repo = world.start({"app.py": "by_a_person = 1\n"}, "--no-guard")

    def add(node_type, name, title, *flags):
        return repo.json("graph", "add", node_type, name, "--title", title, *flags)["id"]

    add("feature", "payments", "A first title", "--owner", "ops", "--body", MARKUP)
    add("task", "charge", "Charge cards")
    repo.agent("hold", add("feature", "merger", "A private plan", "--owner", "ops"))
    repo.agent("graph", "edit", "payments", "--title", f"Payments {MARKUP}")
    repo.agent("graph", "link", "charge", "child_of", "payments")
    repo.agent("graph", "link", "payments", "depends_on", "merger")
    repo.agent("task", "start", "charge", env=AGENT)
    repo.commit({"pay.py": PAY}, env=AGENT)
    repo.journal("Refund in full", "--at", "pay.py:5-6", "--task", "charge", kind="decision")
    repo.commit({"pay.py": PAY.replace("total_paid", "balance_due")}, message="Refund what is due")
    repo.agent("report", "-o", "../site")
    return world.root / "site"


def test_a_node_leads_to_its_neighbours_and_its_code_and_back(page):
    page.click("nav >> text=Plan")
    page.get_by_role("link", name="Payments").click()
    expect(page.locator("h1")).to_have_text(f"Payments {MARKUP}")
    expect(page.locator(".prose")).to_have_text(MARKUP)
    expect(page.locator(".lead")).to_contain_text("owned by ops")
    expect(page.locator(".node-code .caution")).to_contain_text("Refund what is due")
    page.click(".neighbours >> text=Charge cards")
    expect(page.locator(".lead")).to_contain_text("Task · charge · in progress")
    expect(page.locator(".neighbours dt")).to_have_text(["Child of", "Has decision"])
    page.click(".neighbours >> text=Refund in full")
    expect(page.locator("h1")).to_have_text("Refund in full")
    page.click(".node-code .written >> text=pay.py")
    expect(page.locator("#L1")).to_contain_text("def charge")
    page.click(".planned >> text=Charge cards")
    expect(page.locator("h1")).to_have_text("Charge cards")


def test_search_finds_a_node_by_its_present_title_and_a_held_one_is_left_out(page, site):
    page.goto(f"{(site / 'search.html').as_uri()}?q=payments&kind=feature")
    page.click("#results a")
    expect(page.locator("h1")).to_have_text(f"Payments {MARKUP}")
    assert not any("private plan" in file.read_text() for file in site.iterdir())
