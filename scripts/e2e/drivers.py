"""Each client: its package, how to point it at the scripted model, and its names for tools."""

import json
from pathlib import Path

from e2e.model import Turn

KEY = "not-a-real-key"


class Claude:
    """Drives Claude Code. The other drivers have the same methods."""

    name = "claude"
    package = "@anthropic-ai/claude-code@2.1.358"
    model = "claude-opus-5-6"
    full_context = 990_000  # tokens, enough to make it compact the conversation

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        """Write its settings in a scratch HOME. Returns the variables that it needs."""
        trusted = {str(project): {"hasTrustDialogAccepted": True}}
        (home / ".claude.json").write_text(json.dumps({"projects": trusted}))
        quiet = dict.fromkeys(
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER"), "1"
        )
        return quiet | {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}

    def arguments(self, prompt: str) -> list[str]:
        allowed = ["--allowedTools", "Bash", "Edit", "mcp__agentgit"]
        return ["-p", prompt, "--model", self.model, "--permission-mode", "acceptEdits", *allowed]

    def read(self, label: str, file: Path) -> Turn:
        return Turn(label, "Read", {"file_path": str(file)})

    def edit(self, label: str, file: Path, old: str, new: str) -> Turn:
        return Turn(label, "Edit", {"file_path": str(file), "old_string": old, "new_string": new})

    def create(self, label: str, file: Path, text: str) -> Turn:
        return Turn(label, "Write", {"file_path": str(file), "content": text})

    def shell(self, label: str, command: str) -> Turn:
        return Turn(label, "Bash", {"command": command})

    def mcp(self, label: str, tool: str, arguments: dict) -> Turn:
        return Turn(label, f"mcp__agentgit__{tool}", arguments)


class Codex:
    name = "codex"
    package = "@openai/codex@0.177.3"
    model = "gpt-5.5"
    full_context = 900_000

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex/config.toml").write_text(f"""
            model = "{self.model}"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            projects.{json.dumps(str(project))}.trust_level = "trusted"
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
        """)
        return {"SCRIPTED_KEY": KEY}

    def arguments(self, prompt: str) -> list[str]:
        # Nobody is there to trust the scratch project's hooks, which this run has just written.
        flags = ["-s", "workspace-write", "--dangerously-bypass-hook-trust"]
        # The script is quicker than any model, and Codex waits only for a server that is required.
        for setting in ("required=true", "startup_timeout_sec=120"):
            flags += ["-c", f"mcp_servers.agentgit.{setting}"]
        return ["exec", *flags, prompt]

    def read(self, label: str, file: Path) -> Turn:
        return self.shell(label, f"cat {file.name}")

    def edit(self, label: str, file: Path, old: str, new: str) -> Turn:
        return self._patch(label, f"*** Update File: {file.name}\n@@\n-{old}\n+{new}\n")

    def create(self, label: str, file: Path, text: str) -> Turn:
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return self._patch(label, f"*** Add File: {file.name}\n{added}")

    def _patch(self, label: str, body: str) -> Turn:
        return Turn(label, "apply_patch", f"*** Begin Patch\n{body}*** End Patch\n")

    def shell(self, label: str, command: str) -> Turn:
        return Turn(label, "exec_command", {"cmd": command, "login": False})

    def mcp(self, label: str, tool: str, arguments: dict) -> Turn:
        return Turn(label, tool, arguments, namespace="mcp__agentgit")


class Gemini:
    name = "gemini"
    package = "@google/gemini-cli@0.72.0"
    model = "gemini-2.5-pro"
    full_context = 700_000

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        (home / ".gemini").mkdir(exist_ok=True)
        (home / ".gemini/settings.json").write_text(json.dumps(settings))
        trusted = {str(project): "TRUST_FOLDER"}
        (home / ".gemini/trustedFolders.json").write_text(json.dumps(trusted))
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}

    def arguments(self, prompt: str) -> list[str]:
        return ["-m", self.model, "--approval-mode", "yolo", "-p", prompt]

    def read(self, label: str, file: Path) -> Turn:
        return Turn(label, "read_file", {"file_path": file.name})

    def edit(self, label: str, file: Path, old: str, new: str) -> Turn:
        change = {"old_string": old, "new_string": new, "instruction": "Change it"}
        return Turn(label, "replace", {"file_path": str(file)} | change)

    def create(self, label: str, file: Path, text: str) -> Turn:
        return Turn(label, "write_file", {"file_path": file.name, "content": text})

    def shell(self, label: str, command: str) -> Turn:
        return Turn(label, "run_shell_command", {"command": command})

    def mcp(self, label: str, tool: str, arguments: dict) -> Turn:
        return Turn(label, f"mcp_agentgit_{tool}", arguments)


class OpenCode:
    name = "opencode"
    package = "opencode-ai@1.19.5"
    model = "claude-sonnet-4-5"
    full_context = 990_000

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        provider = {"options": {"baseURL": f"{url}/v1", "apiKey": KEY}}
        settings = {"provider": {"anthropic": provider}, "enabled_providers": ["anthropic"]}
        quiet = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in quiet} | {
            "OPENCODE_CONFIG_CONTENT": json.dumps(settings),
            "npm_config_offline": "true",  # it would wait for a package that plugins may import
        }

    def arguments(self, prompt: str) -> list[str]:
        return ["run", "--model", f"anthropic/{self.model}", *prompt.split()]

    def read(self, label: str, file: Path) -> Turn:
        return Turn(label, "read", {"filePath": str(file)})

    def edit(self, label: str, file: Path, old: str, new: str) -> Turn:
        return Turn(label, "edit", {"filePath": str(file), "oldString": old, "newString": new})

    def create(self, label: str, file: Path, text: str) -> Turn:
        return Turn(label, "write", {"filePath": str(file), "content": text})

    def shell(self, label: str, command: str) -> Turn:
        return Turn(label, "bash", {"command": command, "description": "Run it"})

    def mcp(self, label: str, tool: str, arguments: dict) -> Turn:
        return Turn(label, f"agentgit_{tool}", arguments)


class Copilot:
    name = "copilot"
    package = "@github/copilot@1.0.102"
    model = "claude-sonnet-4.5"
    full_context = 990_000

    def prepare(self, home: Path, project: Path, url: str) -> dict[str, str]:
        (home / ".copilot").mkdir(exist_ok=True)
        (home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(project)]}))
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": KEY,
        }

    def arguments(self, prompt: str) -> list[str]:
        return ["-p", prompt, "--model", self.model, "--allow-all-tools"]

    def read(self, label: str, file: Path) -> Turn:
        return Turn(label, "view", {"path": str(file)})

    def edit(self, label: str, file: Path, old: str, new: str) -> Turn:
        return Turn(label, "edit", {"path": str(file), "old_str": old, "new_str": new})

    def create(self, label: str, file: Path, text: str) -> Turn:
        return Turn(label, "create", {"path": str(file), "file_text": text})

    def shell(self, label: str, command: str) -> Turn:
        return Turn(label, "bash", {"command": command, "description": "Run it"})

    def mcp(self, label: str, tool: str, arguments: dict) -> Turn:
        return Turn(label, f"agentgit-{tool}", arguments)


Driver = Claude | Codex | Gemini | OpenCode | Copilot
DRIVERS = {each.name: each for each in (Claude(), Codex(), Gemini(), OpenCode(), Copilot())}
