import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { beforeEach } from "node:test";
import { fileURLToPath, URL } from "node:url";

import { Memory } from "wellkept";

export const binary =
  process.env.WELLKEPT_BINARY ??
  fileURLToPath(new URL("../../../target/debug/wellkept", import.meta.url));

const scratch = mkdtempSync(join(tmpdir(), "wellkept-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
export const folder = () => mkdtempSync(join(scratch, "test-"));

beforeEach(() => {
  for (const name of Object.keys(process.env)) {
    if (/^(WELLKEPT|ANTHROPIC)_/.test(name)) delete process.env[name];
  }
  const variables = { WELLKEPT_BINARY: binary, WELLKEPT_HOME: folder(), WELLKEPT_MODEL: "none" };
  Object.assign(process.env, variables);
});

export function open(test, options) {
  const memory = new Memory(options);
  test.after(() => memory.close());
  return memory;
}

/** Runs the command line, and returns its JSON. */
export const command = (...words) => JSON.parse(execFileSync(binary, ["--json", ...words]));

export async function firstLine(stream) {
  return (await once(createInterface(stream), "line"))[0];
}

/** The URL of an ordinary server. */
export async function server(test) {
  const stdio = ["ignore", "pipe", "ignore"];
  const child = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { stdio });
  test.after(() => child.kill());
  return JSON.parse(await firstLine(child.stdout)).url;
}

/** Serves `answer(request, body)`, which gives a status and a body, or nothing to hang up. */
export async function serving(test, answer) {
  const http = createServer(async (request, response) => {
    const reply = await answer(request, await buffer(request));
    if (!reply) return response.destroy();
    response.writeHead(reply[0], { "Content-Type": "application/json" }).end(reply[1]);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  test.after(() => http.close());
  return `http://127.0.0.1:${http.address().port}`;
}
