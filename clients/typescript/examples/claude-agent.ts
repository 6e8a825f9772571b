// A Claude agent that remembers from one run to the next. It needs ANTHROPIC_API_KEY.
//
//   npm run build
//   node dist/examples/claude-agent.js "Remember that our staging server is called birch"
//   node dist/examples/claude-agent.js "What is our staging server called?"

import Anthropic from "@anthropic-ai/sdk";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { Memory } from "wellkept";
import { memoryHandlers, searchTools, systemPrompt } from "wellkept/anthropic";

const question = process.argv.slice(2).join(" ");
await using memory = new Memory({ user: "example" });

const answer = await new Anthropic().beta.messages.toolRunner({
  model: "claude-sonnet-5-6",
  max_tokens: 1024,
  system: await systemPrompt(memory, "You are a careful assistant.", { prompt: question }),
  tools: [betaMemoryTool(memoryHandlers(memory)), ...searchTools(memory)],
  messages: [{ role: "user", content: question }],
});
console.log(answer.content.map((block) => (block.type === "text" ? block.text : "")).join(""));
