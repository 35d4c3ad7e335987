import json
import sys
from pathlib import Path

import pytest
from formats import foreign

from agentgit.formats.importing import READERS

FUZZER = Path(__file__).with_name("fuzzer.py")
CAPPED = ("sh", "-c", 'ulimit -v 600000 && ulimit -t 20 && exec git agent "$@"', "sh")
MIB = 1 << 20


def test_damaged_input_is_imported_or_refused_and_what_is_imported_can_be_shown(repo):
    repo.commit({"pay.py": foreign.PAY}, message=f"Pay\n\nEntire-Checkpoint: {foreign.CHECKPOINT}")
    script = "reset refs/heads/main\nfrom refs/heads/main^0\n"
    for number in range(60):  # each adds lines for a note to claim
        script += "commit refs/heads/main\ncommitter T <t@example.com> 1 +0000\ndata 0\n"
        script += f"M 100644 inline pay.py\ndata <<END\nVERSION = {number}\n{foreign.PAY}END\n"
    repo.git("fast-import", "--quiet", stdin=script)
    tally = json.loads(repo.run(sys.executable, FUZZER, 1, 200).stdout)
    assert tally.keys() == {f"{name} {end}" for name in READERS for end in ("imported", "skipped")}
    repo.git("fsck", "--strict")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: '{"a":"' + "x" * 70 * MIB + '"}', "over 32 MiB"),
        (lambda: '{"a":[' + "[]," * 10 * MIB + "0]}", "over 2,000,000 values"),
        (lambda: '{"a":' * 100_000, "nested more than 64 deep"),
        (lambda: '{"a":' * 200 + "1" + "}" * 200, "nested more than 64 deep"),
        (lambda: '{"a":' + "9" * MIB + "}", "not JSON"),
    ],
)
def test_a_line_past_the_limits_is_refused_and_the_next_is_read(repo, make, reason):
    file = repo.write("../big", make() + "\n" + foreign.lines_of(foreign.tempyr_entry()))
    done = repo.run(*CAPPED, "import", "tempyr", file, "--json", check=False)
    file.unlink()
    refused, imported = map(json.loads, done.stdout.splitlines())
    assert reason in refused["reason"] and imported["status"] == "imported"


def test_notes_and_debriefs_past_the_limits_are_refused(repo):
    note = foreign.git_ai_note("app.py\n  abcd1234abcd1234 " + "1," * 10 * MIB + "1\n")
    foreign.put_note(repo, note, "ai")
    foreign.put_note(repo, "x" * 2 * MIB)
    huge = repo.write("../huge.md", "")
    with huge.open("wb") as file:
        file.truncate(4000 * MIB)
    for source, reason in (("git-ai", b"ranges"), ("notes", b"1 MiB"), (huge, b"4 MiB")):
        assert reason in repo.run(*CAPPED, "import", source, check=False).stderr
