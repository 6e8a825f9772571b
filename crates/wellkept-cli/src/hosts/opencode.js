// Wellkept's plug-in for OpenCode. `wellkept connect opencode` writes it, and replaces any edits.
//
// It reports OpenCode's events to `wellkept hook` in the shape that Claude Code uses, and puts the
// answers before the model. It never blocks, approves or changes a call of a tool.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";

const COMMAND = ["wellkept", "hook", "--host", "opencode"];

// The hook keeps a deadline of its own, which is a setting. This ends one that hangs.
const TIME_LIMIT_MS = 30_000;
const PATCHED_FILE = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

// OpenCode takes every export for a plug-in, so this must be the only one.
export const Wellkept = async ({ client, directory }) => {
  const sessions = new Map();

  async function open(id) {
    const parent = await parentOf(client, id);
    const names = parent
      ? { session_id: (await session(parent)).names.session_id, agent_id: id }
      : { session_id: id };
    // `notes` holds what was said of each call that is under way or that threw.
    return { names, source: "startup", briefing: undefined, notes: new Map() };
  }

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, open(id));
    return sessions.get(id);
  }

  const report = (state, name, fields) =>
    hook({ hook_event_name: name, ...state.names, cwd: directory, ...fields });

  /** Asks once, since the system prompt is built again for every request. */
  function briefing(state) {
    state.briefing ??= state.names.agent_id
      ? report(state, "SubagentStart")
      : report(state, "SessionStart", { source: state.source });
    return state.briefing;
  }

  async function reportCall(state, name, tool, args, fields) {
    const answers = [];
    for (const action of actions(tool, args)) {
      answers.push(await report(state, name, { ...action, ...fields }));
    }
    return join(...answers);
  }

  return neverThrowing({
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const state = await session(sessionID);
      await briefing(state);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = join(...typed.map((part) => part.text));
      const text = prompt && (await report(state, "UserPromptSubmit", { prompt }));
      if (!text) return;
      // Parts are ordered by id, and this one sorts after those that OpenCode makes.
      const id = `prt_z${randomUUID().replaceAll("-", "")}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const text = sessionID && (await briefing(await session(sessionID)));
      // Some models accept only one system message.
      if (text) system.push(join(system.pop(), text));
    },

    // Nothing can be said to the model until the call has a result.
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const state = await session(sessionID);
      state.notes.set(callID, { text: await reportCall(state, "PreToolUse", tool, args) });
    },

    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const state = await session(sessionID);
      let text = state.notes.get(callID)?.text;
      state.notes.delete(callID);
      if (result.metadata?.exit) {
        const error = `Exit code ${result.metadata.exit}\n${result.output}`;
        text = join(text, await reportCall(state, "PostToolUseFailure", tool, args, { error }));
      }
      if (text) result.output = join(result.output, text);
    },

    // A tool that throws gets no `after`. Its error is amended in each request, and not in storage.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const parts = messages.flatMap((message) => message.parts);
      for (const part of parts.filter((part) => part.state?.status === "error")) {
        const state = await session(part.sessionID);
        const note = state.notes.get(part.callID);
        if (!note) continue;
        const { input, error } = part.state;
        note.failure ??= await reportCall(state, "PostToolUseFailure", part.tool, input, { error });
        part.state = { ...part.state, error: join(error, note.text, note.failure) };
      }
    },

    event: async ({ event: { type, properties } }) => {
      if (type === "session.deleted") sessions.delete(properties.info.id);
      if (type === "session.compacted") {
        const state = await session(properties.sessionID);
        Object.assign(state, { source: "compact", briefing: undefined });
      }
    },
  });
};

/** The context that the hook gives for an event. It is empty if anything goes wrong. */
function hook(event) {
  const [program, ...args] = COMMAND;
  const options = { timeout: TIME_LIMIT_MS, killSignal: "SIGKILL", windowsHide: true };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (_, stdout) => resolve(stdout));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then((stdout) => JSON.parse(stdout).hookSpecificOutput.additionalContext ?? "")
    .catch(() => "");
}

/** A call as Claude Code would have made it: one for each file of a patch, none for other tools. */
function actions(tool, args) {
  const change = (tool_name, file_path) => ({ tool_name, tool_input: { file_path } });
  switch (tool) {
    case "bash":
      return [{ tool_name: "Bash", tool_input: { command: args.command } }];
    case "write":
      return [change("Write", args.filePath)];
    case "edit":
      return [change("Edit", args.filePath)];
    case "apply_patch":
      return [...args.patchText.matchAll(PATCHED_FILE)].map(([, path]) => change("Edit", path));
    default:
      return [];
  }
}

async function parentOf(client, id) {
  try {
    return (await client.session.get({ path: { id } })).data.parentID;
  } catch {
    return undefined;
  }
}

/** An error in a handler would fail the prompt or the call that it was told of. */
function neverThrowing(handlers) {
  const guard = ([name, handler]) => [name, (...args) => handler(...args).catch(() => {})];
  return Object.fromEntries(Object.entries(handlers).map(guard));
}

function join(...texts) {
  return texts.filter(Boolean).join("\n\n");
}
