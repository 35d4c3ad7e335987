"""The rules of docs/architecture.md, held against the source."""

import ast
import graphlib
import re
from pathlib import Path

import pytest

import agentgit

PACKAGE = Path(agentgit.__file__).parent
FRONT_ENDS = {"cli", "mcp", "lsp", "agents", "githooks", "report", "api", "__main__"}
FEATURES = """
    blame recall lessons planning interview documents trackers writing formats
    guard permissions clients doctor
"""
LAYERS = [
    FRONT_ENDS,
    {"service"},
    set(FEATURES.split()),
    {"status", "authorship"},
    {"tracking", "index", "store", "anchors"},
    {"workspace", "model", "git", "system", "shell", "errors", "__init__"},
]
DEPTH = {room: depth for depth, rooms in enumerate(LAYERS) for room in rooms}
OPEN_TO_FRONT_ENDS = FRONT_ENDS | {"service", "model", "system", "errors", "__init__"}

SQL = re.compile(r"\b(SELECT|INSERT|DELETE FROM|CREATE TABLE|PRAGMA|ORDER BY|WHERE|LIMIT)\b")
PLATFORM_MODULES = {"fcntl", "signal", "select", "subprocess", "resource", "termios", "ctypes"}
PLATFORM_CALLS = re.compile(
    r"\bos\.(fork|kill|killpg|nice|waitpid|wait4|posix_spawnp?|setsid|pwrite|fsync|getppid)\("
    r"|\bsys\.platform\b|[\"']/proc/"
)
GIT_CALLS = re.compile(r"[Rr]epo\.(git|start)\(|\[\s*\"git\",")


class Module:
    def __init__(self, path):
        self.parts = path.relative_to(PACKAGE).with_suffix("").parts
        self.room = self.parts[0]
        self.name = "/".join(self.parts)
        self.text = path.read_text()
        self.nodes = list(ast.walk(ast.parse(self.text)))

    def imports(self):
        """The dotted name of everything that it imports, anywhere in the file."""
        for node in self.nodes:
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)

    def own_imports(self):
        for dotted in self.imports():
            top, *parts = dotted.split(".")
            if top == "agentgit":
                path = "/".join(parts)
                parent = "/".join(parts[:-1])
                names = (path, f"{path}/__init__", parent, f"{parent}/__init__", "__init__")
                yield next(MODULES[name] for name in names if name in MODULES)

    def libraries(self):
        return {dotted.partition(".")[0] for dotted in self.imports()}

    def strings(self):
        constants = (node.value for node in self.nodes if isinstance(node, ast.Constant))
        return [value for value in constants if isinstance(value, str)]


MODULES = {module.name: module for module in map(Module, sorted(PACKAGE.rglob("*.py")))}


def outside(room):
    return [module for module in MODULES.values() if module.room != room]


def test_imports_never_point_up():
    upward = [
        f"{module.name} imports {other.name}"
        for module in MODULES.values()
        for other in module.own_imports()
        if DEPTH[other.room] < DEPTH[module.room]
    ]
    assert not upward, "\n".join(upward)


@pytest.mark.parametrize("unit", ["name", "room"])
def test_there_is_no_import_circle(unit):
    graph = {}
    for module in MODULES.values():
        own = getattr(module, unit)
        others = {getattr(other, unit) for other in module.own_imports()}
        graph.setdefault(own, set()).update(others - {own})
    order = list(graphlib.TopologicalSorter(graph).static_order())  # raises on a circle
    assert set(order) == set(graph)


def test_front_ends_go_through_the_service():
    faults = []
    for module in MODULES.values():
        if module.room in FRONT_ENDS:
            for other in module.own_imports():
                if other.room not in OPEN_TO_FRONT_ENDS or other.name == "service/before_query":
                    faults.append(f"{module.name} imports {other.name}")
            for found in re.findall(r"(?<!pygls)\.(open_workspace|workspace|repo)\b", module.text):
                faults.append(f"{module.name} uses .{found}")
    assert not faults, "\n".join(sorted(set(faults)))


def test_all_sql_is_in_the_index():
    faults = [
        module.name
        for module in outside("index")
        if "sqlite3" in module.libraries() or any(map(SQL.search, module.strings()))
    ]
    assert not faults, "\n".join(faults)


def test_all_git_commands_are_in_git():
    faults = [
        module.name
        for module in outside("git")
        if "pygit2" in module.libraries() or GIT_CALLS.search(module.text)
    ]
    assert not faults, "\n".join(faults)


def test_all_platform_calls_are_in_system():
    faults = [
        module.name
        for module in outside("system")
        if module.libraries() & PLATFORM_MODULES or PLATFORM_CALLS.search(module.text)
    ]
    assert not faults, "\n".join(faults)


def test_only_the_cache_and_the_workers_use_marshal():
    faults = [module.name for module in outside("system") if "marshal" in module.libraries()]
    assert not faults, "\n".join(faults)


def test_imports_are_at_the_top_unless_they_say_why_not():
    faults = [module.name for module in MODULES.values() if "TYPE_CHECKING" in module.text]
    for module in MODULES.values():
        lines = module.text.split("\n")
        for node in module.nodes:
            is_inner = isinstance(node, ast.Import | ast.ImportFrom) and node.col_offset
            if is_inner and "# Imported late" not in lines[node.lineno - 2]:
                faults.append(f"{module.name}:{node.lineno}")
    assert not faults, "\n".join(faults)


def test_test_folders_mirror_the_rooms():
    folders = {path.parent.name for path in Path(__file__).parent.glob("*/test_*.py")}
    assert folders <= set(DEPTH), folders - set(DEPTH)
