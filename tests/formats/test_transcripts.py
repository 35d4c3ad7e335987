import json

BASE = "".join(f"SETTING_NUMBER_{number} = {number}\n" for number in range(20))
TRIED = """\
def price_of(item, catalogue):
    cached = PRICE_CACHE.get(item.sku)
    if cached is None:
        cached = catalogue.look_up(item.sku, currency=item.currency)
    return cached.amount
"""
KEPT = "def fresh(sku, shop):\n    return shop.ask_gateway(sku)\n"
PROMPT = "a private wish of the person"


def transcript(session, base, time):
    """A session on another machine tries some code, sees a test fail, and writes other code."""
    common = {"sessionId": session, "uuid": "u", "cwd": "/elsewhere/shop", "timestamp": time}

    def line(kind, content, **more):
        return json.dumps(common | {"type": kind, "message": {"content": content}} | more)

    def edit(old, new):
        result = {"filePath": "/elsewhere/shop/shop.py", "originalFile": old, "content": new}
        block = {"type": "tool_result", "tool_use_id": "e"}
        return line("user", [block], toolUseResult=result | {"structuredPatch": []})

    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": "pytest"}}
    result = {"type": "tool_result", "tool_use_id": "c", "is_error": True}
    lines = [
        line("user", PROMPT),
        edit(base, base + TRIED),
        line("assistant", [call]),
        line("user", [result | {"content": "Exit code 1\nFAILED test_sale_price"}]),
        '{"type": "something new"}',
        edit(base + TRIED, base + KEPT),
        '{"type": "us',
    ]
    return "\ufeff" + "\r\n".join(lines)


def test_sessions_give_authorship_and_attempts_that_are_held(world, repo, agent):
    repo.commit({"shop.py": BASE})
    repo.commit({"shop.py": f"{BASE}{KEPT}BY_A_PERSON = 'later'\n"})
    time = repo.git("log", "-1", "--format=%cI")
    folder = world.at(".")
    folder.write("past/ours.jsonl", transcript("ours", BASE, time))
    folder.write("past/copy.jsonl", transcript("ours", BASE, time))
    folder.write("past/theirs.jsonl", transcript("theirs", BASE.replace("SET", "GET"), time))

    said = repo.agent("import", "transcripts", "../past")
    for remark in ("as 2 records", "the line is torn", "unknown type", "a copy", "nothing shows"):
        assert remark in said
    lines = repo.json("blame", "shop.py")["lines"]
    assert [line["session"] for line in lines[-4:]] == [None, "ours", "ours", None]
    assert PROMPT not in repo.git("log", "-p", "refs/agent/journals")
    assert "test_sale_price" in str(agent(repo).edit("new.py", "", TRIED))

    repo.agent("push")
    assert not world.origin.git("for-each-ref", "refs/agent")
    repo.agent("release", "--session", "ours")
    assert "as 0 records" in repo.agent("import", "transcripts", "../past")
    repo.agent("push")
    assert "test_sale_price" in world.origin.git("log", "-p", "refs/agent/journals")


def test_a_path_that_is_not_there_is_refused(repo):
    assert "no file or folder" in repo.refused("import", "transcripts", "missing")
