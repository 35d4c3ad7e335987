"""Short names for JSON values, to use as file names or to compare."""

import json

from blake3 import blake3


def json_hash(value: object) -> str:
    """Returns 20 hex digits, which are the same for equal values whatever the order of keys."""
    return blake3(json.dumps(value, sort_keys=True).encode()).hexdigest(10)
