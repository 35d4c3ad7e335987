"""A tracker's stand-in on loopback, and a clone that is connected to it."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import NamedTuple

from support import token

TOKEN = token("stand_in_", seed=7)
LOSE_REPLY = object()  # in a script: do the work, and hang up


class Reply(NamedTuple):
    status: int
    body: object = None
    headers: tuple = ()


class StandIn:
    """A subclass gives `answer(method, path, authorization, body)`."""

    def __init__(self):
        self.url = ""
        self.requests = []  # each as text: method, path and body
        self.faults = []  # what was wrong with any of them
        self._script = []
        self._time = datetime(2020, 1, 1, tzinfo=UTC)

    def tick(self):
        self._time += timedelta(seconds=1)
        return self._time.strftime("%Y-%m-%dT%H:%M:%SZ")

    def on_next(self, words, *actions):
        """Meet each of the next requests that holds `words` with a Reply, LOSE_REPLY or a call."""
        self._script += [(words, action) for action in actions]

    def handle(self, method, path, authorization, body):
        request = f"{method} {path} {json.dumps(body, ensure_ascii=False)}"
        self.requests.append(request)
        step = next((step for step in self._script if step[0] in request), None)
        action = step and self._script.pop(self._script.index(step))[1]
        if isinstance(action, Reply):
            return action
        if callable(action):
            action()
        reply = self.answer(method, path, authorization, body)
        return None if action is LOSE_REPLY else reply


@contextmanager
def serving(stand_in):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            try:
                reply = stand_in.handle(
                    self.command, self.path, self.headers["Authorization"], body
                )
            except Exception as fault:
                stand_in.faults.append(f"{self.command} {self.path}: {fault!r}")
                reply = Reply(418)
            if reply:
                data = json.dumps(reply.body).encode()
                self.send_response(reply.status)
                for name, value in {"Content-Length": len(data), **dict(reply.headers)}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(data)

        do_GET = do_POST = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        stand_in.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield stand_in
        server.shutdown()
    assert not stand_in.faults, stand_in.faults


def add_nodes(desk, *nodes, links=()):
    """Each node is `TYPE NAME`, and gets its name as its title. Each link is `A EDGE B`."""
    for node in nodes:
        node_type, name = node.split()
        desk("graph", "add", node_type, name, "--title", name.capitalize())
    for link in links:
        desk("graph", "link", *link.split())


def node(desk, name):
    return desk.json("graph", "show", name)


def edges(desk, name):
    return {f"{edge['type']} {edge['target']}" for edge in node(desk, name)["edges"]}


def synced(desk, *args, code=0):
    """What `tracker ARGS` did, as lines like `push pay title body`."""
    report = desk.json("tracker", *(args or ["sync"]), code=code)
    changes = report["changes"] + report["conflicts"]
    return [" ".join([c["action"], c["node"] or c["issue"], *c["fields"]]) for c in changes]


def assert_at_rest(desk, stand_in):
    """A sync with nothing to do makes at most five requests, and writes nothing on either side."""
    refs = desk.git("for-each-ref")
    stand_in.requests.clear()
    assert synced(desk) == []
    assert 0 < len(stand_in.requests) <= 5
    assert all(r.startswith("GET") or '"query": "query' in r for r in stand_in.requests)
    assert desk.git("for-each-ref") == refs
