"""The pages of a report, and writing them to a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from importlib.resources import files

from agentgit.errors import AgentGitError
from agentgit.formats.report_data import Report
from agentgit.report import pages
from agentgit.report.graph import graph_page
from agentgit.report.markup import Content, Html, tag
from agentgit.report.source import file_page
from agentgit.system.files import remove, write_atomically

MARKER = ".agentgit-report"  # says that a folder's pages are ours to replace
_ASSETS = ("report.css", "report.js")
_NUMBERED_PAGE = re.compile(r"(file|session)-[0-9a-f]{16}\.html")
_TABS = {"index": "Overview", "files": "Files", "sessions": "Sessions", "decisions": "Decisions"}
_KEYS = (("/", "search"), ("j", "next"), ("k", "previous"), ("1-4", "pages"), ("t", "theme"))
# Should text ever get past the escaping, it still cannot run, or reach the network.
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'"


def check_folder(folder: str) -> None:
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise AgentGitError(f"{folder} is not a folder; give -o a new or empty one")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    if MARKER not in names and any(not name.startswith(".") for name in names):
        raise AgentGitError(
            f"{folder} holds files that are no report's; give -o a new or empty folder"
        )


def write_site(report: Report, folder: str, dry_run: bool) -> int:
    """Count the pages. An earlier report's are removed: they may show what is forgotten."""
    check_folder(folder)
    written = set()
    for name, text in _site(report):
        written.add(name)
        if not dry_run:
            write_atomically(os.path.join(folder, name), text.encode())
    for name in () if dry_run else os.listdir(folder):
        if name not in written and _NUMBERED_PAGE.fullmatch(name):
            remove(os.path.join(folder, name))
    return sum(name.endswith(".html") for name in written)


def _site(report: Report) -> Iterator[tuple[str, str]]:
    yield MARKER, "`git agent report` replaces the pages in this folder.\n"
    for name in _ASSETS:
        yield name, files(__package__).joinpath(name).read_text(encoding="utf-8")
    yield "records.js", pages.search_data(report)
    for file in report.files.values():
        if file.blame:
            yield file.page, _page(report, "files", file.path, file_page(report, file, file.blame))
    for session in report.sessions.values():
        content = pages.session_page(report, session)
        yield session.page, _page(report, "sessions", session.title[:100], content)
    for tab, make in (
        ("search", pages.search_page),
        ("decisions", graph_page),
        ("sessions", pages.sessions_page),
        ("files", pages.files_page),
        ("index", pages.overview),
    ):
        yield f"{tab}.html", _page(report, tab, _TABS.get(tab, "Search"), make(report))


def _page(report: Report, tab: str, title: str, content: Content) -> str:
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{title} · {report.project}"),
        tag("link", rel="icon", href="data:,"),
        tag("link", rel="stylesheet", href="report.css"),
        tag("script", src="report.js"),
    )
    keys = (tag("span", tag("kbd", key), " ", meaning) for key, meaning in _KEYS)
    body = tag(
        "body",
        tag("a.skip", "Skip to the content", href="#content"),
        _header(report, tab),
        tag("main", content, id="content", tabindex=-1),
        tag("footer", keys, tag("span.made", "Made by agentgit. Times are in UTC.")),
    )
    return f"<!doctype html>\n{tag('html', head, body, lang='en')}\n"


def _header(report: Report, current: str) -> Html:
    tabs = (
        tag("a", name, href=f"{tab}.html", aria_current="page" if tab == current else None)
        for tab, name in _TABS.items()
    )
    box = tag("input", type="search", name="q", placeholder="Search", aria_label="Search")
    return tag(
        "header",
        tag("span.project", report.project, tag("code", (report.commit or "")[:8])),
        tag("nav", tabs, aria_label="Pages"),
        tag("form", box, action="search.html", role="search") if current != "search" else None,
        tag("button", "Theme", id="theme", type="button"),
    )
