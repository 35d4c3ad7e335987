"""Random spellings of a shell word."""

import shlex


def spelled(word, rng):
    """`word`, cut into pieces that are each quoted in some way."""
    cuts = sorted(rng.sample(range(1, len(word)), min(len(word) - 1, rng.randrange(3))))
    pieces = [word[a:b] for a, b in zip([0, *cuts], [*cuts, len(word)], strict=True)]
    ways = (
        shlex.quote,
        lambda text: '"' + "".join("\\" * (c in '$`"\\') + c for c in text) + '"',
        lambda text: "$'" + "".join(f"\\x{ord(c):02x}" for c in text) + "'",
        lambda text: "".join("\\" * (not c.isalnum()) + c for c in text),
    )
    return "".join(rng.choice(ways)(piece) for piece in pieces)
