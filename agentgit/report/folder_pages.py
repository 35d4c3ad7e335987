"""Draws the list of all files and folders, and each folder's page."""

from collections import Counter
from collections.abc import Iterable

from agentgit.report import charts
from agentgit.report.addresses import file_address, folder_address
from agentgit.report.markup import Content, Html, breakable, page_title, table, tag
from agentgit.report.wording import counted
from agentgit.service.report import Report, ReportFile, ReportFolder


def files_page(report: Report) -> Content:
    files = [file for file in report.files.values() if file.blame]
    folders = charts.ranked_folders(report)
    total = counted(len(report.files), "file")
    lead = f"{len(files):,} of {total} have a record or an agent's line."
    if not folders:
        return [page_title("Files", lead), _file_table(report, files)]
    link = tag("a.more", "Go to the files", href="#files")
    about = "Those that agents wrote most of come first. Each counts all that is under it."
    by_folder = [tag("h2", "Folders"), tag("p.aside", about), _folder_table(report, folders)]
    return [
        page_title("Files", [lead, " ", link]),
        tag("section", by_folder, id="folders"),
        tag("section", tag("h2", "Files"), _file_table(report, files), id="files"),
    ]


def folder_page(report: Report, folder: ReportFolder) -> Content:
    writers = folder.writers
    lead = f"Agents wrote {charts.agent_share(writers)} of its {counted(writers.total(), 'line')}"
    lead += "." if folder.is_whole else " in this report, which has only part of it."
    legend = charts.legend(charts.writer_segments(report, writers))
    inside = f"{folder.path}/"
    return [
        tag("div.title", path_heading(folder.path, "/"), tag("p.lead", lead), legend),
        _folder_table(report, folder.folders, inside),
        _file_table(report, folder.files, inside),
    ]


def path_heading(path: str, ending: str = "") -> Html:
    """Each folder on the way is a link."""
    *folders, name = path.split("/")
    parts: list[Content] = []
    for depth, folder in enumerate(folders, 1):
        parts += [tag("a", folder, href=folder_address("/".join(folders[:depth]))), breakable("/")]
    return tag("h1.path", parts, name, ending)


def _folder_table(report: Report, folders: Iterable[ReportFolder], inside: str = "") -> Content:
    rows = []
    for folder in folders:
        address = folder_address(folder.path) if folder.is_shown else None
        name = f"{folder.path.removeprefix(inside)}/"
        rows.append(_cells(report, name, address, folder.writers))
    return table(("Folder", "Writers"), ("By agents", "Lines"), rows)


def _file_table(report: Report, files: Iterable[ReportFile], inside: str = "") -> Content:
    rows = []
    for file in files:
        reasons = file.blame.reasons if file.blame else []
        stale = [reason for reason in reasons if reason.record.id in report.stale]
        address = file_address(file.path) if file.blame else None
        cells = _cells(report, file.path.removeprefix(inside), address, file.writers)
        rows.append([*cells, len(reasons) or None, len(stale) or None])
    return table(("File", "Writers"), ("By agents", "Lines", "Records", "Stale"), rows)


def _cells(report: Report, name: str, address: str | None, writers: Counter[str]) -> list[Content]:
    return [
        tag("a.stop.path" if address else "span.path", breakable(name), href=address),
        charts.bar(charts.writer_segments(report, writers)),
        charts.agent_share(writers),
        f"{writers.total():,}",
    ]
