"""Names the page of each file, folder, session and node, and the place of each record on one."""

import os
import re

from blake3 import blake3

from agentgit.model.ids import RecordId, session_slug
from agentgit.model.record import Record
from agentgit.service.report import Report, ReportSession

HASHED_PAGE = re.compile(r"(file|folder|session|node)-[0-9a-f]{16}\.html")


def file_address(path: str) -> str:
    return f"file-{_hash(os.fsencode(path))}.html"


def folder_address(path: str) -> str:
    return f"folder-{_hash(os.fsencode(path))}.html"


def session_address(session: ReportSession) -> str:
    return f"session-{_hash(session_slug(session.name).encode())}.html"


def node_address(node_id: RecordId) -> str:
    return f"node-{node_id[:16]}.html"


def record_element_id(record: Record) -> str:
    return f"r-{record.id[:16]}"


def record_address(report: Report, record: Record) -> str:
    return f"{session_address(report.session_of(record))}#{record_element_id(record)}"


def _hash(name: bytes) -> str:
    return blake3(name).hexdigest(8)
