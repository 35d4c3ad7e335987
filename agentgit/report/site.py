"""Puts the pages of a report in their common frame, and writes them to a folder."""

import os
from collections.abc import Iterator
from importlib.resources import files

from agentgit import __version__
from agentgit.errors import AgentGitError
from agentgit.report import pages
from agentgit.report.addresses import (
    HASHED_PAGE,
    file_address,
    folder_address,
    node_address,
    session_address,
)
from agentgit.report.decision_graph import graph_page
from agentgit.report.file_page import FilePage
from agentgit.report.folder_pages import files_page, folder_page
from agentgit.report.markup import Content, Html, tag
from agentgit.report.node_pages import node_page, plan_page
from agentgit.report.page_files import CostlyPage, write_if_changed
from agentgit.report.search_page import search_page, search_script
from agentgit.service.report import Report
from agentgit.system.files import remove

MARKER = ".agentgit-report"  # says that a folder's pages are ours to replace
_ASSETS = ("report.css", "report.js")
_TABS = {
    "index": "Overview",
    "files": "Files",
    "sessions": "Sessions",
    "decisions": "Decisions",
    "plan": "Plan",
}
_KEYS = (("/", "search"), ("j", "next"), ("k", "previous"), ("1-5", "pages"), ("t", "theme"))
# Should text ever get past the escaping, it still cannot run, or reach the network.
_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; base-uri 'none'"


def check_folder(folder: str) -> None:
    """Refuses a folder unless it is new, empty, or holds an earlier report."""
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise AgentGitError(f"{folder} is not a folder; give -o a new or empty one")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    if MARKER not in names and any(not name.startswith(".") for name in names):
        raise AgentGitError(
            f"{folder} holds files that are no report's; give -o a new or empty folder"
        )


def write_site(report: Report, folder: str, dry_run: bool) -> int:
    """Returns how many pages the site has."""
    check_folder(folder)
    names = set()
    for name, page in _site_files(report):
        names.add(name)
        if not dry_run:
            write_if_changed(os.path.join(folder, name), page)
    if not dry_run:
        _remove_other_pages(folder, names)
    return len([name for name in names if name.endswith(".html")])


def _remove_other_pages(folder: str, kept: set[str]) -> None:
    """An earlier report's pages may show records that have since been forgotten."""
    for name in os.listdir(folder):
        if name not in kept and HASHED_PAGE.fullmatch(name):
            remove(os.path.join(folder, name))


def _site_files(report: Report) -> Iterator[tuple[str, str | CostlyPage]]:
    """Yields the name and text of each file."""
    yield MARKER, "`git agent report` replaces the pages in this folder.\n"
    for name in _ASSETS:
        yield name, files(__package__).joinpath(name).read_text(encoding="utf-8")
    yield "records.js", search_script(report)
    for file in report.files.values():
        if file.blame:
            page = FilePage(report, file, file.blame)
            yield file_address(file.path), _costly_page(report, file.path, page)
    for folder in report.folders.values():
        if folder.is_shown:
            content = folder_page(report, folder)
            yield folder_address(folder.path), _page(report, "files", f"{folder.path}/", content)
    for session in report.sessions.values():
        content = pages.session_page(report, session)
        yield session_address(session), _page(report, "sessions", session.title[:100], content)
    for key, entry in report.nodes.items():
        content = node_page(report, entry)
        yield node_address(key), _page(report, "plan", entry.node.title[:100], content)
    for tab, draw in (
        ("plan", plan_page),
        ("search", search_page),
        ("decisions", graph_page),
        ("sessions", pages.sessions_page),
        ("files", files_page),
        ("index", pages.overview_page),
    ):
        yield f"{tab}.html", _page(report, tab, _TABS.get(tab, "Search"), draw(report))


def _costly_page(report: Report, path: str, page: FilePage) -> CostlyPage:
    inputs = __version__ + _page(report, "files", path, page.draft())
    return CostlyPage(inputs, lambda: _page(report, "files", path, page.content()))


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
        tag("span.project", report.project),
        tag("nav", tabs, aria_label="Pages"),
        tag("form", box, action="search.html", role="search") if current != "search" else None,
        tag("button", "Theme", id="theme", type="button"),
    )
