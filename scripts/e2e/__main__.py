"""Install the pinned clients, leave the network, and play each one's stories."""

import argparse
import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from itertools import chain
from pathlib import Path

from e2e.drivers import DRIVERS, Driver
from e2e.lesson_story import LessonStory
from e2e.mixed_team_story import MixedTeamStory
from e2e.model import Model
from e2e.story import Story

TOOLS = Path(__file__).resolve().parents[2] / ".tools/e2e"
_SET_INTERFACE_FLAGS = 0x8914  # from Linux's sockios.h
_UP_AND_RUNNING = 0x41  # from if.h


def install(driver: Driver) -> Path:
    prefix = TOOLS / driver.package.rpartition("/")[2]
    program = prefix / "node_modules/.bin" / driver.name
    if not program.exists():
        if not shutil.which("npm"):
            raise SystemExit("npm is not on PATH; install Node.js 20 or later")
        flags = ("--no-package-lock", "--no-fund", "--no-audit", "--loglevel=error")
        subprocess.run(["npm", "install", "--prefix", prefix, *flags, driver.package], check=True)
    return program


def leave_the_network() -> None:
    """Start again in a network namespace that has nothing but loopback."""
    if [name for _, name in socket.if_nameindex()] == ["lo"] and "E2E_ISOLATED" in os.environ:
        with socket.socket() as handle:
            fcntl.ioctl(
                handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING)
            )
        return
    unshare = ["unshare", "--net"]
    if os.geteuid() != 0:
        unshare.append("--map-root-user")
    failed = "E2E_ISOLATED" in os.environ or not shutil.which("unshare")
    if failed or subprocess.run([*unshare, "true"]).returncode:
        raise SystemExit("cannot make a network namespace; use Linux, or pass --keep-network")
    argv = [*unshare, sys.executable, "-m", "e2e", *sys.argv[1:]]
    os.execvpe("unshare", argv, os.environ | {"E2E_ISOLATED": "1"})


def main() -> int:
    parser = argparse.ArgumentParser(prog="make e2e", description=__doc__)
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=", ".join(DRIVERS))
    parser.add_argument("--keep-network", action="store_true", help="where there is no namespace")
    options = parser.parse_args()
    if unknown := set(options.clients) - DRIVERS.keys():
        parser.error(f"{unknown.pop()!r} is not one of {', '.join(DRIVERS)}")
    programs = {name: install(DRIVERS[name]) for name in options.clients or DRIVERS}
    if not options.keep_network:
        leave_the_network()
    model = Model()
    failures = 0
    scratch = Path(tempfile.mkdtemp(prefix="agentgit-e2e-")).resolve()
    for name, program in programs.items():
        print(DRIVERS[name].package, flush=True)
        stories = (
            Story(DRIVERS[name], program, model, scratch / name),
            LessonStory(DRIVERS[name], program, model, scratch / f"{name}-lessons"),
            MixedTeamStory(DRIVERS[name], program, model, scratch / f"{name}-mixed"),
        )
        for claim, holds in chain.from_iterable(story.checks() for story in stories):
            print(f"  {'ok    ' if holds else 'FAILED'} {claim}", flush=True)
            if not holds:
                failures += 1
    print("Cursor: not run; its support is written from its documentation")
    if failures:
        print(f"{failures} failed. The clients' output and requests are in {scratch}")
    else:
        shutil.rmtree(scratch, ignore_errors=True)
    return 1 if failures else 0


sys.exit(main())
