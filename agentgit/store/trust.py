"""Which remotes' records count as the team's own."""

import os

from agentgit.errors import AgentGitError
from agentgit.git.objects import read_blob
from agentgit.git.remote_urls import is_fetched_from
from agentgit.git.trunk import trunk_of
from agentgit.store.refs import TRUST_KEY
from agentgit.workspace.config import CONFIG_NAME, MAX_CONFIG_BYTES, Section
from agentgit.workspace.workspace import Workspace

UPSTREAM = "upstream"  # the usual name, in a fork's clone, of the repository that was forked


def remote_or_address(workspace: Workspace, named: str | None) -> str | None:
    """As `Workspace.choose_remote`, but a URL or a path will do. A remote's own gives its name."""
    repo = workspace.repo
    if not named or named in repo.remotes():
        return workspace.choose_remote(named)
    path = os.path.normpath(os.path.join(repo.cwd, named))
    is_path = os.path.exists(path)
    if not is_path and ":" not in named and not named.startswith(("/", "./", "../")):
        return workspace.choose_remote(named)  # a mistyped name, which it explains
    address = path if is_path else named
    same = [name for name in repo.remotes() if _is_at(workspace, name, address)]
    if same:
        return workspace.remote if workspace.remote in same else same[0]
    return address


def display_name(remote: str) -> str:
    """A remote's name or address, without the credentials that a URL may hold."""
    scheme, is_url, rest = remote.partition("://")
    if not is_url:
        return remote
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path.partition('?')[0]}"


def teams_remote(workspace: Workspace) -> str | None:
    """The remote that keeps the team's records, even before `init`, or after it was removed."""
    return workspace.remote or workspace.choose_remote()


def is_trusted(workspace: Workspace, remote: str) -> bool:
    """Whether what is fetched from a remote or an address becomes ours."""
    if remote == teams_remote(workspace):
        return True
    return any(_is_at(workspace, remote, trusted) for trusted in _trust_list(workspace))


def also_trusted(workspace: Workspace) -> list[str]:
    """This clone's other remotes whose records count as the team's."""
    team = teams_remote(workspace)
    others = [name for name in workspace.repo.remotes() if name != team]
    trusted = _trust_list(workspace) if others else []
    return [name for name in others if any(_is_at(workspace, name, each) for each in trusted)]


def suggest_upstream(workspace: Workspace) -> None:
    """A host does not copy records into a fork, so a fork's clone would seem to have none."""
    if UPSTREAM in workspace.repo.remotes() and not is_trusted(workspace, UPSTREAM):
        workspace.warn(
            f"a fork does not get the records of {UPSTREAM}; to take them as your own, run "
            f"`git config --add {TRUST_KEY} {UPSTREAM}`, then `git agent fetch`"
        )


def _trust_list(workspace: Workspace) -> list[str]:
    return [*workspace.repo.config.get(TRUST_KEY, []), *_trusted_by_team(workspace)]


def _trusted_by_team(workspace: Workspace) -> list[str]:
    """Read from the trunk, or a pull request could trust its own fork by being checked out."""
    team = teams_remote(workspace)
    trunk = trunk_of(workspace.repo, team) if team else None
    data = read_blob(workspace.repo, f"{trunk}:{CONFIG_NAME}", MAX_CONFIG_BYTES) if trunk else None
    if not data:
        return []
    # Imported late: yaml is slow to load, and most clones have one remote.
    from agentgit.workspace.yaml_file import parse_yaml

    try:
        values, lines = parse_yaml(data, CONFIG_NAME)
        return Section(values, lines, workspace.warn).section("records").texts("trust")
    except AgentGitError as error:
        workspace.warn(f"on {team}'s trunk, {error}")
        return []


def _is_at(workspace: Workspace, remote: str, name_or_address: str) -> bool:
    return remote == name_or_address or is_fetched_from(workspace.repo, remote, name_or_address)
