/** Wellkept behind Claude's memory tool. It needs the package `@anthropic-ai/sdk`. */

import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import type { MemoryToolHandlers } from "@anthropic-ai/sdk/helpers/beta/memory";
import type { BetaRunnableTool } from "@anthropic-ai/sdk/lib/tools/BetaRunnableTool";
import { ToolError } from "@anthropic-ai/sdk/lib/tools/ToolError";

import { callTool, type Memory } from "./memory.js";
import type { BriefingRequest, ToolReply } from "./schema.js";

/** Handlers for `betaMemoryTool`, which keep its files in `memory`. They write as an agent. */
export function memoryHandlers(memory: Memory): MemoryToolHandlers {
  const run = async (command: object) => content(await memory.tool(command));
  return { view: run, create: run, str_replace: run, insert: run, delete: run, rename: run };
}

/** `recall`, which searches files and memories, and `read`, which opens what it finds. */
export function searchTools(memory: Memory): BetaRunnableTool[] {
  const agent = memory.asAgent();
  const recall = betaTool({
    name: "recall",
    description: "Search long-term memory before answering about past work, people or preferences.",
    inputSchema: {
      type: "object",
      properties: {
        query: { type: "string", description: "A question or a topic; it may name a time." },
        limit: { type: "integer", description: "The most memories to return." },
      },
      required: ["query"],
    },
    run: async (input) => content(await agent[callTool]("recall", input)),
  });
  const read = betaTool({
    name: "read",
    description: "Read a whole memory.",
    inputSchema: {
      type: "object",
      properties: {
        id: { type: "string", description: "An id from the briefing or from recall." },
        offset: {
          type: "integer",
          description: "Where to go on, if an earlier read was cut short.",
        },
      },
      required: ["id"],
    },
    run: async (input) => content(await agent[callTool]("read", input)),
  });
  return [recall, read];
}

/**
 * Your instructions, then the briefing.
 *
 * Given the user's `prompt`, it adds the memories that apply. Without one it changes only when
 * memory does, so that prompt caches hold.
 */
export async function systemPrompt(
  memory: Memory,
  instructions = "",
  request: BriefingRequest = {},
): Promise<string> {
  const { text } = await memory.asAgent().briefing(request);
  return [instructions, text].filter(Boolean).join("\n\n");
}

function content(reply: ToolReply): string {
  // The runner would put a second "Error:" before any other kind of error.
  if (reply.is_error) {
    throw new ToolError(reply.content);
  }
  return reply.content;
}
