"""Compares file names as macOS does, where `.ENV` is `.env` and an accent may stand apart."""


def composed(name: str) -> str:
    """The name with each accent joined to its letter (NFC)."""
    if name.isascii():
        return name
    # Imported late: few names need it, and every hook loads this module.
    import unicodedata

    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """Text that is equal for all spellings of one name."""
    return composed(name.casefold())
