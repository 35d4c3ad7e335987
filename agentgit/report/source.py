"""A file's page: highlighted source, its writers in the gutter, and its reasons in the margin."""

from __future__ import annotations

from pygments.lexers import get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from agentgit.blame.annotate import Blame, Line, Reason
from agentgit.formats.report_data import File, Report, writer_of
from agentgit.model.ids import session_slug
from agentgit.report import cards, charts
from agentgit.report.markup import Content, Html, counted, render, tag

# Lexers are regular expressions, and some are slow on very long lines.
_MOST_LEXED, _LONGEST_LEXED_LINE = 500_000, 2000
_CLASSES = (
    (Token.Comment, "c"),
    (Token.Keyword, "k"),
    (Token.Operator.Word, "k"),
    (Token.String, "s"),
    (Token.Number, "m"),
    (Token.Name.Builtin, "m"),
    (Token.Name.Function, "f"),
    (Token.Name.Class, "f"),
    (Token.Name.Decorator, "f"),
    (Token.Name.Tag, "k"),
    (Token.Generic.Heading, "f"),
    (Token.Generic.Subheading, "f"),
)


def highlighted(path: str, lines: list[str]) -> list[Html]:
    text = "\n".join(lines) + "\n"
    if len(text) > _MOST_LEXED or max(map(len, lines), default=0) > _LONGEST_LEXED_LINE:
        return list(map(render, lines))
    try:
        tokens = list(get_lexer_for_filename(path, stripnl=False).get_tokens(text))
    except ClassNotFound:
        tokens = []
    if "".join(value for _, value in tokens) != text:  # a lexer may rewrite a lone CR
        return list(map(render, lines))
    classes = {
        t: next((c for kind, c in _CLASSES if t[: len(kind)] == kind), "")
        for t in {t for t, _ in tokens}
    }
    rows: list[list[str]] = [[]]
    for token, value in tokens:
        for number, piece in enumerate(value.split("\n")):
            if number:
                rows.append([])
            if piece:
                rows[-1].append(tag(f"span.{classes[token]}", piece) if classes[token] else piece)
    return list(map(render, rows[:-1]))


def file_page(report: Report, file: File, result: Blame) -> Content:
    parts = charts.writer_parts(report, file.writers)
    starting: dict[int, list[Reason]] = {}
    for reason in result.reasons:
        starting.setdefault(reason.lines[0] if reason.lines else 0, []).append(reason)

    def notes(number: int) -> list[Html]:
        return [
            cards.note(report, r.record, r.freshness, r.lines) for r in starting.get(number, ())
        ]

    rows: list[Content] = []
    previous = None
    texts = highlighted(file.path, [line.text for line in result.lines])
    for line, text in zip(result.lines, texts, strict=True):
        writer = _writer(report, result, line)
        stale = not report.stale.keys().isdisjoint(line.records)
        colour = report.colour(writer_of(line.session, line.agent))
        row = tag(
            f"div.line.{colour}.{'doubted' if stale else 'explained' if line.records else ''}",
            tag("span.who", writer if writer != previous else None),
            tag(
                "a.n", href=f"#L{line.number}", data_n=line.number, tabindex=-1, aria_hidden="true"
            ),
            tag("code", text),
            id=f"L{line.number}",
        )
        rows += [notes(line.number), row]
        previous = writer
    size = f"{counted(len(result.lines), 'line')} · {counted(len(result.reasons), 'record')}"
    elsewhere = [
        tag("h2", "About the whole file, or code that is gone"),
        tag("div.notes", notes(0)),
    ]
    below = (
        [" · ", tag("a.more", f"{len(starting[0]):,} below the code", href="#rest")]
        if 0 in starting
        else None
    )
    return [
        tag(
            "div.title", tag("h1.path", file.path), tag("p.lead", size, below), charts.legend(parts)
        ),
        tag("div.source" + ".annotated" * any(starting), tag("div.code", rows)),
        tag("section", elsewhere, id="rest") if 0 in starting else None,
    ]


def _writer(report: Report, result: Blame, line: Line) -> Html:
    if not line.session:
        return render(result.commits.get(line.commit or "", ("",))[0])
    session = report.sessions[session_slug(line.session)]
    name = writer_of(line.session, line.agent)
    return tag("a", name, href=session.page, title=session.title[:200], tabindex=-1)
