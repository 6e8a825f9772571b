// Starts a scratch server and runs the suite against it. The suite cannot send a token, so a relay
// adds one and passes everything else on as it is.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";

const SCENARIOS = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  "2026-07-28": ["server-stateless", "tools-list", "dns-rebinding-protection", "caching", "http-header-validation"],
};

const home = mkdtempSync(join(tmpdir(), "wellkept-"));
const server = spawn(process.argv[2], ["serve", "--embedded", "--home", home, "--model", "none"]);
const [firstLine] = await once(createInterface(server.stdout), "line");
const { url, token } = JSON.parse(firstLine);

const relay = createServer((incoming, outgoing) => {
  const headers = { ...incoming.headers, authorization: `Bearer ${token}`, "wellkept-user": "test" };
  const onward = request(url + incoming.url, { method: incoming.method, headers }, (reply) => {
    reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
  });
  incoming.pipe(onward.on("error", () => outgoing.destroy()));
});
await once(relay.listen(0, "127.0.0.1"), "listening");

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    const flags = ["--url", `http://127.0.0.1:${relay.address().port}/mcp`, "--scenario", scenario];
    flags.push("--spec-version", revision, "--expected-failures", "scripts/conformance.yml");
    const suite = spawn("conformance", ["server", ...flags], { stdio: "inherit" });
    const [status] = await once(suite, "exit");
    process.exitCode ||= status ?? 1;
  }
}

relay.close();
server.stdin.end();
await once(server, "exit");
rmSync(home, { recursive: true });
