import json

from formats import foreign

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


def test_entires_longest_transcript_is_read_and_a_dry_run_keeps_nothing(repo):
    repo.commit({"shop.py": BASE})
    repo.commit({"shop.py": BASE + KEPT})
    lines = transcript("e1", BASE, repo.git("log", "-1", "--format=%cI")).splitlines()
    parts = {"full.jsonl": "\n".join(lines[:3]), "full.jsonl.001": "\n".join(lines[3:])}
    for checkpoint, files in (("a" * 12, parts), ("b" * 12, {"full.jsonl": lines[0]})):
        folder = {f"0/{name}": text for name, text in files.items()}
        folder |= {"metadata.json": "{}", "0/metadata.json": '{"session_id": "e1"}'}
        foreign.put_ref(repo, f"refs/entire/checkpoints/{checkpoint[-2:]}/{checkpoint}", folder)

    def private_files():
        return [
            path
            for path in repo.path.glob(".git/agentgit/*/*")
            if "fingerprint" in str(path.parent.name)
        ]

    assert "as 2 records" in repo.agent("import", "transcripts", "entire", "--dry-run")
    assert not private_files()
    assert "a copy" not in repo.agent("import", "transcripts", "entire")
    assert private_files()
    assert foreign.writers(repo, "shop.py")[-2:] == ["e1", "e1"]
