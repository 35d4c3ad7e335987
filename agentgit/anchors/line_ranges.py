"""Line numbers, gathered into ranges."""

from collections.abc import Iterable


def as_ranges(numbers: Iterable[int], step: int = 1) -> list[range]:
    """Ascending numbers as ranges. One goes on while the next number is within `step`."""
    found: list[range] = []
    for number in numbers:
        if found and number - found[-1][-1] <= step:
            found[-1] = range(found[-1].start, number + 1)
        else:
            found.append(range(number, number + 1))
    return found
