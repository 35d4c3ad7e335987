// Passes OpenCode's events to `git-agent client-hook opencode`, and its replies to the model.
// `git agent connect` writes this file, and replaces it. Without agentgit it does nothing.
import { execFile, spawnSync } from "node:child_process";

const ARGUMENTS = ["client-hook", "opencode"];
const TIMEOUT_MS = 120_000;
const CHANGING_TOOLS = /^(edit|write|apply_patch|bash)$/;

function parsed(output) {
  try {
    return JSON.parse(output) ?? {};
  } catch {
    return {}; // agentgit is missing, or has nothing to say
  }
}

async function server({ client, directory }) {
  const options = { cwd: directory, timeout: TIMEOUT_MS, encoding: "utf8" };
  const sessions = new Map();

  // A subagent is a session of its own in OpenCode, and part of its parent's in agentgit.
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => ({}));
      const parent = found.data?.parentID;
      sessions.set(id, { id, root: parent ? (await sessionOf(parent)).root : id });
    }
    return sessions.get(id);
  }

  function payload({ id, root, model }, event, fields) {
    const who = { session_id: root, agent_id: id === root ? "" : id, model: model?.modelID };
    return JSON.stringify({ hook_event_name: event, cwd: directory, ...who, ...fields });
  }

  function send(session, event, fields) {
    return new Promise((resolve) => {
      const hook = execFile("git-agent", ARGUMENTS, options, (_, out) => resolve(parsed(out)));
      hook.stdin.on("error", () => {});
      hook.stdin.end(payload(session, event, fields));
    }).catch(() => ({}));
  }

  async function stop(session) {
    const { id, agent, model, wasSentBack, failed } = session;
    const input = payload(session, "session.idle", { stop_hook_active: wasSentBack || failed });
    // OpenCode does not wait for an event's handler, unless that blocks it.
    const { text } = parsed(spawnSync("git-agent", ARGUMENTS, { ...options, input }).stdout);
    session.wasSentBack = Boolean(text);
    if (!text) return;
    const body = { agent, model, parts: [{ type: "text", text, synthetic: true }] };
    await client.session.promptAsync({ path: { id }, body }).catch(() => {});
  }

  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const session = await sessionOf(sessionID);
      Object.assign(session, { agent: message.agent, model: message.model, failed: false });
      const replies = [];
      if (!session.isBriefed) {
        session.isBriefed = true;
        const event = session.id === session.root ? "session.created" : "subagent.created";
        replies.push(await send(session, event));
      }
      const prompt = parts.flatMap((part) => (part.synthetic ? [] : (part.text ?? []))).join("\n");
      if (prompt) replies.push(await send(session, "chat.message", { prompt }));
      const text = replies.flatMap((reply) => reply.text ?? []).join("\n\n");
      if (!text || !parts.length) return;
      const place = { id: `${parts.at(-1).id}a`, sessionID, messageID: message.id };
      parts.push({ ...place, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (!CHANGING_TOOLS.test(tool) && !tool.startsWith("agentgit_")) return;
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
      const reply = await send(await sessionOf(sessionID), "tool.execute.before", call);
      if (reply.action === "deny") throw new Error(reply.text);
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      if (!result || (!CHANGING_TOOLS.test(tool) && tool !== "read")) return;
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args };
      if (tool === "bash") call.tool_response = { output: result.output, exit: result.metadata?.exit };
      const { text } = await send(await sessionOf(sessionID), "tool.execute.after", call);
      if (text) result.output += `\n\n${text}`;
    },

    async "shell.env"({ sessionID }, { env }) {
      // A terminal that the person opens has no session.
      if (sessionID) env.OPENCODE_SESSION_ID = (await sessionOf(sessionID)).root;
    },

    async event({ event }) {
      const { info, part, sessionID } = event.properties ?? {};
      const session = sessions.get(sessionID ?? (info ?? part)?.sessionID);
      if (!session || session.id !== session.root) return;
      if (event.type === "session.error") session.failed = true; // or the person stopped it
      if (event.type === "session.compacted") await send(session, event.type);
      if (part?.type === "tool") session.messageWithTool = part.messageID;
      if (event.type !== "message.updated" && event.type !== "session.idle") return;
      if (info?.role === "assistant" && !info.summary) session.lastMessage = info.id;
      // `opencode run` exits once its session is idle, so a finished answer is taken as the stop.
      const isAnswer = info?.finish === "stop" && !info.summary && info.id !== session.messageWithTool;
      if ((isAnswer || !info) && session.stoppedAt !== session.lastMessage) {
        session.stoppedAt = session.lastMessage;
        await stop(session);
      }
    },
  };
}

export default { id: "agentgit", server };
