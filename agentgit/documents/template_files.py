"""Finds templates: the project's own first, and then those that come with agentgit."""

import os
from glob import glob
from typing import NamedTuple

from agentgit.documents.template import Template, read_template
from agentgit.errors import AgentGitError
from agentgit.planning.graph_schema import Schema
from agentgit.workspace.config import parse_section
from agentgit.workspace.workspace import Workspace

PROJECT_FOLDER = ".agentgit/templates"
MAX_TEMPLATE_BYTES = 1 << 16
_BUILT_IN_FOLDER = os.path.join(os.path.dirname(__file__), "templates")


class TemplateFile(NamedTuple):
    path: str
    shown: str  # as errors name it


def template_files(workspace: Workspace) -> dict[str, TemplateFile]:
    """Each template by its name, which is its file's, in lower case and without the ending."""
    folders = {_BUILT_IN_FOLDER: "the built-in templates"}
    if workspace.repo.root:
        root = os.path.realpath(workspace.repo.root)
        folders[os.path.join(root, PROJECT_FOLDER)] = PROJECT_FOLDER
    found: dict[str, TemplateFile] = {}
    for folder, shown in folders.items():
        for file in sorted(glob("*", root_dir=folder), reverse=True):  # so .yaml outranks .yml
            name, ending = os.path.splitext(file.lower())
            if ending in (".yaml", ".yml"):
                own = TemplateFile(os.path.join(folder, file), f"{shown}/{file}")
                if name in found and os.path.dirname(found[name].path) == folder:
                    workspace.warn(f"{own.shown} is used in place of {found[name].shown}")
                found[name] = own
    return found


def template_text(file: TemplateFile) -> bytes:
    # A link could lead to any file, and an error about its syntax would quote it.
    is_the_projects = file.shown.startswith(PROJECT_FOLDER)
    if is_the_projects and os.path.realpath(file.path) != file.path:
        raise AgentGitError(f"{file.shown}:1: it lies behind a symbolic link; put a copy there")
    with open(file.path, "rb") as opened:
        data = opened.read(MAX_TEMPLATE_BYTES + 1)
    if len(data) > MAX_TEMPLATE_BYTES:
        raise AgentGitError(f"{file.shown}:1: it is over 64 KiB; shorten it")
    return data


def load_template(workspace: Workspace, file: TemplateFile, schema: Schema) -> Template:
    data = template_text(file)
    top = parse_section(data, file.shown, workspace.cache, f"template {file.path}", workspace.warn)
    return read_template(top, schema)
