"""Finds a clone's shims, and makes them the first release's."""

from pathlib import Path

from agentgit.guard import shim

# The first release's shim, with all but the settings of one clone filled in.
RELEASED = Path(__file__).parent.joinpath("githooks/released_shim.sh").read_text()


def shims(clone):
    paths = [*clone.path.glob(".git/hooks/*"), *clone.path.glob(".git/agentgit/hooks/*")]
    return {path: path.read_text() for path in paths if shim.is_shim(str(path))}


def downgrade(clone):
    """Replace each shim with the released one. Return the shims as they were."""
    current = shims(clone)
    for path in current:
        text = RELEASED
        for name, value in shim.read_shim(str(path)).settings.items():
            text = text.replace(f"@{name.upper()}@", value)
        path.write_text(text)
    return current
