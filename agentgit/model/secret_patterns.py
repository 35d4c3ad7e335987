"""What secrets look like."""

import re

# A vendor's name, the least length of what follows its prefix, and its prefixes.
PREFIXED = (
    ("1password-token", 30, "ops_eyJ A3-"),
    ("adobe-secret", 30, "p8e-"),
    ("age-key", 50, "AGE-SECRET-KEY-1"),
    ("alibaba-key", 16, "LTAI"),
    ("artifactory-token", 55, "AKCp cmVmd"),
    ("atlassian-token", 60, "ATATT3 ATCTT3"),
    ("aws-bedrock-key", 28, "ABSK bedrock-api-key-"),
    ("brevo-key", 60, "xkeysib-"),
    ("clojars-token", 50, "CLOJARS_ clojars_"),
    ("databricks-token", 32, "dapi"),
    ("digitalocean-token", 60, "dop_v1_ doo_v1_ dor_v1_"),
    ("docker-token", 24, "dckr_pat_ dckr_oat_"),
    ("doppler-token", 40, "dp.pt. dp.st. dp.sa. dp.ct."),
    ("dynatrace-token", 60, "dt0c01."),
    ("facebook-token", 90, "EAA"),
    ("fly-token", 40, "fo1_ fm1a_ fm1r_ fm2_"),
    ("gitlab-token", 20, "glpat- glrt- gldt- glcbt- glffct- glft- glimt- glagent- gloas- glptt-"),
    ("gitlab-token", 20, "glsoat- GR1348941"),
    ("google-token", 24, "GOCSPX- ya29."),
    ("grafana-token", 32, "glc_ glsa_ eyJrIjoi"),
    ("heroku-key", 36, "HRKU-"),
    ("huggingface-token", 34, "hf_ api_org_"),
    ("jwt", 60, "ZXlK"),
    ("linear-key", 36, "lin_api_"),
    ("model-api-key", 36, "gsk_ pplx- xai- r8_ nvapi-"),
    ("new-relic-key", 19, "NRAK- NRII- NRJS-"),
    ("notion-token", 40, "ntn_"),
    ("npm-token", 36, "npm_"),
    ("openshift-token", 40, "sha256~"),
    ("payment-key", 12, "FLWSECK- FLWSECK_TEST- sq0atp- sq0csp- whsec_"),
    ("payment-key", 22, "EAAA"),
    ("planetscale-token", 32, "pscale_tkn_ pscale_pw_ pscale_oauth_"),
    ("postman-key", 50, "PMAK-"),
    ("pulumi-token", 40, "pul-"),
    ("pypi-token", 50, "pypi-AgE"),
    ("rubygems-key", 48, "rubygems_"),
    ("sendgrid-key", 60, "SG."),
    ("settlemint-token", 16, "sm_aat_ sm_pat_ sm_sat_"),
    ("sentry-token", 60, "sntrys_ sntryu_"),
    ("service-token", 26, "API- ico- pnu_ rdme_ fio-u- tk-us- s-s4t2 sbp_ tskey- figd_ nfp_"),
    ("shipping-key", 40, "EZAK EZTK shippo_live_ shippo_test_ duffel_live_ duffel_test_"),
    ("shopify-token", 32, "shpat_ shpca_ shppa_ shpss_"),
    ("sonar-token", 40, "squ_ sqp_ sqa_"),
    ("sourcegraph-token", 40, "sgp_"),
    ("vault-token", 24, "hvs. hvb. hvr."),
)

# A name, lower-case words of which one must be present, and a pattern whose first group is the
# secret. The words spare a journal write from compiling patterns that cannot match.
PATTERNS = (
    (
        "private-key",
        ("private key",),
        r"(?i)(-----BEGIN[ A-Z0-9_-]{0,100}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]|-(?!----)){32,}+-----END [A-Z0-9 _-]{0,50}?-----"
        r"|(?:[\w\s+/=:,\\>#*\"'.]|-(?!----)){32,}+))",
    ),
    (
        "github-token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"(gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{50,})",
    ),
    (
        "aws-access-key",
        ("akia", "asia", "abia", "acca", "a3t"),
        r"(?<![A-Z0-9])((?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16})(?![A-Z0-9])",
    ),
    (
        "aws-secret-key",
        ("aws_secret",),
        r"(?i)aws_secret\w{0,20}[\"']?\s{0,9}[=:]\s{0,9}[\"']?([A-Za-z0-9/+]{40,})",
    ),
    ("azure-secret", ("q~",), r"(?<![\w~.])([\w~.]{3}\dQ~[\w~.-]{31,})"),
    (
        "slack-token",
        ("xox", "xapp-"),
        r"(?i)((?:xoxe\.)?(?:xox[abeoprs]|xapp)-(?=[a-z-]{0,40}\d)[a-z0-9-]{12,})",
    ),
    (
        "webhook",
        ("hooks.slack.com", "/webhookb2/", "/api/webhooks/"),
        r"(?:hooks\.slack\.com/[a-z]{1,12}|/webhookb2|discord(?:app)?\.com/api/webhooks)"
        r"/([\w/@+-]{20,})",
    ),
    ("model-api-key", ("sk-",), r"(?<![A-Za-z0-9-])(sk-(?=[\w-]{0,200}[A-Z0-9])[\w-]{32,})"),
    (
        "stripe-key",
        ("k_live_", "k_test_", "k_prod_"),
        r"(?<![A-Za-z])([sr]k_(?:live|test|prod)_(?=[a-z]{0,99}[A-Z0-9])[A-Za-z0-9]{10,})",
    ),
    ("google-api-key", ("aiza",), r"(AIza[\w-]{35,})"),
    ("twilio-key", ("sk",), r"(?<![A-Za-z0-9])(SK[0-9a-fA-F]{32})\b"),
    ("telegram-token", (":aa",), r"(?<!\d)(\d{5,16}:AA[\w-]{33,})"),
    ("terraform-token", (".atlasv1.",), r"([A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,})"),
    ("airtable-token", ("pat",), r"\b(pat[A-Za-z0-9]{14}\.[a-f0-9]{64})"),
    ("harness-key", ("pat.", "sat."), r"\b([ps]at\.[\w-]{22}\.\w{24}\.\w{20})"),
    ("cloudflare-key", ("v1.0-",), r"\b(v1\.0-[a-f0-9]{24}-[a-f0-9]{146})"),
    ("maxmind-key", ("_mmk",), r"\b([A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk)"),
    ("facebook-token", ("|",), r"(?<!\d)(\d{15,16}\|[\w-]{27,})"),
    ("session-cookie", ("_session=",), r"(_[a-z]{1,20}_session=(?=[a-z]{0,31}\d)[0-9a-z]{32,})"),
    ("jwt", ("eyj",), r"(?<![\w-])(eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,})"),
    ("bearer-token", ("bearer ",), r"(?i)bearer (?=[\w.+/-]{0,200}\d)([\w.+/%-]{24,}=*)"),
    (
        "authorization",
        ("authorization",),
        r"(?i)authorization[\"']?:[ \"']{0,5}(?:basic|token|api-?key) {1,5}"
        r"(?-i:(?![A-Z]?[a-z]+\b|[A-Z_]+\b))([\w.+/=~-]{8,})",
    ),
    (
        "password",
        ("curl",),
        r"\bcurl\b[^\n]{0,300}?\s(?:-u|--user)[ =]{0,3}[\"']?[^\s:\"']{0,100}:"
        r"([^\s\"'`]{4,})",
    ),
)

# The rules of `PATTERNS` that can match a space. Any other match, and any token with one of the
# prefixes above, lies within one long word. Prose has few of those, so they are looked at first.
RULES_WITH_SPACES = ("private-key", "aws-secret-key", "bearer-token", "authorization", "password")
LONG_WORD = 16

# Without one of these in it, a text needs no search for a password, or no decoding.
PASSWORD_NAMES = ("pass", "pw", "secret", "identified by")
PASSWORD_PROGRAMS = ("mysql", "mariadb", "sshpass", " login", "mongo", "redis-", "sqlcmd", "ldap")
ESCAPE_SIGNS = ("\\", "%", "\x1b", "^[")

# A value after a name that says what it is: `API_KEY=...`, `"token": "..."`, `password is ...`.
NAMING_WORDS = ("key", "token", "secret", "pass", "pwd", "credential", "auth")
NAMED = (
    r"(?i)(key|token|secret|pass(?:word|wd|phrase)?|pwd|credential|auth)s?(?![a-z]{2})[\w-]{0,20}+"
    r"(?:[\"'`\]*]{0,3}[ \t]{0,9}(?:[:?]?=>?|:|value=)[ \t*]{0,9}"
    r"(?:[|>]-?\r?\n[ \t]{1,40})?| is | )"
    r"([\"'`]?)(?=([\w!#%&+./:=@^~-][\w!#$%&*+./:=?@^~-]{5,999}+))"
)
# A value is judged by its start. A long one may go on past that, and on further lines of base64.
LONG_VALUE = 60
REST_OF_LONG_VALUE = (
    r"(?:[.:!?]*+[\w#$%&*+/=@^~-]++)*+"
    r"(?:(?:\r?\n[ \t]*+[A-Za-z0-9+/]{60,}+=*+(?!\S))++"
    r"(?:\r?\n[ \t]*+[A-Za-z0-9+/]++=*+(?=\r?\n|$))?"
    r"|\r?\n[ \t]*+[A-Za-z0-9+/]++=++(?!\S))?"
)
_NEXT_PARAMETER = r"&[a-z_]{1,30}="  # in a URL
_HARMLESS_KEYS = (
    r"(?i)(cache|primary|foreign|public|pub|sort|partition|idempotency|lookup|hash|row|object|gpg"
    r"|pgp|mon|hot|page|next|continuation|cancellation)[ _-]?$"
)
_WORDS = (
    r"(?<![A-Za-z0-9])(?:[A-Z]?[a-z]{2,14}|[A-Z]{2,14})\d{0,3}(?![A-Za-z0-9])"
    r"|[A-Z]?(?:[b-df-hj-np-tv-z]{0,2}[aeiouy]{1,2}){1,9}[b-df-hj-np-tv-z]{0,3}(?<=[a-z]{3})(?![a-z])"
)


def looks_random(text: str) -> bool:
    """Whether it was drawn by a machine: neither words, a number, nor a row of x's."""
    sample = text[:200]
    plain = re.sub(r"[^A-Za-z0-9]", "", sample)
    if plain.isdigit() or len(set(plain)) < min(8, len(plain) // 2 + 1):
        return False
    if not plain.lower().strip("0123456789abcdef"):
        return True
    letters_in_words = sum(map(len, re.findall(_WORDS, sample)))
    return 2 * letters_in_words < len(plain)


def named_secret(match: re.Match[str]) -> str | None:
    """The secret in a match of `NAMED`, if its value is one."""
    word = match[1].lower()
    is_quoted = bool(match[2])
    value = match[3] if is_quoted else re.split(_NEXT_PARAMETER, match[3])[0].rstrip(".:!?")
    before = match.string[max(0, match.start() - 14) : match.start()]
    is_call_or_subscript = match.string.startswith(("(", "["), match.end(3))
    if is_call_or_subscript or "://" in value or value.startswith(("./", "../", "~/", "--")):
        return None
    is_assigned = "=" in match[0] or ":" in match[0]
    if word in ("key", "token") and re.search(_HARMLESS_KEYS, before):
        return None
    # With no more said than "key" or "token", plain hex is more likely a commit or a checksum.
    is_qualified = word == "secret" or re.search(r"(?i)([a-z0-9][_-]?|api |access )$", before)
    is_long_token = word == "token" and len(value) >= 32
    is_hex = not value.lower().removeprefix("0x").strip("0123456789abcdef-.")
    if is_hex and not (is_qualified and is_assigned) and not is_long_token:
        return None
    if not is_assigned and (word in ("pass", "auth") or "/" in value or len(value) < 20):
        return None
    return value if len(value) >= 12 and looks_random(value) else None
