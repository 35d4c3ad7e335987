from support import OTHER_AGENT


def test_two_clones_supersede_differently_until_a_later_record_settles_it(pair):
    dev, other = pair
    base = dev.note("decision", "Retry twice")
    dev("push")
    other("fetch")
    ours = dev.note("decision", "Retry thrice", "--supersedes", base)
    theirs = other.note("decision", "Never retry", "--supersedes", base, env=OTHER_AGENT)
    for desk in (dev, other, dev):
        desk("sync")
    conflict = {"cause": "supersedes", "about": base, "records": sorted([ours, theirs])}
    for desk in pair:
        standing = {r["id"]: r["conflicts"] for r in desk.json("brief")["records"]}
        assert standing == {ours: [conflict], theirs: [conflict]}
        assert desk.rows("lint", code=1)[0]["records"] == conflict["records"]

    one_sided = dev.note("decision", "Retry four times", "--supersedes", ours)
    assert dev.json("show", theirs)["conflicts"][0]["records"] == sorted([one_sided, theirs])
    last = dev.note("decision", "Once", "--supersedes", one_sided, "--supersedes", theirs)
    assert [r["id"] for r in dev.json("brief")["records"]] == [last]
    assert "conflicts" not in dev.json("show", base)
    dev("lint")


def test_agreeing_successors_are_no_conflict_but_a_confirmation_and_a_change_are(desk):
    base = desk.note("decision", "Retry twice", "--at", "pay.py:1-3")
    desk("confirm", base)
    desk("confirm", base, env=OTHER_AGENT)
    desk("lint")
    change = desk.note("decision", "Never retry", "--supersedes", base)
    assert "supersede" in desk("lint", code=1)
    desk("retire", change)
    desk("lint")


def test_a_contradiction_stands_through_a_confirmation_until_one_side_ends(desk):
    one = desk.note("finding", "The gateway is idempotent", "--at", "pay.py:3")
    two = desk.note("finding", "It charged twice", "--contradicts", one)
    assert "contradict each other" in desk("show", one)
    desk("confirm", one)
    assert two in desk.rows("lint", code=1)[0]["records"]
    desk.note("finding", "That was a test card", "--supersedes", two)
    assert desk("lint") == "No loose ends\n"


def test_show_draws_the_whole_thread_from_any_record_in_it(desk):
    question = desk.note("question", "How many retries?")
    answer = desk.note("finding", "Three suffice", "--answers", question)
    decision = desk.note("decision", "Retry thrice", "--depends-on", answer, "--at", "pay.py:1-3")
    later = desk.note("decision", "Retry once", "--supersedes", decision)
    alone = desk.note("finding", "Apart")
    thread = desk.json("show", answer)["thread"]
    assert [(step["id"], step["links"], step["stands"]) for step in thread] == [
        (question, {}, True),
        (answer, {"answers": [question]}, True),
        (decision, {"depends_on": [answer]}, False),
        (later, {"supersedes": [decision]}, True),
    ]
    drawn = desk("show", answer).partition("Thread")[2].splitlines()[1:]
    assert [row[0] for row in drawn] == list("o*|o|o|")
    assert desk.json("show", alone)["thread"] == []


def test_show_says_that_the_code_outranks_a_record_and_who_published_it(pair):
    dev, _ = pair
    key = dev.note("decision", "Retry thrice", "--at", "pay.py:1-3")
    assert dev.json("show", key)["published"] is None and "outranks" not in dev("show", key)
    dev("push")
    dev.commit({"pay.py": dev.clone.read("pay.py").replace("=3", "=0")})
    text = dev("show", key)
    assert "the code outranks a record" in text
    assert "Published: by Test Author <author@example.com>" in text and "(unsigned)" in text


def test_log_open_lists_unanswered_questions_and_standing_risks(desk):
    question, risk = desk.note("question", "Why?"), desk.note("risk", "Slow")
    (theirs,) = desk.plant({"kind": "risk", "summary": "Far", "author": "Kim <k@b.example>"})
    desk.note("finding", "So", "--answers", desk.note("question", "Answered?"))
    desk.note("finding", "Mended", "--supersedes", desk.note("risk", "Over"))
    assert desk.ids("log", "--open") == [risk, question, theirs]
    assert desk.ids("log", "--open", "-n", "1") == [risk]
    assert desk.ids("log", "--open", "--kind", "question") == [question]
    assert desk.ids("log", "--open", "--author", "K@B.example") == [theirs]


def test_odd_links_from_a_stranger_break_nothing(desk):
    (first,) = desk.plant({"kind": "decision", "summary": "First", "time": "2026-13-45T00:00:00Z"})
    loop = {"kind": "link", "summary": "Loop", "source": first, "links": {"supersedes": [first]}}
    odd = {"kind": "task", "summary": "Odd", "ticket": 5, "links": {"depends_on": ["", "x"]}}
    (task, *_) = desk.plant(odd, loop, {"kind": "session", "summary": "", "source": first})
    desk.plant({"kind": "outcome", "summary": "Odd", "task": task, "move": ["done"], "passed": "x"})
    for command in (
        *(("show", key) for key in (first, task)),
        *(("render", name) for name in ("decisions", "design", "requirements", "handoff")),
        *(("brief",), ("search", "first"), ("sessions",), ("stats",), ("task", "list")),
    ):
        assert desk(*command)
    assert {row["rule"] for row in desk.rows("lint", code=1)} == {"dangling-link"}
