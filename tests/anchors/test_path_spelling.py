import unicodedata

import pytest
from store_support import opened

from agentgit.errors import AgentGitError


def test_a_path_is_spelled_as_git_has_it_where_case_is_ignored(desk):
    desk.commit({"Docs/café.md": "Open\n"})
    typed = unicodedata.normalize("NFD", "docs/CAFÉ.md")
    for setting in ("core.ignoreCase", "core.precomposeUnicode"):
        desk.git("config", setting, "false")
    assert opened(desk.clone).repo.relative("docs/MENU.md") == "docs/MENU.md"
    for setting in ("core.ignoreCase", "core.precomposeUnicode"):
        desk.git("config", setting, "true")
    record = desk.note("finding", "It opens late", "--at", f"{typed}:1")
    assert desk.json("show", record)["anchors"][0]["path"] == "Docs/café.md"
    repo = opened(desk.clone).repo
    assert repo.relative(f"{repo.root.upper()}/docs/e\u0301.md") == "Docs/é.md"
    with pytest.raises(AgentGitError, match="outside"):
        repo.relative(".GIT/config")
