"""Short uses of the libraries that no other quick test reaches. `make oldest` runs them."""

import re
import tomllib
from pathlib import Path

from agentgit.git.line_diff import _by_libgit2
from agentgit.guard.globs import Globs
from agentgit.report.highlighting import highlighted
from agentgit.system.cache import Cache
from agentgit.workspace.yaml_file import parse_yaml


def test_every_dependency_has_a_lower_bound():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    assert [each for group in groups for each in group if not re.search(r">=\d", each)] == []


def test_globs(tmp_path):
    globs = Globs(["*.py", "docs/", "!setup.py"], Cache(str(tmp_path), writable=False))
    paths = ("src/a.py", "docs/a/b.md", "setup.py", "a.pyc")
    assert [globs.match(path) for path in paths] == [True, True, False, False]


def test_diffs():
    assert _by_libgit2("abcd", "axcde") == [(range(1, 2), range(1, 2)), (range(4, 4), range(4, 5))]


def test_highlighting():
    assert ">def</span>" in highlighted("a.py", ["def f(): pass"])[0]


def test_yaml():
    assert parse_yaml(b"# Ours\na: [1, b]", "a.yaml") == (
        {"a": [1, "b"]},
        {"a": 2, "a.0": 2, "a.1": 2},
    )
