"""Lines, and the hashes by which anchors know them. These rules are part of the stored format."""

from functools import lru_cache

from blake3 import blake3

_SPACE = b" \t\r\n\f\v"
_ONE_QUOTE = bytes.maketrans(b"'", b'"')
_LAYOUT = _SPACE + b"'\"(),;\\"
_BOM = b"\xef\xbb\xbf"
_WIDE_ENCODINGS = (  # by their byte-order marks; the longer marks must come first
    (b"\xff\xfe\0\0", "utf-32"),
    (b"\0\0\xfe\xff", "utf-32"),
    (b"\xff\xfe", "utf-16"),
    (b"\xfe\xff", "utf-16"),
)
SNIFFED_BYTES = 8000  # as git decides what is binary
DISTINCTIVE_LENGTH = 16  # a line this long is unlikely to recur by chance


def split_lines(data: bytes) -> list[bytes] | None:
    """A file's lines as UTF-8 without their endings; None if it is binary."""
    for mark, encoding in _WIDE_ENCODINGS:
        if data.startswith(mark):
            data = data.decode(encoding, errors="replace").encode()
            break
    if b"\0" in data[:SNIFFED_BYTES]:
        return None
    lines = data.split(b"\n")
    if not lines[-1]:
        lines.pop()
    return lines if _is_clean(data) else [clean(line) for line in lines]


def _is_clean(data: bytes) -> bool:
    """Whether `clean` would leave every line of it as it is."""
    if b"\r" in data:
        return False
    if data.isascii():
        return True
    if _BOM in data:
        return False
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def clean(line: bytes) -> bytes:
    """One raw line as UTF-8. What is not UTF-8 is read as Latin-1, which keeps every byte apart."""
    line = line.removesuffix(b"\r")
    if line.isascii():
        return line
    try:
        line.decode()
    except UnicodeDecodeError:
        return line.decode("latin-1").encode()
    return line.removeprefix(_BOM)


def without_spacing(line: bytes) -> bytes:
    """A line without spacing, quote style or a closing separator. Empty only for a blank line."""
    dense = line.translate(_ONE_QUOTE, _SPACE)
    return dense.rstrip(b",;") or dense


def line_key(line: bytes) -> str:
    """The hash that stands for a line; empty for a blank one."""
    dense = without_spacing(line)
    return digest(dense, 4) if dense else ""


# For many versions of the same files, which share most of their lines.
remembered_line_key = lru_cache(maxsize=100_000)(line_key)


def distinctive_keys(lines: list[bytes]) -> set[str]:
    """The hashes of those lines that are too long to be likely to recur by chance."""
    return {
        digest(dense, 4)
        for dense in map(without_spacing, lines)
        if len(dense) >= DISTINCTIVE_LENGTH
    }


def without_layout(line: bytes) -> bytes:
    """What is left of a line however a formatter wraps it."""
    return line.translate(None, _LAYOUT)


def digest(data: bytes, size: int = 8) -> str:
    """A hash of `size` bytes, in hex."""
    return blake3(data).hexdigest(size)
