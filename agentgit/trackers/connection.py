"""Which tracker a clone syncs with.

It is kept in git's config, never in a tracked file: a branch must not be able to redirect a token.
"""

from typing import NamedTuple
from urllib.parse import urlsplit

from blake3 import blake3

from agentgit.errors import AgentGitError
from agentgit.trackers.access import TOKEN_VARIABLES, api_url
from agentgit.workspace.workspace import Workspace

_SECTION = "agent.tracker"


class Connection(NamedTuple):
    kind: str  # linear, github or gitea
    url: str
    place: str  # a team's key in Linear; elsewhere OWNER/NAME
    label: str = ""
    project: str = ""

    @property
    def key(self) -> str:
        """Stands for the tracker in shared records, without spelling out where it is."""
        return digest(f"{self.kind} {urlsplit(self.url).netloc} {self.place}".lower())

    def __str__(self) -> str:
        limits = {"label": self.label, "project": self.project}
        scope = "".join(f", {name} {value!r}" for name, value in limits.items() if value)
        return f"{self.kind} {self.place} at {self.url}{scope}"


def digest(text: str) -> str:
    return blake3(text.encode(errors="replace")).hexdigest(8)


def new_connection(
    kind: str,
    url: str = "",
    team: str = "",
    repository: str = "",
    label: str = "",
    project: str = "",
) -> Connection:
    """Check what the user gave, as far as that needs no request."""
    team, repository, label, project = (each.strip() for each in (team, repository, label, project))
    if kind not in TOKEN_VARIABLES:
        raise AgentGitError(f"{kind!r} is not a tracker; use one of {', '.join(TOKEN_VARIABLES)}")
    if kind == "linear" and (repository or not team):
        raise AgentGitError("Linear takes --team KEY, such as the ENG of ENG-12, and no --repo")
    if kind != "linear" and (team or project or not repository):
        raise AgentGitError(f"{kind} takes --repo OWNER/NAME, and neither --team nor --project")
    if kind != "linear" and "," in label:
        raise AgentGitError(f"{kind} cannot search for a label with a comma; choose another")
    if not f"{team}{label}{project}".isprintable():
        raise AgentGitError("a team, label or project must be one line of text")
    place = team.upper() or repository.removesuffix(".git")
    return Connection(kind, api_url(kind, url), place, label, project)


def has_connection(workspace: Workspace) -> bool:
    """Whether one is saved, even a wrong one."""
    return bool(workspace.repo.setting(f"{_SECTION}.kind"))


def saved_connection(workspace: Workspace) -> Connection | None:
    kind, url, place, label, project = (
        workspace.repo.setting(f"{_SECTION}.{name}") or "" for name in Connection._fields
    )
    if not kind:
        return None
    team, repository = (place, "") if kind == "linear" else ("", place)
    try:
        return new_connection(kind, url, team, repository, label, project)
    except AgentGitError as error:
        raise AgentGitError(
            f"{_SECTION} in git's config is wrong ({error}); connect anew"
        ) from None


def save_connection(workspace: Workspace, connection: Connection) -> None:
    forget_connection(workspace)
    # The kind comes last, so that a kill leaves no connection rather than a part of one.
    for name, value in reversed(connection._asdict().items()):
        if value:
            workspace.repo.configure(f"{_SECTION}.{name}", value)


def forget_connection(workspace: Workspace) -> None:
    workspace.require_writable()
    for name in Connection._fields:
        if workspace.repo.setting(f"{_SECTION}.{name}") is not None:
            workspace.repo.unset_config(f"{_SECTION}.{name}", check=False)


def shares_text(workspace: Workspace) -> bool:
    """Whether the team lets text from its tracker be published with the records."""
    teams = workspace.config.section("trackers").only(("share",)).flag("share")
    return workspace.repo.flag(f"{_SECTION}.share", teams)
