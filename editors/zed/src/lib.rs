//! Starts `git-agent lsp`. Zed takes a new language server only from an extension.

use zed_extension_api::{self as zed, serde_json};

struct AgentGit;

impl zed::Extension for AgentGit {
    fn new() -> Self {
        AgentGit
    }

    fn language_server_command(
        &mut self,
        _: &zed::LanguageServerId,
        worktree: &zed::Worktree,
    ) -> zed::Result<zed::Command> {
        let program = worktree.which("git-agent");
        Ok(zed::Command {
            command: program.ok_or("git-agent is not on PATH; install agentgit[lsp]")?,
            args: vec!["lsp".to_string()],
            env: worktree.shell_env(),
        })
    }

    fn language_server_initialization_options(
        &mut self,
        _: &zed::LanguageServerId,
        _: &zed::Worktree,
    ) -> zed::Result<Option<serde_json::Value>> {
        Ok(Some(serde_json::json!({ "marks": "hint" })))
    }
}

zed::register_extension!(AgentGit);
