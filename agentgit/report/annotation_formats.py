"""Writes annotations as GitHub Actions' workflow commands, or as a SARIF 2.1.0 log."""

import os
import re
from urllib.parse import quote

from agentgit import __version__
from agentgit.model.ids import printable
from agentgit.model.record import Json
from agentgit.service.annotations import RULES, Annotation, Rule

_MESSAGE_ESCAPES = {ord(c): f"%{ord(c):02X}" for c in "%\r\n"}
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | {ord(c): f"%{ord(c):02X}" for c in ":,"}


def workflow_command(annotation: Annotation) -> str:
    """One line, which neither a path nor a record's text can end."""
    properties = {
        "file": printable(annotation.path).translate(_PROPERTY_ESCAPES),
        "line": annotation.first,
        "endLine": annotation.last,
        "title": annotation.rule.title,
    }
    level = "warning" if annotation.rule.is_warning else "notice"
    listed = ",".join(f"{name}={value}" for name, value in properties.items())
    return f"::{level} {listed}::{annotation.message.translate(_MESSAGE_ESCAPES)}"


def sarif_log(annotations: list[Annotation]) -> Json:
    driver = {"name": "agentgit", "version": __version__, "rules": list(map(_rule, RULES))}
    run = {"tool": {"driver": driver}, "results": list(map(_result, annotations))}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [run],
    }


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.meaning},
        "help": {"text": "Read the record with `git agent show ID`, then confirm or retire it."},
        "defaultConfiguration": {"level": _level(rule)},
    }


def _result(annotation: Annotation) -> Json:
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(annotation.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": annotation.first, "endLine": annotation.last},
    }
    return {
        "ruleId": annotation.rule.id,
        "ruleIndex": RULES.index(annotation.rule),
        "level": _level(annotation.rule),
        "message": {"text": _literal(annotation.message)},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"agentgitRecord/v1": annotation.record},
    }


def _level(rule: Rule) -> str:
    return "warning" if rule.is_warning else "note"


def _literal(text: str) -> str:
    """In a SARIF message, square brackets make a link, and braces a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
