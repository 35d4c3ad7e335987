import base64
import random
import re

import pytest
from measure_redaction import catch_rates
from store_support import every_object, opened
from support import token

from agentgit.errors import AgentGitError
from agentgit.model.redact import Redactor
from agentgit.model.secret_patterns import LONG_WORD, PATTERNS, PREFIXED, RULES_WITH_SPACES

VALUE, HEX = token("", 32), random.Random(1).randbytes(20).hex()
ARMOUR = "-----{} RSA PRIVATE " + "KEY-----"
KEY = "\n".join([ARMOUR.format("BEGIN"), token("", 64), token("", 64), ARMOUR.format("END")])


def masked(text, redactor=None):
    return (redactor or Redactor()).mask(text, [])


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("Used {}.", token()),
        ("{}\nThen it worked", KEY),
        ("https://bot:{}@example.com/x", token("p!", 8)),
        ("export ACME_API_KEY={} && run", HEX),
        ('"clientSecret": "{}",', VALUE),
        ("The token is {}, I think", VALUE),
        ("**Password:** `{}`", "hunter" + "22"),
        ("curl -u bot:{} example.com", token("", 10)),
        ("Authorization: Basic {}", base64.b64encode(VALUE.encode()).decode()),
    ],
    ids=range(9),
)
def test_a_secret_is_masked_and_nothing_around_it(form, secret):
    once = masked(form.format(secret))
    assert re.sub(r"\[REDACTED:[\w-]+\]", "{}", once) == form
    assert masked(once) == once


def test_every_prefix_is_caught_but_not_its_placeholder():
    for _, least, prefixes in PREFIXED:
        for prefix in prefixes.split():
            assert masked(f"({token(prefix, least + 4)})").startswith("([REDACTED:"), prefix
            assert not Redactor().find(prefix + "x" * least), prefix


@pytest.mark.parametrize(
    "text",
    [
        f"Reverted {HEX}, whose cache key: {HEX} was stale",
        "api_key = os.environ['ACME_API_KEY']",
        "password = settings.DATABASE_PASSWORD_2",
        "token = self.tokenizer.next_token()",
        "secret_name: production-database-credentials",
        "API_KEY=${ACME_API_KEY} or API_KEY=your_api_key_goes_here",
        "hf_hub_download_with_retries_and_progress_bar is slow",
        "authenticator = OAuth2PasswordBearerWithCookie",
        "Authorization: Basic authentication is off",
        "See src/auth/token_v2/refresh.py:120 and keyboard=qwerty12345678",
    ],
)
def test_ordinary_talk_is_left_alone(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See /home/ann/shop/src/a.py:3", "See src/a.py:3"),
        ("Ran in /home/ann/shop.", "Ran in .."),
        ("`/home/ann/shop-old/a` and /home/ann", "`~/shop-old/a` and ~"),
        ("PATH=/bin:/Users/bo/bin file:///home/bo/a", "PATH=/bin:~/bin ~/a"),
        (r"C:\Users\Bo Li\a.txt", r"~\a.txt"),
        ("https://example.com/home/ann/a src/home/ann/a", None),
    ],
)
def test_home_folders_are_made_relative(text, expected):
    assert masked(text, Redactor(home="/home/ann", root="/home/ann/shop")) == (expected or text)


def test_project_patterns_and_allow_lists_leave_ids_and_anchors_whole(repo):
    sample = token(seed=2)
    config = f"""redact:
      patterns:
        Ticket: 'pin (?P<secret>\\d{{4}})'
        hex: '[0-9a-f]{{8,}}|summary|\\d\\d:\\d\\d'
      allow: {sample}
    """
    repo.write(".agentgit.yaml", config)
    first = repo.journal("First")
    said = f"pin 4711, {HEX} and {sample} in {repo.path}/app.py"
    second = repo.journal(said, "--at", "app.py:1-2", "--depends-on", first)
    shown = repo.json("show", second)
    assert shown["summary"] == f"pin [REDACTED:ticket], [REDACTED:hex] and {sample} in app.py"
    assert (shown["prev"], shown["links"]) == (first, {"depends_on": [first]})
    assert (shown["head"], shown["state"]) == (repo.git("rev-parse", "HEAD"), "fresh")
    assert "line 2" in repo.refused("debrief", "-", stdin="Done\nwith pin 4711")
    assert b"pin 4711" not in every_object(repo)


@pytest.mark.parametrize("value", ["{patterns: ['(']}", "{patterns: 'a*'}", "{alow: a}", "[a]"])
def test_a_bad_section_is_refused_by_its_line(world, value):
    world.at(".").git("init", "-q", "solo")
    world.at("solo").write(".agentgit.yaml", f"# Ours\nredact: {value}")
    with pytest.raises(AgentGitError, match=r"\.agentgit\.yaml:2: redact"):
        opened(world.at("solo")).redactor  # noqa: B018


def test_the_measurement_tells_a_catch_from_a_miss():
    known = {"id": "known", "regex": r"\b(npm_(?i)[a-z0-9]{36})"}
    unknown = {"id": "unknown", "regex": r"(zzz-[a-z0-9]{30})"}
    expected = {"known": [True] * 5, "unknown": [False] * 5}
    rates = catch_rates([known, unknown], 5)
    assert rates == {"known by shape": expected, "the same, after an escape": expected}


def test_no_rule_is_lost_by_looking_at_long_words_first():
    for _, least, prefixes in PREFIXED:
        assert least + min(map(len, prefixes.split())) >= LONG_WORD
    for rule, _, pattern in PATTERNS:
        if rule not in RULES_WITH_SPACES:
            assert re._parser.parse(pattern).getwidth()[0] >= LONG_WORD, rule
            assert " " not in pattern and r"\s" not in pattern, rule
