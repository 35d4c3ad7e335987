"""Carries what an item became from a worker process to the import, in built-in types."""

from typing import Any

from agentgit.errors import AgentGitError
from agentgit.formats.import_items import Converted, Item, NothingToImportError
from agentgit.formats.sanitize_imports import IncomingRecord
from agentgit.workspace.workspace import Workspace

PackedConversion = dict[str, Any]


def packed(workspace: Workspace, item: Item) -> PackedConversion:
    """Converts the item, and takes the warnings that this gave."""
    workspace.warnings.clear()
    try:
        records, caveat = item.convert()
    except AgentGitError as error:
        return {"error": str(error), "is_sound": isinstance(error, NothingToImportError)}
    return {"records": [*map(tuple, records)], "caveat": caveat, "warnings": [*workspace.warnings]}


def unpacked(workspace: Workspace, conversion: PackedConversion) -> Converted:
    """Returns, raises and warns as converting the item here would."""
    if "error" in conversion:
        error_type = NothingToImportError if conversion["is_sound"] else AgentGitError
        raise error_type(conversion["error"])
    for warning in conversion["warnings"]:
        workspace.warn(warning)
    return Converted([*map(IncomingRecord._make, conversion["records"])], conversion["caveat"])
