"""Drive the VS Code extension in code-server, and make docs/editor.png from that run.

Run it from the top of the project, after `make tools vsix`:

    micromamba create -y -p .tools/code-server -c conda-forge code-server
    .venv/bin/python scripts/drive_vscode.py .tools/code-server

The editor has a scratch home, and listens on loopback with a password made for the run.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright
from report_picture import FILE, Demo, build

SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Light Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.hover.above": False,
    "editor.quickSuggestions": {"other": "off"},
    "files.autoSave": "off",
    "git.enabled": False,
    "extensions.autoCheckUpdates": False,
}
PATIENCE_MS = 40_000


@contextmanager
def code_server(installed: Path, demo: Demo, password: str) -> Iterator[str]:
    """Yield the address of an editor that has the extension."""
    data = demo.path.parent / "editor"
    (data / "User").mkdir(parents=True)
    (data / "User/settings.json").write_text(json.dumps(SETTINGS))
    (data / "Machine").mkdir()  # the editor takes its PATH from a login shell, which lacks ours
    ours = {"agentgit.path": str(Path(sys.executable).with_name("git-agent"))}
    (data / "Machine/settings.json").write_text(json.dumps(ours))
    path = os.pathsep.join([str(installed / "bin"), demo.env["PATH"]])
    env = demo.env | {"PATH": path, "PASSWORD": password, "EXTENSIONS_GALLERY": "{}"}
    program = [installed / "bin/code-server", "--user-data-dir", data]
    program += ["--extensions-dir", data / "extensions"]
    vsix = Path("dist/agentgit.vsix").absolute()
    subprocess.run([*program, "--install-extension", vsix], env=env, check=True)
    program += ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    program += ["--disable-workspace-trust", "--disable-proxy"]
    options = {"env": env, "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(program, **options) as server:
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", row) for row in server.stdout)
            yield next(found[0] for found in addresses if found)
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def quick_open(page: Page, text: str, offered: str) -> None:
    page.keyboard.press("Control+P")
    page.locator(".quick-input-box input").fill(text)
    expect(page.locator(".quick-input-list .monaco-list-row").first).to_contain_text(offered)
    page.keyboard.press("Enter")


def choose_action(page: Page, title: str) -> None:
    page.keyboard.press("Control+.")
    menu = page.locator(".action-widget").first
    expect(menu).to_contain_text(title)
    while title not in menu.locator(".monaco-list-row.focused").inner_text():
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")


def drive(page: Page, demo: Demo, picture: Path) -> None:
    lenses = page.locator(".codelens-decoration a")
    hover = page.locator(".monaco-hover:visible")
    squiggles = page.locator(".squiggly-warning")

    expect(page.get_by_role("treeitem", name="README.md")).to_be_visible()
    quick_open(page, FILE, "charge.py")
    lenses.filter(has_text="Retry only timeouts").click()
    expect(hover).to_contain_text("Retrying a declined card")
    expect(hover).to_contain_text("Written by claude")
    page.keyboard.press("Escape")
    page.keyboard.press("Control+B")

    quick_open(page, ":17", "17")
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    page.keyboard.insert_text(", timeout=2")
    expect(squiggles).to_have_count(1)
    expect(lenses.filter(has_text="stale decision")).to_be_visible()
    quick_open(page, ">Show or Focus Hover", "Hover")
    expect(hover).to_contain_text("This edit makes decision")
    expect(hover).to_contain_text("Rationale")
    page.screenshot(path=picture)
    page.keyboard.press("Escape")
    choose_action(page, "Confirm decision")
    expect(squiggles).to_have_count(0)

    trap = "[quit](command:workbench.action.quit) ![logo](logo.png) www.example.com"
    demo.journal("finding", trap, at=f"{FILE}:6")
    lenses.filter(has_text="quit").click()
    expect(hover).to_contain_text("command:workbench")
    expect(hover.locator(".markdown-hover a, .markdown-hover img")).to_have_count(0)
    page.keyboard.press("Escape")

    quick_open(page, ":3", "3")
    choose_action(page, "Record a reason for line 3")
    expect(page.locator(".tab.active")).to_contain_text("reason-")
    expect(page.locator(".view-lines")).to_contain_text("Chosen")
    page.keyboard.insert_text("Jitter needs random numbers")
    for key in ("Control+End", "ArrowUp", "Shift+End", "Delete", "Control+S"):
        page.keyboard.press(key)
    expect(page.locator(".notifications-toasts")).to_contain_text("agentgit: recorded")
    quick_open(page, FILE, "charge.py")
    expect(lenses.filter(has_text="Jitter needs random numbers")).to_be_visible()


def main() -> None:
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    password = secrets.token_hex()
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        demo = Demo(Path(scratch))
        build(demo)
        editor = code_server(Path(sys.argv[1]).absolute(), demo, password)
        with editor as address, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1100, "height": 860})
            page.set_default_timeout(PATIENCE_MS)
            page.route(lambda url: not url.startswith(address), lambda route: route.abort())
            page.request.post(f"{address}/login", form={"password": password}, max_redirects=0)
            page.goto(f"{address}/?folder={demo.path}")
            try:
                drive(page, demo, Path("docs/editor.png"))
            except Exception:
                page.screenshot(path="dist/editor-failure.png")
                raise
    print("Lenses, hover, diagnostics, confirming and recording all work; wrote docs/editor.png")


if __name__ == "__main__":
    main()
