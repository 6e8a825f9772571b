import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";

import ts from "typescript";

import { folder, open, serving } from "./support.js";

const [A, B] = ["/memories/a.md", "/memories/b.md"];

/**
 * Runs Node.js against a Messages endpoint that makes the planned calls, one a turn.
 * The endpoint keeps its own place, since a runner that continues a thread sends only what is new.
 */
async function runWithClaude(t, words, plan) {
  const requests = [];
  const url = await serving(t, (_, body) => {
    const [name, input] = plan[requests.length] ?? [];
    const number = requests.push(JSON.parse(body));
    const call = { type: "tool_use", id: `toolu_${number}`, name, input };
    const message = {
      id: `msg_${number}`,
      type: "message",
      role: "assistant",
      model: "mock",
      content: [name ? call : { type: "text", text: "Done." }],
      stop_reason: name ? "tool_use" : "end_turn",
      stop_sequence: null,
      usage: { input_tokens: 1, output_tokens: 1 },
    };
    return [200, JSON.stringify(message)];
  });
  const env = { ...process.env, ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy" };
  const { stdout } = await promisify(execFile)(process.execPath, words, { env });
  const results = requests.slice(1).map((request) => request.messages.at(-1).content[0]);
  return { stdout, system: requests[0].system, results };
}

async function runAgent(t, plan) {
  const run = await runWithClaude(t, ["dist/examples/claude-agent.js", "Go"], plan);
  assert.equal(run.stdout, "Done.\n");
  return run;
}

test("the tool runner runs all six commands over two runs, and reports failures", async (t) => {
  const memory = open(t, { user: "example" });
  await memory.remember("Lives in Leeds", { kind: "profile" });
  const first = await runAgent(t, [
    ["memory", { command: "create", path: A, file_text: "likes tea\n" }],
    ["memory", { command: "str_replace", path: A, old_str: "tea", new_str: "coffee" }],
    ["memory", { command: "insert", path: A, insert_line: 0, insert_text: "# Notes\n" }],
    ["memory", { command: "rename", old_path: A, new_path: B }],
  ]);
  assert.match(first.system, /^You are a careful assistant\.\n\n.*Lives in Leeds/s);

  const missing = { command: "str_replace", path: B, old_str: "cocoa", new_str: "tea" };
  const { results } = await runAgent(t, [
    ["memory", { command: "view", path: B }],
    ["recall", { query: "coffee" }],
    ["memory", missing],
    ["read", { id: "zzzzzzzzzzzz" }],
  ]);
  assert.match(results[0].content, /1\t# Notes\n +2\tlikes coffee/);
  assert.match(results[1].content, /likes coffee/);
  const failed = results.filter((result) => result.is_error).map((result) => result.tool_use_id);
  assert.deepEqual(failed, ["toolu_3", "toolu_4"]);
  assert.equal(results[2].content, (await memory.tool(missing)).content);

  await runAgent(t, [["memory", { command: "delete", path: B }]]);
  assert.deepEqual(await memory.files(), []);
});

test("the snippets in the docs run", async (t) => {
  delete process.env.WELLKEPT_MODEL;
  const page = readFileSync("../../docs/typescript.md", "utf8");
  const snippets = [...page.matchAll(/```ts\n(.*?)```/gs)].map((match) => match[1]);
  const source = [`process.chdir(${JSON.stringify(folder())});`, ...snippets].join("\n");
  const program = ts.transpile(source, { target: "es2022", module: "es2022" });
  const { stdout, system } = await runWithClaude(t, ["--input-type=module", "-e", program], []);
  assert.equal(stdout, "Prefers short answers\n");
  assert.match(system, /Customers can get refunds/);
});
