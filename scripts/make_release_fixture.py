"""Packs a remote and a clone in use, as one release writes them, for tests/test_released.py.

Usage: python scripts/make_release_fixture.py VENV FOLDER, where VENV holds that release.
Run it once, for a new release. A fixture that exists is never made again.
"""

import io
import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import AGENT, World

PAY = """def charge(gateway, order):
    for attempt in range(5):
        gateway.charge(order, key=order.idempotency_key)
"""
REFUND = """def refund(gateway, order):
    return gateway.refund(order, reason=order.reason_for_the_refund)
"""
SETTINGS = "redact:\n  patterns:\n    ticket-key: 'SHOP-KEY-[0-9]+'\n"
QUESTIONS = ("log --all", "blame pay.py", "task list", "hold", "search retry --mode lexical")


def use(world: World) -> dict[str, object]:
    """Leaves every kind of state behind, and returns what the release answers."""
    clone = world.start({"README": "Shop\n", ".agentgit.yaml": SETTINGS}, init=False)
    clone.script(".git/hooks/pre-commit", "touch .git/earlier-hook-ran")
    clone.agent("init")
    clone.agent("connect", "claude", "codex", "gemini", "cursor")
    clone.agent("permissions", "apply", "local-changes", "--client", "claude")
    clone.commit(message="Connect the clients")
    clone.write("pay.py", PAY)
    clone.journal("Retry five times with one key", "--at", "pay.py:2-3", kind="decision")
    clone.journal("Queue the charges", kind="dead_end")
    clone.agent("task", "add", "Refunds", "--ticket", "PAY-7")
    clone.agent("task", "start", "PAY-7", env=AGENT)
    clone.commit(message="Retry a busy gateway", env=AGENT)
    clone.agent("debrief", stdin="# Retries\n\nThey share one key.\n", env=AGENT)
    clone.git("push", "-q")
    clone.agent("hold", clone.journal("Kept on this machine"))
    clone.journal("Not yet published")
    answers = {question: clone.rows(*question.split()) for question in QUESTIONS}

    # An edit that the hooks have seen, and that nothing has credited yet.
    call = {"session_id": "editing", "cwd": str(clone.path), "tool_use_id": "1"}
    call |= {"tool_name": "Write", "tool_input": {"file_path": "refund.py", "content": REFUND}}
    for event in ("PreToolUse", "PostToolUse"):
        clone.agent("client-hook", "claude", stdin=json.dumps(call | {"hook_event_name": event}))
        clone.write("refund.py", REFUND)
    return answers


def pack(root: Path, places: dict[str, str], archive: Path) -> None:
    """Paths of this machine become placeholders, which the test fills in again."""
    with tarfile.open(archive, "w:xz") as tar:
        for path in sorted(root.rglob("*")):
            if path.suffix == ".sample" or path.name == "FETCH_HEAD":
                continue
            info = tar.gettarinfo(path, str(path.relative_to(root)))
            info.uid = info.gid = 0
            info.uname = info.gname = ""
            if not info.isfile():
                tar.addfile(info)
                continue
            data = path.read_bytes()
            if b"\0" not in data:
                for place, placeholder in places.items():
                    data = data.replace(place.encode(), placeholder.encode())
            if any(place.encode() in data for place in places):
                raise SystemExit(f"{path} holds a path that cannot be replaced")
            info.size = len(data)
            tar.addfile(info, io.BytesIO(data))


def main() -> None:
    venv, folder = (Path(argument).absolute() for argument in sys.argv[1:])
    (libraries,) = venv.glob("lib/python*/site-packages")
    python = (venv / "bin/git-agent").read_text().partition("\n")[0]
    with tempfile.TemporaryDirectory() as scratch:
        world = World(Path(scratch))
        world.env["PATH"] = f"{venv}/bin{os.pathsep}{os.defpath}"
        answers = use(world)
        places = {
            f"{libraries}/agentgit": "@PACKAGE@",
            str(libraries): "@LIBRARIES@",
            python.removeprefix("#!"): "@PYTHON@",
            scratch: "@ROOT@",
        }
        pack(Path(scratch), places, folder / "clones.tar.xz")
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    main()
