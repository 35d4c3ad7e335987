import random
import re

import pytest
from support import token

from agentgit.anchors.create import Anchorer
from agentgit.anchors.many_versions import ManyVersions
from agentgit.model.redact import ProjectPattern, Redactor

ACROSS_BLANK_LINES = ProjectPattern("vault", re.compile(r"(?s)<vault>.*?</vault>"))


@pytest.mark.parametrize("patterns", [[], [ACROSS_BLANK_LINES]])
def test_anchors_are_those_that_a_search_of_the_whole_file_gives(patterns):
    chance = random.Random(1)
    secret = token()
    edge = "-----{} PGP PRIVATE" + " KEY BLOCK-----"
    rare = [
        f"key = '{secret}'",
        '- name: DB_PASSWORD\n\n  value: "hunter2!Xq9z"',
        "<vault>\none\n\ntwo\n\nthree\n</vault>",
        f"{edge.format('BEGIN')}\nVersion: 1\n\n{secret[4:]}\n\nAb3dEf\n{edge.format('END')}",
    ]
    redactor = Redactor(patterns)
    versions = ManyVersions(redactor)
    for _ in range(150):
        pieces = [chance.choice([f"line_{number} = 1", "", " "]) for number in range(30)]
        pieces.insert(chance.randrange(30), chance.choice(rare))
        lines = "\n".join(pieces).encode().split(b"\n")
        start = chance.randrange(len(lines))
        span = range(start, min(len(lines), start + chance.randint(1, 5)))
        expected = Anchorer("a.txt", lines, redactor).span(span)
        assert versions.anchorer("a.txt", lines, [span]).span(span) == expected
