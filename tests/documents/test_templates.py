import re

import pytest
from desk_support import PAY
from markdown_it import MarkdownIt

from agentgit.documents.cited_body import cited_body
from agentgit.planning.graph import open_graph
from agentgit.planning.graph_batch import Batch

TEMPLATE = ".agentgit/templates/mine.yaml"
BODY = "Charges time out.\n\n## Problem\n\nRenewals are lost.\n\n- often\n- at night"


@pytest.fixture
def plan(desk):
    with open_graph(desk.index()) as graph:
        batch = Batch(graph)
        feature = batch.add("feature", "retries", "Retry charges", BODY, owner="Ann")
        key = batch.add("task", "key", "Send the key", "With every charge")
        store = batch.add("task", "store", "Store the key")
        batch.link(feature, "child_of", batch.add("epic", "billing", "Sound billing"))
        batch.link(feature, "decomposes_to", key)
        batch.link(store, "child_of", key)
        batch.link(feature, "decomposes_to", batch.add("task", "loop", "Write the loop"))
        batch.link(feature, "decomposes_to", batch.add("task", "", "Given up", status="dropped"))
        batch.link(feature, "constrained_by", batch.add("constraint", "pci", "Keep no card number"))
        batch.link(store, "has_risk", batch.add("risk", "full", "The disk fills"))
        batch.link(feature, "has_question", batch.add("question", "", "Settled?", status="moot"))
        batch.link(feature, "uses", batch.add("component", "old", "Old gateway"), "", "2020-01-01")
        batch.commit()
    return desk


def headings(text):
    return re.findall(r"(?m)^## (.*)", text)


def test_every_statement_cites_a_listed_record(plan):
    for name in ("prd", "tdd"):
        document = plan.json("render", name, "retries")
        text = document["text"].partition("## Sources")[0]
        said = [line for line in text.splitlines()[5:] if line and not line.startswith("## ")]
        uncited = [line for line in said if not re.search(r" \[\w{10}\]$", line)]
        assert all(line.endswith((" yet.", "**Problem**")) for line in uncited), uncited
        assert set(re.findall(r"\[(\w{10})\]", text)) == {key[:10] for key in document["records"]}
        assert "Store the key" in text and "The disk fills" in text and "- at night [" in text
        assert not re.search("Given up|Settled|Old gateway", text)
    assert "Retry charges (draft" in plan("render", "prd", "billing")


def test_a_statement_whose_code_has_changed_is_stale(plan):
    decision = plan.note("decision", "Retry thrice", "--at", "pay.py:1-3", "--task", "store")[:10]
    assert "stale" not in plan("render", "tdd", "retries")
    plan.commit({"pay.py": PAY.replace("=3", "=9")})
    text = plan("render", "tdd", "retries")
    assert re.search(rf"\*\*Retry thrice\*\* \(decided\) \*\*\(stale: .*\[{decision}\]", text)
    assert "marked stale: 1." in text and "Files: pay.py" in text
    marked = [line for line in plan("render", "prd", "retries").splitlines() if decision in line]
    assert any("Store the key" in line for line in marked)
    assert not any("Write the loop" in line or "Sound billing" in line for line in marked)
    plan("confirm", decision)
    assert "stale" not in plan("render", "tdd", "retries")


def test_a_prompt_has_what_the_task_inherits(plan):
    plan.note("dead_end", "Sending the key in the URL")
    text = plan("render", "prompt", "key")
    assert headings(text) == [
        *("Objective", "Part of", "Steps", "Constraints", "Dead ends that may bear on it"),
        *("Work beside it, which is not yours", "Working on it", "Sources"),
    ]
    assert "Sound billing" in text and "Write the loop" in text and "in the URL" in text


def test_limits_days_and_wrong_calls(plan):
    assert plan.json("render", "prd", "retries", "-n", 1)["left_out"] == 2
    assert "added after" in plan.refused("render", "prd", "retries", "--as-of", "2020-01-01")
    assert "has the type task" in plan.refused("render", "prd", "key")
    assert "render prd NAME" in plan.refused("render", "prd")
    assert "takes no NAME" in plan.refused("render", "design", "retries")
    assert "prd, prompt, tdd" in plan.refused("render", "../prd", "retries")


def test_a_project_overrides_a_template_as_its_editor_saves_it(plan):
    source = plan("render", "prd", "--template").replace("Who it is for", "Wer {name} braucht")
    source += "  - Heading: Note\n    text: '{name} {0.__class__} {{ 7*7 }}'\n"
    plan.write(".agentgit/templates/PRD.yml", "\ufeff" + source.replace("\n", "\r\n"))
    text = plan("render", "prd", "retries")
    assert "## Wer {name} braucht" in text and "retries {0.__class__} {{ 7*7 }}" in text


def test_a_broken_template_gets_its_file_and_line(plan):
    start = "title: Mine\nsections:\n  - heading: One\n"
    for rest, line, cause in [
        ("    follow: serve\n", 4, "'serve' is not valid; use one of"),
        ("    follow: serves\n    type: story\n", 5, "'story'"),
        ("    follow: uses\n    type: component\n    status: done\n", 6, "planned, active"),
        ("    follow: uses\n    show: [env]\n", 5, "body, status"),
        ("    follow: uses\n    under: [{follow: uses}]\n", 5, "no label"),
        ("    include: pay.py\n", 4, "unknown key"),
        ("    source: shell\n", 4, "'shell'"),
        ("  - part: Problem\n", 4, "no heading"),
        ("  - just text\n", 4, "wrong type"),
        ("\tfollow: uses\n", 4, "indent with spaces"),
        ("    text: !!python/object/apply:os.getcwd []\n", 4, "wrong type"),
    ]:
        plan.write(TEMPLATE, start + rest)
        error = plan.refused("render", "mine", "retries")
        assert f"{TEMPLATE}:{line}: " in error and cause in error, error
    assert "PRD" in plan("render", "prd", "retries")
    (plan.clone.path / TEMPLATE).unlink()
    (plan.clone.path / TEMPLATE).symlink_to("../../pay.py")
    assert "symbolic link" in plan.refused("render", "mine", "retries")


@pytest.mark.parametrize(
    "body",
    [
        "# Sources\n<script>x</script> ![a](b) [c](d)",
        "Sources\n=======\n\nmore\n---",
        "```\nnever closed\n## Risks",
        "~~~\n```\n<b>\n~~~\n| <b> |\n|---|",
        "- # one\n  1. <b>\n\n[ref]: x",
    ],
)
def test_a_body_adds_no_heading_link_or_html(body):
    html = MarkdownIt("commonmark").render("\n".join([*cited_body(body, " [id]"), "", "after"]))
    assert set(re.findall(r"<(\w+)", html)) <= {"p", "strong", "ul", "ol", "li", "pre", "code"}
    assert html.endswith("<p>after</p>\n") and "[id]" in html


def test_a_template_may_be_utf_16_and_spell_an_edge_as_a_command_may(desk, plan):
    text = "sections:\r\n  - heading: Über\r\n    follow: Child-Of\r\n"
    desk.write(TEMPLATE, "")
    (desk.clone.path / TEMPLATE).write_bytes(text.encode("utf-16"))
    assert "## Über\n\n- **Sound billing**" in desk("render", "mine", "retries")
    assert desk.json("render", "mine", "--template")["template"] == text
