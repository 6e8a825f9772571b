import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { Memory } from "wellkept/mem0";

import { open } from "./support.js";

const texts = ({ results }) => results.map(({ memory }) => memory);

function adapter(t, config) {
  const memory = new Memory(config);
  t.after(() => memory.close());
  return memory;
}

test("a memory goes through its whole life in mem0's shapes", async (t) => {
  const memory = adapter(t);
  const ids = { userId: "mira@example.com", agentId: "chef", runId: "r1" };
  const { results } = await memory.add("Likes tea", {
    ...ids,
    metadata: { stars: 5 },
    infer: false,
  });
  const [{ id }] = results;
  assert.deepEqual(results, [{ id, memory: "Likes tea", metadata: { event: "ADD" } }]);

  await memory.update(id, { text: "Likes coffee", metadata: { hot: true } });
  const { hash, createdAt, updatedAt, ...item } = await memory.get(id);
  assert.ok(/^[0-9a-f]{32}$/.test(hash) && createdAt <= updatedAt);
  assert.deepEqual(item, {
    id,
    memory: "Likes coffee",
    metadata: { stars: 5, hot: true },
    user_id: ids.userId,
    agent_id: "chef",
    run_id: "r1",
  });

  assert.deepEqual(await memory.delete(id), { message: "Memory deleted successfully!" });
  assert.equal(await memory.get(id), null);
  await assert.rejects(memory.update(id, "Likes milk"), /not found/);
  assert.deepEqual(
    (await memory.history(id)).map((row) => [row.action, row.previous_value, row.new_value]),
    [
      ["DELETE", "Likes coffee", null],
      ["UPDATE", "Likes tea", "Likes coffee"],
      ["ADD", null, "Likes tea"],
    ],
  );
  assert.deepEqual([await memory.get("no-such-id"), await memory.history("x")], [null, []]);
});

test("filters pick the same in a list and in a search, and deleting follows the ids", async (t) => {
  const memory = adapter(t);
  const add = (text, options) => memory.add(text, { infer: false, ...options });
  await add("tea A", { userId: "mira", metadata: { stars: 5, topic: "food" } });
  await add("tea B", { userId: "mira", agentId: "chef", runId: "r1", metadata: { stars: 2 } });
  await add("tea C", { userId: "ben", agentId: "chef" });
  await add("tea D", { agentId: "chef" });
  await add("tea E", { userId: "mira", expirationDate: "2020-01-01" });
  const letters = (reply) => texts(reply).sort().join("").replaceAll("tea ", "");
  for (const [options, expected] of [
    [{ filters: { user_id: "mira" } }, "AB"],
    [{ userId: "mira", showExpired: true }, "ABE"],
    [{ filters: { agent_id: "chef" } }, "BCD"],
    [{ filters: { run_id: "r1" } }, "B"],
    [{ filters: { user_id: "mira", stars: { gte: 3 } } }, "A"],
    [{ filters: { user_id: "mira", topic: { ne: "food" } } }, "B"],
    [{ filters: { user_id: "mira", OR: [{ stars: [2, 3] }, { topic: "food" }] } }, "AB"],
    [{ filters: { user_id: "mira", NOT: [{ topic: { icontains: "OO" } }] } }, "B"],
    [{ filters: { user_id: "mira" }, topK: 0 }, ""],
  ]) {
    assert.equal(letters(await memory.getAll(options)), expected, JSON.stringify(options));
    assert.equal(letters(await memory.search("tea", options)), expected, JSON.stringify(options));
  }
  await assert.rejects(memory.getAll({}), /at least one of/);
  await assert.rejects(memory.search("tea", { userId: "a", filters: { n: { near: 1 } } }), /near/);
  await assert.rejects(add("tea", { userId: "a", expirationDate: "2026-02-30" }), /valid date/);

  const everything = async () => letters(await memory.getAll({ userId: "*", showExpired: true }));
  await memory.deleteAll({ userId: "mira", runId: "r1" });
  assert.equal(await everything(), "ACDE");
  await memory.deleteAll({ userId: "ben" });
  assert.equal(await everything(), "ADE");
  await open(t, { user: "mira" }).remember("tea F");
  await memory.reset();
  assert.equal(await everything(), "F");
});

test("add learns with no key, and a setting that is not used is named", async (t) => {
  delete process.env.WELLKEPT_MODEL;
  const warned = once(process, "warning");
  const memory = adapter(t, { llm: { provider: "openai" }, version: "v1.1" });
  assert.match((await warned)[0].message, /does not use `llm`;/);

  const said = [{ role: "user", content: "Hi! I live in Berlin. What is the weather like?" }];
  assert.deepEqual(texts(await memory.add(said, { userId: "mira" })), ["I live in Berlin."]);
  await memory.add("I have moved to Lisbon.", { userId: "mira" });
  const found = await memory.search("Where do I live?", { filters: { user_id: "mira" } });
  assert.deepEqual(texts(found), ["I have moved to Lisbon."]);
});
