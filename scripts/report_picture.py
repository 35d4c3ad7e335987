"""Make docs/report.png from the report of a generated repository.

Run it from the top of the project, after `make tools`:

    .venv/bin/python scripts/report_picture.py [FOLDER]

With FOLDER, the repository and its report are kept there.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

CHARGE = '''\
"""Charging a card, exactly once."""

import random
import time

from shop.gateway import GatewayTimeout, post
'''
KEY = """

def idempotency_key(order):
    return f"order-{order.id}-v{order.revision}"
"""
RETRY = """

def charge(order, attempts=4):
    key = idempotency_key(order)
    for attempt in range(attempts):
        try:
            return post("/charges", order.total_cents, key=key)
        except GatewayTimeout:
            time.sleep(backoff(attempt))
    raise GatewayTimeout(f"order {order.id} is not charged")


def backoff(attempt):
    ceiling = min(8.0, 0.5 * 2**attempt)
    return random.uniform(0, ceiling)
"""
REFUND = """

def refund(order, cents):
    # The gateway accepts a refund that is larger than the charge.
    if cents > order.total_cents - order.refunded_cents:
        raise ValueError("the refund is more than was paid")
    return post("/refunds", cents, key=idempotency_key(order))
"""
FILE = "shop/payments/charge.py"


class Demo:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "shop"
        self.path.mkdir(parents=True)
        self.env = {
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]]),
            "HOME": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "maintainer")
        self.git("config", "user.email", "maintainer@example.com")
        self.git("agent", "init", "--no-guard")

    def git(self, *args: str, stdin: str = "") -> str:
        options = {"cwd": self.path, "env": self.env, "input": stdin, "text": True}
        return subprocess.run(["git", *args], stdout=subprocess.PIPE, check=True, **options).stdout

    def work_as(self, agent: str = "", session: str = "") -> None:
        self.env |= {"AGENTGIT_AGENT": agent, "AGENTGIT_SESSION": session}

    def commit(self, message: str, text: str, name: str = FILE) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text)
        self.git("add", name)
        self.git("commit", "-qm", message)

    def journal(self, kind: str, summary: str, *flags: str, **fields: str) -> str:
        named = [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]
        printed = self.git("agent", "journal", kind, summary, *flags, *named, "--json")
        return json.loads(printed)["id"]

    def decide(self, summary: str, chosen: str, rationale: str, detail: str, **more: str) -> str:
        fields = {"chosen": chosen, "rationale": rationale, "detail": detail}
        return self.journal("decision", summary, "--reversible", **fields, **more)


def build(demo: Demo) -> None:
    demo.commit("Describe the shop", "# shop\n\nOrders and payments.\n", "README.md")
    demo.commit("Start on payments", CHARGE)

    demo.work_as("claude", "retry-charges")
    demo.git("agent", "graph", "add", "task", "retry", "--title", "Retry charges that time out")
    demo.git("agent", "task", "start", "retry")
    demo.journal("plan", "Stop losing orders when the gateway times out")
    question = demo.journal("question", "Is it safe to send a charge twice?")
    demo.journal(
        "dead_end",
        "A queue of pending charges",
        approach="Put each charge on a queue, and let a worker retry it",
        failure_mode="Checkout confirmed orders whose card was later declined",
        detail="The customer has left by the time that the worker learns of the decline.",
        at=FILE,
    )
    demo.commit("Retry a charge that times out", CHARGE + KEY + RETRY)
    key = demo.decide(
        "Key each charge on the order and its revision",
        "A key derived from the order",
        "A random key would charge twice after a crash.",
        "The gateway drops a repeated key for a day, so a retry is safe if the key is stable.",
        at=f"{FILE}:9-10",
        answers=question,
    )
    demo.decide(
        "Retry only timeouts, four times",
        "Four attempts",
        "Retrying a declined card trips the bank's fraud rules.",
        "Every other error from the gateway is final, and is shown to the customer at once.",
        at=f"{FILE}:15-19",
        depends_on=key,
    )
    demo.journal(
        "assumption",
        "The gateway recovers within 8 seconds",
        polarity="positive",
        detail="Its slowest failover in the logs took 6.",
        at=f"{FILE}:23-25",
    )
    demo.git("agent", "debrief", stdin="# Charges are retried\n\nRefunds are not, yet.\n")

    demo.work_as("codex", "refunds")
    demo.journal("plan", "Add partial refunds")
    demo.commit("Add refunds", CHARGE + KEY + RETRY + REFUND)
    demo.journal(
        "risk",
        "Two refunds of one order share a key",
        severity="high",
        depends_on=key,
        at=f"{FILE}:32",
    )

    demo.work_as()
    demo.commit("Wait longer", (CHARGE + KEY + RETRY + REFUND).replace("min(8.0", "min(30.0"))


def photograph(site: Path, picture: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 930})
        page.goto((site / "files.html").as_uri())
        page.get_by_role("link", name=FILE).click()
        page.wait_for_selector(".note")
        page.mouse.move(0, 0)
        page.screenshot(path=picture)
        browser.close()


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).absolute()
        demo = Demo(folder)
        build(demo)
        demo.git("agent", "report", "-o", str(folder / "site"))
        photograph(folder / "site", Path("docs/report.png"))


if __name__ == "__main__":
    main()
