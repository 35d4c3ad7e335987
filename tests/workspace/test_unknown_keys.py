import pytest


@pytest.mark.parametrize(
    ("config", "key", "command"),
    [
        ("telescope: {zoom: 2}", "telescope", ("journal", "finding", "It works")),
        ("records: {zoom: 2}", "records.zoom", ("debrief", "-")),
        ("search: {zoom: 2}", "search.zoom", ("search", "charge")),
    ],
)
def test_a_later_releases_key_warns_once(desk, config, key, command):
    desk.write(".agentgit.yaml", f"# Ours\n{config}\n")
    desk(*command, stdin="Done")
    assert desk.stderr.count(f".agentgit.yaml:2: {key}: unknown key, so it is ignored") == 1


def test_it_stops_no_commit_and_shows_in_doctor(world):
    repo = world.start({"a.txt": "a\n"})
    repo.commit({".agentgit.yaml": "telescope: true\nclients: {zoom: 2}\n"})
    found = [row for row in repo.rows("doctor") if row["check"] == "settings"]
    assert [(row["severity"], row["problem"].split(": ")[1]) for row in found] == [
        ("warning", "telescope"),
        ("warning", "clients.zoom"),
    ]


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("redcat: {patterns: x}", "did you mean 'redact'?"),
        ("redact: {zoom: 2}", "redact.zoom: unknown key"),
        ("redact:\npatterns: [x]", "put it under redact"),
        ("remote: private", "put it under records"),
        ("records: {remtoe: private}", "did you mean 'remote'?"),
        ("records:\n  redact: {patterns: x}", "put it at the top level"),
    ],
)
def test_a_slip_stops_the_write(desk, config, said):
    desk.write(".agentgit.yaml", config)
    assert said in desk.refused("debrief", "-", stdin="Done")
    assert not desk.git("for-each-ref", "refs/agent")
