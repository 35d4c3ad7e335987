"""Who is writing: an agent in a session, or the person."""

import os
import unicodedata
from typing import NamedTuple

from blake3 import blake3

from agentgit.git.repo import Repo
from agentgit.model.ids import SessionId
from agentgit.system.files import read_state


class ClientNames(NamedTuple):
    """What a coding client is called in the records that it writes."""

    agent: str
    runtime: str


# By the variable in which the client gives its shell the session's id.
CLIENT_SESSIONS = {
    "CLAUDE_CODE_SESSION_ID": ClientNames("claude", "claude-code"),
    "CODEX_SESSION_ID": ClientNames("codex", "codex-cli"),
    "GEMINI_SESSION_ID": ClientNames("gemini", "gemini-cli"),
    "COPILOT_AGENT_SESSION_ID": ClientNames("copilot", "copilot-cli"),
    "OPENCODE_SESSION_ID": ClientNames("opencode", "opencode"),  # set by agentgit's plugin
}
# By a variable that only marks a shell as the client's.
CLIENT_SHELLS = {
    "GEMINI_CLI": ClientNames("gemini", "gemini-cli"),
    "CURSOR_AGENT": ClientNames("cursor", "cursor"),
}


class Writer:
    """Whoever a record is written as. With no agent and no session, it is the person."""

    def __init__(
        self,
        author: str,
        agent: str = "",
        runtime: str = "",
        session: str = "",
        model: str = "",
    ) -> None:
        self.author = author  # the person, as `Name <email>`
        self.session = SessionId(session)  # the client's own id, or empty
        self.model = model
        self.is_agent = bool(agent or session)
        self.agent = name_slug(agent or author.partition("<")[0].lower())
        self.runtime = name_slug(runtime or "cli")


def current_writer(repo: Repo) -> Writer:
    """The writer that the environment names."""
    for variable, client in CLIENT_SESSIONS.items():
        if session := repo.env.get(variable, "").strip():
            return client_writer(repo, client.agent, client.runtime, session)
    for variable, client in CLIENT_SHELLS.items():
        if not repo.env.get(variable):
            continue
        owner = read_state(shell_owner_file(repo, client.agent))
        if "session" in owner:
            return client_writer(repo, client.agent, client.runtime, str(owner["session"]))
    return client_writer(repo)


def client_writer(
    repo: Repo, agent: str = "", runtime: str = "", session: str = "", model: str = ""
) -> Writer:
    """The writer for a client's session. Each `AGENTGIT_` variable overrides its part."""

    def override(variable: str) -> str:
        return repo.env.get(variable, "").strip()

    return Writer(
        identity(repo, "author"),
        agent=override("AGENTGIT_AGENT") or agent,
        runtime=override("AGENTGIT_RUNTIME") or runtime,
        session=override("AGENTGIT_SESSION") or session,
        model=override("AGENTGIT_MODEL") or model,
    )


def shell_owner_file(repo: Repo, agent: str) -> str:
    """Where a client's hook notes which of its sessions last started a shell command here."""
    return os.path.join(repo.git_dir, "agentgit", "clients", f"{agent}-shell.json")


def identity(repo: Repo, role: str) -> str:
    """Git's `Name <email>` for the author or the committer, found without starting git."""
    name = _identity_part(repo, role, "name") or repo.env.get("USER") or "unknown"
    email = _identity_part(repo, role, "email") or repo.env.get("EMAIL") or "unknown@localhost"
    return f"{name} <{email}>"


def _identity_part(repo: Repo, role: str, part: str) -> str:
    given = (
        repo.env.get(f"GIT_{role}_{part}".upper())
        or repo.setting(f"{role}.{part}")
        or repo.setting(f"user.{part}")
    )
    text = os.fsencode(given or "").decode(errors="replace")
    return "".join(c for c in text if c not in "<>\n").strip()


def name_slug(name: str) -> str:
    """Any name as `[A-Za-z0-9][A-Za-z0-9._-]{0,63}`."""
    unaccented = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "".join(c if c.isalnum() or c in "._-" else " " for c in unaccented).split()
    if slug := "-".join(words).lstrip("._-")[:64]:
        return slug
    return "user-" + blake3(os.fsencode(name.strip())).hexdigest(4)
