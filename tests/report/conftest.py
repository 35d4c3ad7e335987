"""A real Chromium, opened on the `site` that each test module builds."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium; run `make tools`")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def page(browser, site):
    """No test may raise an error or a dialog, or ask for anything outside the folder."""
    page, trouble = browser.new_page(offline=True), []
    expect.set_options(timeout=30_000)
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda r: r.url.startswith(site.as_uri()) or trouble.append(r.url))
    page.goto((site / "index.html").as_uri())
    yield page
    page.close()
    assert not trouble
