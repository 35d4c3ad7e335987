"""Running commands inside the test process."""

import contextlib
import io
import json
import os
from unittest import mock

from support import AGENT, DEAD_END, DECISION

from agentgit.cli.main import main
from agentgit.index.index import Index
from agentgit.model.encoding import encode, journal_path
from agentgit.model.ids import record_id
from agentgit.model.record import make_record
from agentgit.store.append import append
from agentgit.store.refs import JOURNALS
from agentgit.workspace.workspace import Workspace
from agentgit.writing.journal import write_entries

PAY = """def charge(order):
    attempts = count_attempts(order.customer)
    return gateway.charge(order, retries=3)


def refund(order):
    reason = order.reason_for_the_refund
    return gateway.refund(order, reason)
"""
CACHE = """\
def price_of(item, catalogue):
    cached = PRICE_CACHE.get(item.sku)
    if cached is None:
        cached = catalogue.look_up(item.sku, currency=item.currency)
        PRICE_CACHE[item.sku] = cached
    return cached.amount
"""


def write_journal(workspace, entry):
    return write_entries(workspace, [entry])[0]


class Desk:
    """A clone whose commands run in this process, which is several times faster."""

    def __init__(self, clone):
        self.clone, self.git, self.write, self.commit = clone, clone.git, clone.write, clone.commit

    def __call__(self, *args, env=AGENT, stdin="", code=0):
        given = stdin if isinstance(stdin, bytes) else stdin.encode()
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
        source = io.TextIOWrapper(io.BufferedReader(io.BytesIO(given)))
        with (
            mock.patch.dict(os.environ, env),
            mock.patch.multiple("sys", stdin=source, stdout=out, stderr=err),
            contextlib.chdir(self.clone.path),
        ):
            status = main(list(map(str, args)))
        self.stderr = err.getvalue()
        assert status == code, self.stderr
        return out.buffer.getvalue().decode()

    def rows(self, command, *args, **options):
        split = args.index("--") if "--" in args else len(args)
        printed = self(command, *args[:split], "--json", *args[split:], **options)
        return [json.loads(row) for row in printed.splitlines()]

    def json(self, *args, **options):
        (value,) = self.rows(*args, **options)
        return value

    def ids(self, *args, **options):
        return [row["id"] for row in self.rows(*args, **options)]

    def refused(self, *args, **options):
        self(*args, code=1, **options)
        (line,) = self.stderr.splitlines()
        return line

    def note(self, kind, summary, *flags, **options):
        required = {"decision": DECISION, "dead_end": DEAD_END}.get(kind, ())
        return self.json("journal", kind, summary, *required, *flags, **options)["id"]

    def debrief(self, text, *flags, **options):
        return self.json("debrief", *flags, stdin=text, **options)["id"]

    def plant(self, *contents):
        """Store records as a stranger might have written them."""
        usual = {"v": 1, "kind": "finding", "time": "2026-01-01T00:00:00Z", "session": "far"}
        records = [make_record(record_id(encode(usual | c)), usual | c) for c in contents]
        workspace = Workspace(str(self.clone.path))
        with workspace.store_lock:
            append(workspace, JOURNALS, {journal_path(r): encode(r.fields) for r in records}, "Add")
        return [record.id for record in records]

    def index(self):
        return Index(Workspace(str(self.clone.path)))
