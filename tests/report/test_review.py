"""Annotations, the posted digest, and the action that makes both."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml
from desk_support import PAY, Desk
from support import OTHER_AGENT

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools/review"
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
BROKEN = PAY.replace("retries=3", "retries=0")
ODD_NAME = "a b,c:100%.py"
CACHE = """def cached_price(product, store):
    if product.sku not in PRICES:
        PRICES[product.sku] = store.fetch_price(product.sku, region=product.region)
    price = PRICES[product.sku]
    return round(price * (1 + store.tax_rate), 2)
"""
needs_tools = pytest.mark.skipif(not TOOLS.exists(), reason="no actionlint; run `make tools`")


@pytest.fixture
def change(desk):
    """The last commit removes a decision's lines, and repeats a dead end."""
    desk.note("decision", "Say why: 100% [a](1) {0}", "--at", "pay.py:7-8")
    desk.write("tried.py", CACHE)
    desk.note("dead_end", "Cache prices", "--failure-mode", "x\n::error::y", "--at", "tried.py:1-5")
    (desk.clone.path / "tried.py").unlink()
    desk.commit({"pay.py": PAY.partition("    reason =")[0] + "    pass\n", ODD_NAME: CACHE})
    return desk


def test_github_annotations_are_on_their_lines_and_stay_text(change):
    repeat, stale = change("check", "HEAD", "--format", "github", "--strict", code=1).splitlines()
    assert repeat.startswith("::warning file=a b%2Cc%3A100%25.py,line=1,endLine=1,title=A dead")
    assert stale.startswith("::warning file=pay.py,line=7,endLine=7,")
    assert '100%25 [a](1) {0}"%0A  Because: "it is cheap"' in stale
    assert change("check", "HEAD", "--format", "github", "--dead-ends") == repeat + "\n"
    assert "give one" in change.refused("check", "--format", "github", "--json")
    change("hold", change.ids("log", "--kind", "decision")[0])
    assert change("check", "HEAD", "--format", "github") == repeat + "\n"


@needs_tools
def test_sarif_passes_its_schema(change):
    (schema,) = TOOLS.glob("package/lib/schemas/sarif-2.1.0*.json")
    log, empty = (json.loads(change("check", *a, "--format", "sarif")) for a in (["HEAD"], []))
    for each in (log, empty):
        jsonschema.validate(each, json.loads(schema.read_text()))
    assert empty["runs"][0]["results"] == []
    repeat, stale = log["runs"][0]["results"]
    assert (repeat["ruleId"], stale["ruleId"]) == ("repeated-dead-end", "stale-reason")
    place = repeat["locations"][0]["physicalLocation"]["artifactLocation"]
    assert place["uri"] == "a%20b%2Cc%3A100%25.py"
    assert r"\[a\](1) {{0}}" in stale["message"]["text"]


def test_a_post_is_refused_before_anything_is_sent(desk, tmp_path):
    post = ("digest", "HEAD", "--post")
    assert "add --pr" in desk.refused(*post)
    assert "add --repo" in desk.refused(*post, "--pr", "1")
    assert "add --host" in desk.refused(*post, "--url", "https://git.invalid")
    assert "add --post" in desk.refused("digest", "HEAD", "--pr", "1")
    assert "drop --held" in desk.refused(*post, "--held")
    (tmp_path / "event").write_text('{"pull_request": {"number": 7}}')
    ci = {
        "GITHUB_API_URL": "https://git.invalid/api/v1",
        "GITHUB_REPOSITORY": "acme/shop",
        "GITHUB_EVENT_PATH": str(tmp_path / "event"),
    }
    assert "acme/shop#7 at https://git.invalid/api/v1" in desk(*post, "--dry-run", env=ci)
    assert "add --pr" in desk.refused(*post, "--host", "github", "--dry-run", env=ci)
    for name, value in {"kind": "gitea", "url": "https://own.invalid", "place": "a/b"}.items():
        desk.git("config", f"agent.tracker.{name}", value)
    assert "a/b#2 at https://own.invalid/api/v1" in desk(*post, "--pr", "2", "--dry-run")


@needs_tools
def test_the_action_and_the_manuals_workflow_pass_actionlint(desk):
    manual = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/review.md").read_text(), re.DOTALL)[1]
    desk.write("action.yml", (ROOT / "action.yml").read_text())
    desk.write(".github/workflows/uses.yml", manual.replace("OWNER/agentgit@COMMIT", "./"))
    # actionlint reads steps only in workflows, so the action's are made into one.
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"review": job}}
    desk.write(".github/workflows/steps.yml", yaml.safe_dump(steps))
    env = os.environ | {"PATH": f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    lint = subprocess.run(["actionlint"], cwd=desk.clone.path, env=env, capture_output=True)
    assert lint.returncode == 0, lint.stdout.decode() + lint.stderr.decode()


def test_the_action_keeps_one_comment_on_a_forks_pull_request(world, desk, gitea):
    owner, stranger = gitea.user(), gitea.user()
    shop = owner.create_repository()
    desk.git("remote", "add", "origin", owner.url(shop))
    decision = desk.note("decision", "Retry three times", "--at", "pay.py:3", env=OTHER_AGENT)
    desk.git("push", "-q", "origin", "main")
    desk("push")
    base = desk.git("rev-parse", "HEAD")
    fork = stranger.fork(shop)
    desk.git("switch", "-qc", "work")
    head = desk.commit({"pay.py": BROKEN})
    desk("retire", decision, "--reason", "Retries hide faults")
    desk.git("push", "-q", stranger.url(fork), "work", "refs/agent/*:refs/agent/*")
    number = stranger.open_pull_request(shop, f"{stranger.name}:work")
    comments = f"repos/{shop}/issues/{number}/comments"
    stranger.api("POST", comments, body="Mine\n\n<!-- agentgit:digest -->")

    world.at(".").git("clone", "-q", "--depth=1", f"{gitea.url}/{shop}.git", "runner")
    runner = world.at("runner")
    env = {
        "NUMBER": str(number),
        "BASE": base,
        "HEAD": head,
        "HEAD_REPOSITORY": fork,
        "GITEA_TOKEN": owner.token,
        "COMMENT": "true",
        "SARIF": "",
        "STRICT": "true",
        "GITHUB_EVENT_NAME": "pull_request_target",
        "GITHUB_REPOSITORY": shop,
        "GITHUB_SERVER_URL": gitea.url,
        "GITHUB_API_URL": f"{gitea.url}/api/v1",
        "GITHUB_STEP_SUMMARY": str(world.root / "summary"),
        "RUNNER_TEMP": str(world.root),
    }
    script = ACTION["runs"]["steps"][-1]["run"]
    done = runner.run("bash", "-eo", "pipefail", "-c", script, env=env, check=False)
    assert b"Comment created" in done.stdout, done.stderr
    assert b"::warning file=pay.py,line=3," in done.stdout and done.returncode == 1
    assert (runner.path / "pay.py").read_text() == PAY
    theirs, ours = owner.api("GET", comments)
    assert "Retries hide faults" in ours["body"]
    assert (world.root / "summary").read_text() in ours["body"]

    post = ("--post", "--host", "gitea", "--url", gitea.url, "--repo", shop, "--pr", number)
    by_hand = Desk(runner)
    token = {"GITEA_TOKEN": owner.token}
    for action in ("updated", "unchanged"):
        assert by_hand.json("digest", "HEAD..HEAD", *post, env=token)["comment"]["action"] == action
    after = owner.api("GET", comments)
    assert [comment["id"] for comment in after] == [theirs["id"], ours["id"]]
    assert after[0]["body"] == theirs["body"] and "0 commits" in after[1]["body"]
    assert "GITEA_TOKEN is not set" in by_hand.refused("digest", "HEAD", *post)
    assert "refused the token" in by_hand.refused("digest", "HEAD", *post, env={"GITEA_TOKEN": "x"})
