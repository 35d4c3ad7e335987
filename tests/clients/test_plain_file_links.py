"""With `core.symlinks=false`, git checks a link out as a file that holds its target's path."""

from agentgit.clients.connect import CONNECTED, client_states, connect
from agentgit.workspace.workspace import Workspace


def clone_without_links(world, files, links):
    world.at(".").git("init", "-q", "source")
    source = world.at("source")
    for link, target in links.items():
        (source.path / link).symlink_to(target)
    source.commit(files)
    world.at(".").git("clone", "-q", "-c", "core.symlinks=false", "source", "dev")
    return world.at("dev")


def test_connect_writes_to_the_targets_and_leaves_the_links_whole(world):
    files = {"CLAUDE.md": "Rules\n", "tools/settings.json": "{}\n"}
    dev = clone_without_links(world, files, {"AGENTS.md": "CLAUDE.md", ".claude": "tools"})
    connect(Workspace("dev"), ["claude"])
    assert (dev.read("AGENTS.md"), dev.read(".claude")) == ("CLAUDE.md", "tools")
    assert "agentgit:begin" in dev.read("CLAUDE.md") and "hooks" in dev.read("tools/settings.json")
    assert client_states(Workspace("dev"))["claude"] == CONNECTED


def test_the_config_is_read_from_its_target(world):
    files = {"shared/agentgit.yaml": "records:\n  branches: true\n"}
    clone_without_links(world, files, {".agentgit.yaml": "shared/agentgit.yaml"})
    assert Workspace("dev").uses_branches
