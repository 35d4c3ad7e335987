"""The report, opened from disk in a real Chromium."""

import re

import pytest
from formats import foreign
from formats.foreign import PAY
from playwright.sync_api import expect
from support import AGENT, OTHER_AGENT, World

from agentgit.model.encoding import encode
from agentgit.model.ids import record_id
from agentgit.report.addresses import file_address

MARKUP = "</title></script></svg>\"'><img src=x onerror=alert(1)><script>alert(2)</script>&amp;"
ODD_FILE = "<img src=x onerror=alert(3)>'\".html"
CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((n) => n / 255)
    .map((c) => (c < 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, n) => sum + c * [0.2126, 0.7152, 0.0722][n], 0.05);
  const page = light(getComputedStyle(document.body).backgroundColor);
  const inks = [...document.querySelectorAll("main *")]
    .map((element) => light(getComputedStyle(element).color));
  return [page, Math.min(...inks.map((ink) => Math.max(ink / page, page / ink)))];
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    world = World(tmp_path_factory.mktemp("report"))
    repo = world.start({"app.py": "by_a_person = 1\nand_another = 2\n"}, "--no-guard")
    repo.journal("Take payments", kind="plan")
    repo.journal("A queue", kind="dead_end")
    repo.commit({"pay.py": PAY, ODD_FILE: f"{MARKUP}\n"}, env=AGENT)
    charge = repo.journal("Post each charge", "--at", "pay.py:2-3", kind="decision")
    repo.journal("Refund in full", "--at", "pay.py:5-6", "--depends-on", charge, kind="decision")
    repo.journal(MARKUP, "--at", f"{ODD_FILE}:1", "--detail", MARKUP, "--tag", MARKUP)
    repo.agent("debrief", stdin=f"{MARKUP}\n", env=AGENT)
    repo.commit({"pay.py": PAY.replace("total_paid", "balance_due")})
    texts = ("summary", "detail", "kind", "agent", "session", "author", "model", "imported_from")
    stranger = dict.fromkeys(texts, MARKUP) | {"v": 1, "time": "2026-02-31T00:00:00Z"}
    stranger |= {"links": {MARKUP: [MARKUP], "contradicts": [charge]}}
    stranger["anchors"] = [{"path": f"javascript:{MARKUP}"}, {"path": "pay.py", "lines": 7}]
    odd_types = {"kind": "decision", "summary": "", "chosen": {"a": [MARKUP]}, "rationale": None}
    foreign.put_records(repo, stranger | {"id": record_id(encode(stranger))}, odd_types)
    repo.agent("report", "-o", "../site")
    return world.root / "site"


def open_file(page, site, name):
    page.goto((site / "files.html").as_uri())
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("h1")).to_have_text(name)


def test_markup_stays_text_and_every_link_leads_somewhere(page, site):
    ids, links = set(), set()
    for file in site.glob("*.html"):
        page.goto(file.as_uri())
        assert page.locator("img, [onerror], script:not([src])").count() == 0
        ids |= {
            file.name,
            *(f"{file.name}#{name}" for name in re.findall(' id="(.*?)"', file.read_text())),
        }
        found = page.eval_on_selector_all("a", "all => all.map((a) => a.getAttribute('href'))")
        links |= {file.name * href.startswith("#") + href.partition("?")[0] for href in found}
    assert links <= ids
    open_file(page, site, ODD_FILE)
    for place in (".line code", ".note .summary", ".note > p >> nth=0"):
        expect(page.locator(place)).to_have_text(MARKUP)
    page.click(".note .summary")
    expect(page.locator(".card:target .prose")).to_have_text(MARKUP)
    page.fill("input", "<img")
    page.keyboard.press("Enter")
    expect(page.locator("#results a").first).to_have_text(MARKUP)
    assert page.locator("img").count() == 0


def test_reasons_stand_in_the_margin_beside_highlighted_lines(page, site):
    open_file(page, site, "pay.py")
    note, line = page.locator(".note", has_text="Post each charge"), page.locator("#L2")
    beside, code = note.bounding_box(), line.bounding_box()
    assert abs(beside["y"] - code["y"]) < 2 and beside["x"] >= code["x"] + code["width"]
    expect(page.locator("#L1 .k")).to_have_text("def")
    expect(page.locator(".note", has_text="Refund in full")).to_contain_text(
        "Stale: its code changed"
    )
    assert [name for name in page.locator(".who").all_inner_texts() if name] == [
        "bot",
        "Test Author",
    ]
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_charts_timeline_and_graph(page):
    expect(page.locator(".authorship .whole")).to_have_attribute("aria-label", "bot 6, people 3")
    bot, people = (
        part.bounding_box()["width"] for part in page.locator(".authorship .whole rect").all()
    )
    assert bot == pytest.approx(2 * people, rel=0.01)
    states = "fresh 2, stale 1, unmeasured 1"
    expect(page.locator(".staleness .whole")).to_have_attribute("aria-label", states)
    page.click("nav >> text=Decisions")
    expect(page.locator(".edge")).to_have_count(3)
    nodes = [page.locator(".node", has_text=t) for t in ("A queue", "Post each", "Refund in")]
    lefts = [node.bounding_box()["x"] for node in nodes]
    assert lefts[0] < lefts[1] < lefts[2]
    nodes[1].click()
    kinds = ["Plan", "Dead end", "Decision", "Decision", "Finding", "Debrief"]
    expect(page.locator(".timeline .kind")).to_have_text(kinds)


def test_it_works_by_keyboard_alone(page):
    press, focused = page.keyboard.press, page.locator(":focus")
    press("Tab")
    expect(focused).to_have_text("Skip to the content")
    press("/")
    page.keyboard.type('"IN full" refund\n')
    expect(page.locator("#count")).to_have_text("1 result")
    press("ArrowDown")
    press("Enter")
    expect(page.locator(".card:target h3")).to_have_text("Refund in full")
    page.wait_for_load_state()
    press("2")
    page.wait_for_url("**/files.html")
    for key in "jj":
        press(key)
    expect(focused).to_have_text("pay.py")
    press("Enter")
    page.wait_for_url("**/file-*")
    for key in "jjk":
        press(key)
    expect(focused).to_have_text("Post each charge")
    assert page.eval_on_selector_all(".lit", "all => all.map((line) => line.id)") == ["L2", "L3"]


def test_search_filters(page, site):
    for query, found in {
        "state=stale": ["Refund in full"],
        "q=lost+orders": ["A queue"],
        "q=pay.py&kind=file": ["pay.py"],
        "kind=risk": [],
        "q=(((": [],
    }.items():
        page.goto(f"{(site / 'search.html').as_uri()}?{query}")
        assert page.locator("#results a").all_inner_texts() == found


def test_light_and_dark_are_both_legible_and_the_choice_is_kept(page, site):
    open_file(page, site, "pay.py")
    for scheme, is_light in (("light", True), ("dark", False)):
        page.emulate_media(color_scheme=scheme)
        background, contrast = page.evaluate(CONTRAST)
        assert (background > 0.5) == is_light and contrast >= 4.5
    page.keyboard.press("t")
    page.goto((site / "index.html").as_uri())
    assert page.evaluate(CONTRAST)[0] > 0.5


def test_a_new_report_replaces_only_an_old_one(repo):
    out = repo.path.parent / "out"
    mistake = repo.journal("A mistake", "--at", "app.py:1-2")
    repo.write("app.py", "uncommitted = 'draft'\n")
    assert repo.json("report", "-o", out, "--dry-run")["pages"] == 8 and not out.exists()
    repo.agent("report", "-o", out)
    assert "draft" not in "".join(file.read_text() for file in out.iterdir())
    (out / "CNAME").write_text("kept")
    repo.agent("forget", mistake)
    assert repo.json("report", "-o", out)["pages"] == 6
    assert "mistake" not in "".join(file.read_text() for file in out.iterdir())
    assert (out / "CNAME").read_text() == "kept"
    assert "new or empty folder" in repo.refused("report", "-o", ".")


def test_limits_and_an_empty_repository(world):
    world.at(".").git("init", "-q", "empty")
    repo = world.at("empty")
    assert repo.json("report", "-o", "../out")["records"] == 0
    foreign.put_records(repo, *({"summary": f"Number {n}"} for n in range(5)))
    assert repo.json("report", "-o", "../out", "--max-records", "2")["left_out"] == 3
    assert "3 older records did not fit" in (world.root / "out" / "index.html").read_text()


def test_a_second_run_rewrites_only_what_changed(repo):
    out = repo.path.parent / "out"
    repo.commit({"pay.py": PAY, "tax.py": "rate_of_tax = 20\n"}, env=AGENT)

    def rewritten():
        before = {file: file.stat().st_ino for file in out.glob("*")}
        repo.agent("report", "-o", out)
        return {file.name for file in out.iterdir() if file.stat().st_ino != before.get(file)}

    rewritten()
    assert rewritten() == set()
    repo.commit({"tax.py": "rate_of_tax = 21\n"}, env=AGENT)
    (out / file_address("pay.py")).write_text("damaged")
    assert {file_address("pay.py"), file_address("tax.py")} <= rewritten()
    repo.journal("Post each charge", "--at", "pay.py:2-3", env=OTHER_AGENT)
    changed = rewritten()
    assert file_address("pay.py") in changed and file_address("tax.py") not in changed
    repo.agent("report", "-o", "../anew")
    for file in out.iterdir():
        assert file.read_bytes() == (out.parent / "anew" / file.name).read_bytes()
