import json
import os
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest
from support import Clone

from agentgit.guard.install import install_hooks
from agentgit.guard.pre_commit import PreCommitRun
from agentgit.workspace.workspace import Workspace

# `check` rejects BAD and ugly, `fix` rewrites ugly, and both wait for as long as `hold` exists.
PROBE = """\
home=${0%/*} mode=$1; shift
: >"$home/running"
while [ -e "$home/hold" ]; do sleep 0.02; done
cat "$@" >>"$home/seen"
[ $mode = fix ] || { ! grep -e BAD -e ugly "$@"; exit; }
for file; do
    if grep -q ugly "$file"; then
        sed s/ugly/neat/ "$file" >"$home/fixed" && cat "$home/fixed" >"$file"
    fi
done
"""


@dataclass
class Project(Clone):
    """A repository with `a.txt` and `b.txt`, beside the probe."""

    @staticmethod
    def text(top="top", end="end"):
        return "\n".join([top, *(f"line {n}" for n in range(9)), end, ""])

    @property
    def home(self):
        return self.path.parent

    def probe(self, mode):
        return f"sh {shlex.quote(str(self.home / 'probe'))} {mode} {{files}}"

    def configure(self, *checks, **hooks):
        self.write(".agentgit.yaml", json.dumps({"hooks": {"pre-commit": checks, **hooks}}))

    def use_probe(self, *modes, **more):
        commands = {mode: self.probe(mode) for mode in modes}
        self.configure({"name": "probe", "files": ["*.txt"], **commands, **more})

    @property
    def workspace(self):
        return Workspace(str(self.path))

    def install(self, **options):
        install_hooks(self.workspace, **options)

    def stage(self, name, staged, then=None):
        self.write(name, staged)
        self.git("--literal-pathspecs", "add", "--sparse", "--", name)
        if then is not None:
            self.write(name, then)

    def judge(self, **options):
        """Run the checks in this process."""
        return PreCommitRun(self.workspace, **options).run()

    def verdicts(self, **options):
        return [(finding.level, finding.name) for finding in self.judge(**options)]

    def attempt(self, *flags, message="Change", env=None):
        """Whether a commit went through, and what it said."""
        done = self.run("git", "commit", "-qm", message, *flags, env=env, check=False)
        return not done.returncode, (done.stdout + done.stderr).decode()

    def held_commit(self, *flags):
        """A commit that has reached its check, and waits there until `release`."""
        (self.home / "hold").touch()
        commit = subprocess.Popen(
            ["git", "commit", "-qm", "Held", *flags],
            cwd=self.path,
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        while not (self.home / "running").exists():
            assert commit.poll() is None, commit.stdout.read()
            time.sleep(0.01)
        return commit

    def release(self, commit):
        (self.home / "hold").unlink()
        return commit.communicate(timeout=120)[0].decode()

    def snapshot(self, folder="."):
        """Every file, link and folder but `.git`, with its mode and bytes."""
        found = {}
        for parent, folders, files in os.walk(self.path / folder):
            folders[:] = [name for name in folders if name != ".git"]
            for path in (os.path.join(parent, name) for name in folders + files):
                if os.path.islink(path) or os.path.isdir(path):
                    found[path] = os.readlink(path) if os.path.islink(path) else "folder"
                else:
                    with open(path, "rb") as file:
                        found[path] = (os.stat(path).st_mode, file.read())
        return found

    def repoint_python(self, path):
        for shim in (self.path / ".git/hooks").iterdir():
            text = shim.read_text()
            shim.write_text(text.replace(f"python={shlex.quote(sys.executable)}", f"python={path}"))


@pytest.fixture
def project(world):
    world.at(".").git("init", "-q", "--template=", "-b", "main", "dev")
    project = Project(world.root / "dev", world.env)
    project.write("../probe", PROBE)
    project.write(".git/info/exclude", ".agentgit.yaml\n")
    project.commit({"a.txt": project.text(), "b.txt": project.text()}, message="Start")
    return project
