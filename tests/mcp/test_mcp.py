import json

import anyio
import jsonschema
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp_types import Implementation
from support import LONG

from agentgit.mcp.calls import Connection
from agentgit.mcp.schemas import JOURNAL
from agentgit.mcp.tools import TOOLS
from agentgit.model.kinds import KINDS
from agentgit.model.token_count import tokens

DEAD_END = {"kind": "dead_end", "summary": "Queues lose orders", "approach": "a queue"}
DEAD_END |= {"failure_mode": "it lost orders", "detail": LONG, "at": ["app.py:2"]}


def text(tool, client="claude-code", meta=None, fails=False, **arguments):
    reply, failed = Connection("dev").call(tool, arguments, client, meta or {})
    assert failed is fails, reply
    return reply


def rows(tool, **arguments):
    return [json.loads(row) for row in text(tool, **arguments).split("\n")]


def test_a_record_written_over_stdio_reaches_a_second_clone(world, repo):
    async def converse():
        server = StdioServerParameters(
            command="git", args=["agent", "mcp"], cwd=repo.path, env=repo.env
        )
        codex = Implementation(name="codex-mcp-client", version="1")
        async with stdio_client(server) as pipes, ClientSession(*pipes, client_info=codex) as talk:
            await talk.initialize()
            tools = {tool.name: tool.annotations for tool in (await talk.list_tools()).tools}
            assert (await talk.call_tool("journal", {"kind": "risk"})).is_error
            await talk.call_tool("journal", DEAD_END, meta={"sessionId": "from-meta"})
            await talk.call_tool("sync")
            return tools

    tools = anyio.run(converse)
    assert [name for name in tools if tools[name].open_world_hint] == ["sync"]
    writers = {name for name in tools if not tools[name].read_only_hint}
    assert writers == {"journal", "debrief", "review", "sync", "task", "graph_edit", "interview"}
    (record,) = world.clone("second").json("blame", "app.py")["records"]
    assert (record["kind"], record["agent"], record["session"]) == (
        "dead_end",
        "codex",
        "from-meta",
    )


@pytest.mark.parametrize("kind", [kind for kind in KINDS if any(f.required for f in KINDS[kind])])
def test_the_schema_and_the_error_both_say_what_a_kind_needs(repo, kind):
    bare = {"kind": kind, "summary": "Something"}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(bare, JOURNAL)
    complaint, _, example = text("journal", fails=True, **bare).partition("would be accepted: ")
    assert "--" not in complaint
    jsonschema.validate(json.loads(example), JOURNAL)
    assert rows("journal", **json.loads(example))[0]["id"]


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("note", {}, "use one of journal"),
        ("search", {"words": "x"}, "the arguments are query"),
        ("search", {"query": "x", "limit": "many"}, "limit: 'many' is not of type 'integer'"),
        ("journal", {"kind": "plan", "summary": "x" * 9000}, "too long"),
        ("blame", {"path": "../elsewhere"}, "outside the repository"),
        ("blame", {"path": "a\0b"}, "NUL"),
        ("blame", {"path": "app.py", "start": 9}, "lines 1 to 2"),
        ("show", {"id": "ffff"}, "no record starts with"),
        ("task", {"action": "block", "task": "x"}, "block needs note"),
    ],
)
def test_an_error_says_how_to_mend_the_call(repo, tool, arguments, remedy):
    reply = text(tool, fails=True, **arguments)
    assert remedy in reply
    assert len(reply) < 500


def test_reading_tools_find_what_was_written_and_keep_to_their_budget(repo):
    written = [rows("journal", **DEAD_END | {"summary": f"Queue {n}"})[0]["id"] for n in range(8)]
    assert rows("search", query="queue", kinds="dead_end", limit=1)[0]["state"] == "fresh"
    assert rows("blame", path="app.py", start=2)[-1]["records"] == [key[:10] for key in written]
    for tool, arguments in (("search", {"query": "queue"}), ("blame", {"path": "app.py"})):
        assert "left_out" in text(tool, budget=300, **arguments)
        assert tokens(text(tool, budget=300, **arguments)) <= 300
    assert "Queue 7" in text("brief", paths=["app.py"], budget=300)
    assert tokens(text("brief", budget=200)) <= 200


def test_a_long_debrief_stays_local_and_is_shown_in_parts(world, repo):
    body = "# Handoff\n\n" + "What happened, at length: é\n" * 150
    (stored,) = rows("debrief", body=body)
    assert not world.origin.git("for-each-ref", "refs/agent")
    whole, offset = "", 0
    while offset is not None:
        reply = text("show", id=stored["id"][:8], offset=offset, budget=1000)
        assert tokens(reply) <= 1000
        part, _, rest = reply.partition("\n")
        whole, offset = whole + part, json.loads(rest or "{}").get("offset")
    assert json.loads(whole)["body"] == body
    assert rows("sync")[0]["published"] == 2


def test_tasks(repo):
    (first,) = rows("task", action="add", title="Design", ticket="T-1")
    rows("task", action="add", title="Build", depends_on=[first["id"]])
    assert [task["title"] for task in rows("tasks", ready=True)] == ["Design"]
    assert rows("task", action="done", task="T-1")[0]["status"] == "done"
    assert [task["title"] for task in rows("tasks", ready=True)] == ["Build"]


def test_the_hook_before_a_call_names_its_session(repo, agent):
    entries = {name: {"kind": "plan", "summary": f"By {name}"} for name in ("left", "right")}
    for name, entry in entries.items():
        agent(repo, "gemini", name).send(
            "before", tool_name="mcp_agentgit_journal", tool_input=entry
        )
    for entry in entries.values():
        rows("journal", client="gemini-cli-mcp-client", **entry)
    written = {(row["agent"], row["session"], row["summary"]) for row in repo.rows("log")}
    assert written == {("gemini", "left", "By left"), ("gemini", "right", "By right")}


def test_read_only_mode_offers_and_allows_only_reading(repo, monkeypatch):
    rows("journal", **DEAD_END)
    monkeypatch.setenv("AGENTGIT_READ_ONLY", "1")
    assert set(Connection("dev").tools()) == {name for name in TOOLS if not TOOLS[name].writes}
    assert "read-only" in text("journal", fails=True, **DEAD_END)
    assert "read-only" in text("sync", fails=True)
    assert len(rows("search", query="queues")) == 1


def test_a_final_outcome_is_not_published(world, repo):
    rows("journal", kind="outcome", summary="It works", passed=True, final=True)
    assert not world.origin.git("for-each-ref", "refs/agent")
    assert rows("sync")[0]["published"] == 1


def test_a_clone_that_never_fetched_is_told_to_call_sync(world, repo):
    world.clone("new", init=False)
    reply = Connection("new").call("tasks", {}, "claude-code", {})
    assert json.loads(reply.text.splitlines()[-1]) == {
        "warning": "this clone has never fetched records; call `sync`"
    }


def test_search_finds_a_renamed_files_records(repo):
    (written,) = rows("journal", **DEAD_END)
    repo.git("mv", "app.py", "shop.py")
    repo.git("commit", "-qm", "Rename")
    (found,) = rows("search", query="queue", paths=["shop.py"])
    assert (found["id"], found["state"]) == (written["id"][:10], "fresh")
