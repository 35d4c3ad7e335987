"""Who is writing: an agent in a session, or the person."""

from __future__ import annotations

import os

from agentgit.system.files import read_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from agentgit.git.repo import Repo

# A client's session variable, and the agent and runtime that it stands for.
CLIENT_SESSIONS = {
    "CLAUDE_CODE_SESSION_ID": ("claude", "claude-code"),
    "CODEX_SESSION_ID": ("codex", "codex-cli"),
    "GEMINI_SESSION_ID": ("gemini", "gemini-cli"),
}
# Clients that only mark their shell as theirs.
CLIENT_SHELLS = {"GEMINI_CLI": ("gemini", "gemini-cli"), "CURSOR_AGENT": ("cursor", "cursor")}


class Writer:
    """`session` is the client's own id, or empty. `author` is the person, as `Name <email>`."""

    def __init__(
        self,
        author: str,
        agent: str = "",
        runtime: str = "",
        session: str = "",
        model: str = "",
    ) -> None:
        self.author, self.session, self.model = author, session, model
        self.is_agent = bool(agent or session)
        self.agent = name_slug(agent) if agent else name_slug(author.partition("<")[0].lower())
        self.runtime = name_slug(runtime or "cli")


def current_writer(repo: Repo) -> Writer:
    for variable, (agent, runtime) in CLIENT_SESSIONS.items():
        if session := repo.env.get(variable, "").strip():
            return client_writer(repo, agent, runtime, session)
    for variable, (agent, runtime) in CLIENT_SHELLS.items():
        noted = read_state(shell_owner_file(repo, agent)) if repo.env.get(variable) else {}
        if "session" in noted:
            return client_writer(repo, agent, runtime, str(noted["session"]))
    return client_writer(repo)


def client_writer(
    repo: Repo, agent: str = "", runtime: str = "", session: str = "", model: str = ""
) -> Writer:
    """A client's session, but for what the `AGENTGIT_` variables say."""
    given = {"agent": agent, "runtime": runtime, "session": session, "model": model}
    said = {name: repo.env.get(f"AGENTGIT_{name.upper()}", "").strip() for name in given}
    return Writer(identity(repo, "author"), **{name: said[name] or given[name] for name in given})


def shell_owner_file(repo: Repo, agent: str) -> str:
    """Where a client's hook notes which of its sessions last started a shell command here."""
    return os.path.join(repo.git_dir, "agentgit", "clients", f"{agent}-shell.json")


def identity(repo: Repo, role: str) -> str:
    """Git's `Name <email>` for the author or the committer, found without starting git."""

    def part(name: str) -> str:
        given = repo.env.get(f"GIT_{role}_{name}".upper()) or repo.setting(f"{role}.{name}")
        value = os.fsencode(given or repo.setting(f"user.{name}") or "").decode(errors="replace")
        return "".join(c for c in value if c not in "<>\n").strip()

    name = part("name") or repo.env.get("USER") or "unknown"
    return f"{name} <{part('email') or repo.env.get('EMAIL') or 'unknown@localhost'}>"


def name_slug(name: str) -> str:
    """Any name as `[A-Za-z0-9][A-Za-z0-9._-]{0,63}`."""
    plain = name
    if not name.isascii():
        import unicodedata

        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    words = "".join(c if c.isalnum() or c in "._-" else " " for c in plain).split()
    if slug := "-".join(words).lstrip("._-")[:64]:
        return slug
    from blake3 import blake3

    return "user-" + blake3(os.fsencode(name.strip())).hexdigest(4)
