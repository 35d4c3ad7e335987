"""graph show, task list --ready and render prd, among 10,000 nodes and 30,000 edges.

The graph is generated. Each feature has five tasks and two decisions. In the older features the
tasks are done, and in the newest fifth each waits on the one before.
"""

import random
import subprocess
import sys
from pathlib import Path

from agentgit.index.index import Index
from agentgit.planning.graph import open_graph
from agentgit.planning.graph_batch import Batch
from agentgit.planning.nodes import Node
from agentgit.workspace.workspace import Workspace
from bench.lab import AGENT, PYTHON, Job, Lab

_NODES = 10_000
_EDGES_OF_A_NODE = 3
_TASKS_OF_A_FEATURE = 5
_SHARE_FINISHED = 0.8
_SHARED_TYPES = {
    "component": "uses",
    "constraint": "constrained_by",
    "persona": "serves",
    "metric": "measured_by",
    "epic": "child_of",
}
_BODY = "## Problem\n\nPeople leave before they pay, since the form asks for too much.\n" * 3


def run(lab: Lab) -> None:
    size = 200 if lab.short else _NODES
    work = lab.scratch / "graph"
    lab.git(lab.scratch, "init", "-q", "-b", "main", work)
    lab.git(work, "commit", "-q", "--allow-empty", "-m", "Start")
    lab.git(work, "config", "maintenance.auto", "false")
    env = lab.env | AGENT | {"PYTHONPATH": str(Path(__file__).parents[1])}
    code = f"from bench.graph import fill; fill({size})"
    subprocess.run([sys.executable, "-c", code], cwd=work, env=env, check=True)
    lab.git(work, "repack", "-adq")

    def write() -> None:
        lab.git(work, "agent", "task", "add", "One more")
        lab.git(work, "agent", "log", "-n1")

    feature = f"feature-{size // 10 - 1}"
    ready = ["git", "agent", "task", "list", "--ready"]
    jobs = {"  python -c pass": Job(PYTHON, work)}
    jobs["  graph show"] = Job(["git", "agent", "graph", "show", feature], work)
    jobs["  task list --ready"] = Job(ready, work)
    jobs["  render prd"] = Job(["git", "agent", "render", "prd", feature], work)
    lab.compare(jobs)
    jobs = {"  python -c pass": Job(PYTHON, work)}
    jobs["  task list --ready, first after a new task"] = Job(ready, work, prepare=write)
    jobs["  graph validate"] = Job(["git", "agent", "graph", "validate"], work)
    lab.compare(jobs, rounds=3)


def fill(size: int) -> None:
    """Write the graph into the repository in the current folder."""
    chance = random.Random(1)
    with open_graph(Index(Workspace())) as graph:
        batch = Batch(graph)

        def add(node_type: str, number: int, status: str = "") -> Node:
            title = f"The {node_type} with the number {number}"
            return batch.add(node_type, f"{node_type}-{number}", title, _BODY, status, "ann")

        shared = {name: [add(name, n) for n in range(size // 25)] for name in _SHARED_TYPES}
        features = [add("feature", n) for n in range(size // 10)]
        edges = 0
        tasks = []
        for n, feature in enumerate(features):
            status = "done" if n < _SHARE_FINISHED * len(features) else "todo"
            for step in range(_TASKS_OF_A_FEATURE):
                tasks.append(add("task", len(tasks), status))
                edges += batch.link(tasks[-1], "child_of", feature)
                edges += step > 0 and batch.link(tasks[-1], "blocked_by", tasks[-2])
            for number in (2 * n, 2 * n + 1):
                edges += batch.link(feature, "depends_on", add("decision", number, "decided"))
            for name, edge in _SHARED_TYPES.items():
                edges += batch.link(feature, edge, chance.choice(shared[name]))
        while edges < _EDGES_OF_A_NODE * size:
            edges += batch.link(chance.choice(tasks), "uses", chance.choice(shared["component"]))
        batch.commit()
    print(f"{size:,} nodes, {edges:,} edges", flush=True)
