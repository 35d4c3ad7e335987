"""The parser, held against bash itself."""

import random
import subprocess

from shell_quoting import spelled

from agentgit.shell.parse import Script


def test_words_are_read_as_bash_reads_them():
    rng = random.Random(1)
    commands = []
    for _ in range(400):
        words = ["".join(rng.choices("ab-+=/ $'\"\\;#*", k=rng.randint(1, 6))) for _ in range(3)]
        commands.append("printf '%s\\n' " + " ".join(spelled(word, rng) for word in words))
    printed = subprocess.run(["bash"], input="\n".join(commands), capture_output=True, text=True)
    lines = printed.stdout.splitlines()
    for number, command in enumerate(commands):
        assert Script(command).commands[0].words[2:] == lines[3 * number : 3 * number + 3], command


def test_only_a_redirection_to_a_file_is_a_write():
    (command,) = Script("make <in >out 2>&1 3>/dev/null 4>&- -j2").commands
    assert (command.words, command.reads, command.writes) == (["make", "-j2"], ["in"], ["out"])
