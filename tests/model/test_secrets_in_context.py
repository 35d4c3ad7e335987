"""Secrets as pasted output and settings have them, and the ordinary text that looks like them."""

import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from store_support import every_object
from support import token

from agentgit.errors import AgentGitError
from agentgit.model import redact
from agentgit.model.redact import ProjectPattern, Redactor
from agentgit.system.cpu_limit import within_cpu_limit

REDACTOR = Redactor(home="/home/ann", root="/home/ann/shop")
WORD = "sword" + "fish"


def assert_masked(form, secret):
    once = REDACTOR.mask(form.replace("{}", secret), [])
    assert re.sub(redact.MASK, "{}", once) == form, secret
    assert REDACTOR.mask(once, []) == once


@pytest.mark.parametrize(
    "form",
    [
        "\x1b[1m{}\x1b[0m",
        r"\u001b[38;5;2m{}\u001b[0m",
        "^[[32m{}^[[0m",
        r'{"out": "keys:\n{}\tnext"}',
        r"a\\n{}",
        r"a\u003d{}",
        "plain\n?q=a%3D{}&b=1\nplain",
        "?q=a%2520{}",
    ],
)
def test_a_token_after_an_escape(form):
    for prefix in ("sk-ant-api03-", "glpat-", "npm_"):
        assert_masked(form, token(prefix, 40))


def test_a_token_with_escapes_inside():
    assert_masked("found \x1b[31m{} here", token("ghp_\x1b[m\x1b[K"))
    assert_masked("?next=https%3A%2F%2Fme%3A{}%40db", quote(token("a!", 9)))


@pytest.mark.parametrize(
    "form", ["client-key-data: {} next", "https://me:{}@db/x", "curl -u me:{} db", "DB_PASS={} run"]
)
def test_a_long_value_is_masked_whole(form):
    assert_masked(form, token("", 20_000))


def test_a_wrapped_value_is_masked_whole():
    lines = [token("", length, seed) for seed, length in enumerate((64, 64, 64, 20))]
    assert_masked("client-key-data: |\n  {}\nuser: me", "\n  ".join(lines))


CERTAIN_FORMS = [
    'DB_PASSWORD="{}"',
    "DB_PASS={} make run",
    "PGPASSWORD={} psql",
    "db:\n  password: {}\n  port: 5432",
    "spring.datasource.password={}",
    '{"user": "me", "password": "{}", "port": 1}',
    r'"{\"dbPassword\":\"{}\"}"',
    "'password' => '{}',",
    "<password>{}</password>",
    "- name: DB_PASSWORD\n  value: {}",
    "Server=db;Pwd={};Database=shop",
    "https://db/login?user=me&password={}&next=1",
    "postgres://app:{}@db/x",
    "smtp://me@example.com:{}@mail",
    "docker login -u me --password {}",
    "docker login -u me -p {} registry",
    "deploy --db-password={} now",
    "mysql -u root -p{} shop",
    "sshpass -p '{}' ssh db",
    "redis-cli -h db -a {} ping",
    "CREATE USER me IDENTIFIED BY '{}';",
]


@pytest.mark.parametrize("form", CERTAIN_FORMS)
def test_a_password_beside_its_name(form):
    for seed in range(10):
        for secret in (token("", 14, seed), token("$", 14, seed), token("x7(K;)", 8, seed)):
            assert_masked(form, secret)
    assert_masked(form, WORD)


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("postgres://app:{}@db/x", token("b/", 14)),
        ("The password is {}.", WORD + "42"),
        ("machine db login me password {}", token("", 10)),
        ("SECRET_KEY = '{}'", token("a(b)*&", 20)),
        ('passphrase: "{}"', f"a {WORD} with staples"),
    ],
    ids=range(5),
)
def test_other_passwords(form, secret):
    assert_masked(form, secret)


def test_a_field_is_masked_by_its_name():
    fields = {"env": {"DB_PASSWORD": WORD, "apiKey": token("", 30)}, "import_key": "0a1b" * 4}
    masked = REDACTOR.mask(fields, [])
    assert set(masked["env"].values()) == {"[REDACTED:named-secret]"}
    assert masked["import_key"] == fields["import_key"]
    assert REDACTOR.mask(masked, []) == masked


@pytest.mark.parametrize(
    "text",
    [
        "GET /Users/123/orders returns 404",
        "POST /Users/alice/orders, and the route /home/recent/ is slow",
        "/home/feed/ and /Users/bo/{id} and /home/shop/items?page=2",
        "The password is base64-encoded first, and the password was SHA-256",
        "Open http://localhost:3000?email=a@example.com",
        "http://localhost:5173/@vite/client and http://localhost:${port}/a@b",
        "ssh://git@example.com:team/shop@v1 and docker://shop:latest@sha256:0a1b",
        "postgresql://user:password@host:5432/db amqp://guest:guest@rabbit",
        "https://me:$TOKEN@db https://me:<password>@db https://me:YOUR_PASSWORD@db",
        "AKIAIOSFODNN7EXAMPLE ghp_" + "x" * 36 + " sk-" + "X" * 40,
        "curl -u user:password db",
        "mysql://scott:tiger@db and mysql://u:p@db and PG_PASSWORD=mysecretpassword",
        'f"port=3306;password={password};" and "secret: "+longRandomValue2',
        "You can now pass :func:`with2x` to it",
        "def login(user: str, password: Optional[str] = None)",
        "connect(password=db_password, passwd=settings.DB_PASSWORD)",
        'password: "${DB_PASSWORD}" or password: "{{ vault_password }}" or PASSWORD=$dbPassword',
        'password: "Enter your password"',
        "The --password flag is gone; use --password-stdin",
        "pass: 120, fail: 0. First pass: tokenizing",
        "PWD=/srv/shop and mysql -p shop",
    ],
)
def test_ordinary_text_is_kept(text):
    assert REDACTOR.mask(text, []) == text


@pytest.mark.parametrize("key", ["patterns", "allow"])
def test_a_pattern_that_backtracks_is_stopped(desk, monkeypatch, key):
    monkeypatch.setattr(redact, "_PATTERN_SECONDS", 0.05)
    desk.write(".agentgit.yaml", f"redact:\n  {key}: ['(\\w+)+!']\n")
    said = desk.refused("journal", "finding", f"Saw {token(length=60)}")
    assert r"(\\w+)+!' takes too long" in said
    assert b"Saw " not in every_object(desk.clone)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_is_stopped_in_any_thread(monkeypatch):
    monkeypatch.setattr(redact, "_PATTERN_SECONDS", 0.05)
    redactor = Redactor([ProjectPattern("ours", re.compile("(a+)+!"))], time_limit=within_cpu_limit)
    with ThreadPoolExecutor() as pool:
        assert pool.submit(redactor.mask, "b aa!", []).result() == "b [REDACTED:ours]"
        with pytest.raises(AgentGitError, match="takes too long"):
            pool.submit(redactor.mask, "a" * 80, []).result()
