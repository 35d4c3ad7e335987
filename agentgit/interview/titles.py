"""Makes a node's title out of what someone wrote."""

import re

_SHORT_TITLE = 120
# A full stop ends a sentence, unless it is that of "e.g.", "i.e.", "etc." or "vs.".
_END_OF_SENTENCE = re.compile(r"(?<!\b[a-z]\.[a-z])(?<!\betc)(?<!\bvs)\. |(?<=[?!]) ", re.I)


def split_title(text: str) -> tuple[str, str]:
    """A title and a body: what stands before and after a colon, or else its start and its whole."""
    line = " ".join(text.split())
    title, _, body = line.partition(": ")
    if body and len(title) <= _SHORT_TITLE:
        return title, body
    title = headline(line)
    return title, "" if title == line.rstrip(".") else line


def headline(text: str) -> str:
    """The first sentence, cut at a word if it is long."""
    first_line = " ".join(text.strip().partition("\n")[0].split())
    sentence = _END_OF_SENTENCE.split(first_line)[0].rstrip(".")
    if len(sentence) <= _SHORT_TITLE:
        return sentence
    return sentence[:_SHORT_TITLE].rsplit(" ", 1)[0] + "..."
