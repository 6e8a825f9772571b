import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Memory } from "wellkept";

import { binary, command, firstLine, folder, open, server, serving } from "./support.js";

const texts = (memories) => memories.map((memory) => memory.text);

test("every operation of the API has a method that calls its route", async (t) => {
  const { paths } = await (await fetch(`${await server(t)}/openapi.json`)).json();
  let called;
  const url = await serving(t, (request) => {
    called = `${request.method} ${request.url.split("?")[0]}`;
    return [200, '{"hits":[]}'];
  });
  const memory = open(t, { url, token: "t" });
  for (const [path, routes] of Object.entries(paths)) {
    for (const [verb, { operationId }] of Object.entries(routes)) {
      const method = operationId.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
      assert.ok(method in memory, `Memory has no method ${method}`);
      await memory[method](path.includes("{id}") ? "x" : []);
      assert.equal(called, `${verb.toUpperCase()} ${path.replace("{id}", "x")}`);
    }
  }
});

test("a memory goes through its whole life, in the command line's store", async (t) => {
  delete process.env.WELLKEPT_BINARY;
  process.env.PATH = `${dirname(binary)}:${process.env.PATH}`;
  const memory = open(t);
  const tags = ["a b", "c&d"];
  const { id } = (await memory.remember("Prefers short answers", { tags })).memory;
  assert.equal(command("show", id).writer, "person");
  assert.equal((await memory.list({ tags, after: null })).memories[0].id, id);

  await memory.edit(id, { text: "Prefers long answers" });
  await assert.rejects(memory.edit(id, { text: "No", if_version: 1 }), { code: "conflict" });
  assert.equal((await memory.history(id)).length, 2);
  await memory.forget(id, { reason: "over" });
  assert.equal((await memory.recall("answers")).archived_matches, 1);
  await memory.restore(id);
  assert.deepEqual(texts(await memory.recall("answers")), ["Prefers long answers"]);

  const other = open(t, { home: folder() });
  assert.equal((await other.import(await memory.export())).added, 1);
  assert.equal((await other.import([{ text: "Likes tea" }, { text: "" }])).failed.length, 1);

  await assert.rejects(memory.asAgent().erase({ id }), { code: "forbidden" });
  await memory.erase({ id });
  await assert.rejects(memory.show(id), { name: "WellkeptError", code: "not_found" });
});

test("users and projects are kept apart whatever their names", async (t) => {
  const memory = open(t);
  const users = ["Zoë 北京", "a b", "a%20b", "UTF-8''a%20b"];
  for (const user of users) {
    const theirs = memory.forUser(user);
    await theirs.remember(`Belongs to ${user}`);
    await theirs.close();
  }
  for (const user of users) {
    assert.deepEqual(texts((await memory.forUser(user).list()).memories), [`Belongs to ${user}`]);
  }
  await memory.inProject("café").remember("Tabs are four wide");
  assert.equal((await memory.recall("tabs")).length, 0);
  assert.equal((await memory.inProject("café").recall("tabs")).length, 1);
});

test("times are read in the user's zone, and null clears an expiry", async (t) => {
  const memory = open(t);
  const times = { at: "2026-03-04T10:00", expires: "2999-01-01" };
  const { id, at } = (await memory.inZone("+14:00").remember("Moved house", times)).memory;
  assert.equal(new Date(at).toISOString(), "2026-03-03T20:00:00.000Z");
  assert.ok((await memory.edit(id, { title: "The move" })).expires);
  assert.equal((await memory.edit(id, { expires: null })).expires, null);
});

test("a write whose reply is lost happens once", async (t) => {
  const target = await server(t);
  let seen = 0;
  const url = await serving(t, async ({ method, url, headers }, body) => {
    const { authorization, "idempotency-key": key } = headers;
    const forwarded = { method, body, headers: { authorization, "idempotency-key": key } };
    const reply = await fetch(target + url, forwarded);
    return ++seen % 2 ? undefined : [reply.status, await reply.text()];
  });
  const memory = open(t, { url, token: command("token", "create", "--role", "agent").token });
  await memory.task({ action: "start", name: "move", goal: "Move house" });
  await memory.task({ action: "note", name: "move", text: "Booked the van" });
  assert.equal((await memory.task({ action: "show", name: "move" })).record.notes.length, 1);
  assert.equal(seen, 6);
});

test("retries end", async (t) => {
  let seen = 0;
  const url = await serving(t, () => ++seen && [502, "<h1>Bad gateway</h1>"]);
  await assert.rejects(open(t, { url, token: "t", retries: 2 }).stats(), { code: "unavailable" });
  assert.equal(seen, 3);
});

test("a dead child is replaced and a closed one is not", async (t) => {
  const wrapper = join(folder(), "wellkept");
  writeFileSync(wrapper, `#!/bin/sh\necho $$ > "$0.pid"\nexec "${binary}" "$@"`, { mode: 0o755 });
  const child = () => Number(readFileSync(`${wrapper}.pid`));
  const memory = open(t, { binary: wrapper });
  await memory.remember("Likes tea");
  process.kill(child(), "SIGKILL");
  assert.deepEqual(texts(await memory.recall("tea")), ["Likes tea"]);

  await memory.close();
  assert.throws(() => process.kill(child(), 0), { code: "ESRCH" });
  await assert.rejects(memory.stats(), /closed/);
});

test("the child neither keeps its parent alive nor outlives it", { timeout: 120_000 }, async () => {
  const program = 'await new (await import("wellkept")).Memory().stats(); console.log("ready");';
  execFileSync(process.execPath, ["--input-type=module", "-e", program], { timeout: 60_000 });

  const parent = spawn(process.execPath, [
    "--input-type=module",
    "-e",
    `${program} process.stdin.resume();`,
  ]);
  assert.equal(await firstLine(parent.stdout), "ready");
  // The child shares the parent's standard error, which ends only when both have.
  const ended = Promise.all([text(parent.stderr), once(parent, "exit")]);
  parent.kill("SIGKILL");
  await ended;
});

test("a client that cannot start says why", async (t) => {
  const home = folder();
  writeFileSync(join(home, "config.toml"), "not toml");
  await assert.rejects(open(t, { home }).stats(), { code: "invalid", message: /config\.toml/ });
  await assert.rejects(open(t, { binary: join(home, "missing") }).stats(), /cannot run/);
  await assert.rejects(open(t, { binary: "true" }).stats(), /did not start/);
  for (const options of [{ url: "", token: "t" }, { token: "t" }, { user: "" }, { tenant: "" }]) {
    assert.throws(() => new Memory(options), { code: "invalid" });
  }
});

test("a newer server's fields, enum values and error codes are passed on", async (t) => {
  const url = await serving(t, (request) =>
    request.url === "/v1/recall"
      ? [200, '{"hits":[{"kind":"novel","novel":1}],"novel":2}']
      : [418, '{"error":{"code":"novel","message":"Ask later"}}'],
  );
  const memory = open(t, { url, token: "t" });
  const hits = await memory.recall("tea");
  assert.deepEqual([hits[0], hits.novel], [{ kind: "novel", novel: 1 }, 2]);
  await assert.rejects(memory.stats(), { name: "WellkeptError", code: "novel" });
});
