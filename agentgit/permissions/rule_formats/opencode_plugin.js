// Asks `git-agent permissions enforce opencode` before each tool, and throws what it denies.
// `git agent permissions apply` writes this file. Without agentgit it does nothing.
import { spawnSync } from "node:child_process";

const CHECKED_TOOLS = /^(read|edit|write|apply_patch|bash|agentgit_.*)$/;

async function server({ directory }) {
  return {
    async "tool.execute.before"({ tool }, { args }) {
      if (!CHECKED_TOOLS.test(tool)) return;
      const input = JSON.stringify({ cwd: directory, tool_name: tool, tool_input: args });
      const options = { cwd: directory, input, timeout: 10_000, encoding: "utf8" };
      const hook = spawnSync("git-agent", ["permissions", "enforce", "opencode"], options);
      const { reason } = hook.status === 0 ? JSON.parse(hook.stdout) : {};
      if (reason) throw new Error(reason);
    },
  };
}

export default { id: "agentgit-permissions", server };
