/** Sending a request, and trying again where that cannot write twice. */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { reportedIn, WellkeptError } from "./error.js";
import type { Options, Scope } from "./options.js";
import type { Routes } from "./schema.js";
import type { Address, Server } from "./server.js";

// Pauses double from here; the usual five retries span about three seconds.
const FIRST_PAUSE_MILLISECONDS = 100;
const LONGEST_PAUSE_MILLISECONDS = 5_000;

export interface Request {
  route: Routes[keyof Routes] | "POST /mcp";
  /** What stands for `{id}` in the route. */
  id?: string;
  input?: object;
  upload?: AsyncIterable<Uint8Array>;
  /** The result is the body as a stream, not its JSON. */
  download?: boolean;
  /** It works through a whole space, and so the client's time limit does not apply. */
  bulk?: boolean;
  /** The server cannot tell a repeat from a new request, so it is sent only once. */
  once?: boolean;
}

export class Transport {
  readonly #server: Server;
  readonly #timeout: number;
  readonly #retries: number;
  #closed = false;

  constructor(server: Server, { timeout = 120_000, retries = 5 }: Options) {
    this.#server = server;
    this.#timeout = timeout;
    this.#retries = retries;
  }

  async send(request: Request, scope: Scope): Promise<unknown> {
    // All attempts share the idempotency key.
    const prepared = prepare(request, { ...scope, "Idempotency-Key": randomUUID() });
    for (let failures = 0; ; failures++) {
      if (this.#closed) {
        throw new WellkeptError("invalid", "this client is closed; make a new one");
      }
      const address = await this.#server.address();
      try {
        return await this.#attempt(request, prepared, address);
      } catch (cause) {
        const error = cause instanceof WellkeptError ? cause : noAnswer(cause);
        // An upload can be read only once, and a caller's time limit is not to be multiplied.
        const final = request.upload ?? (cause instanceof Error && cause.name === "TimeoutError");
        const passing = error.code === "unavailable" || error.code === "rate_limited";
        if (final || request.once || !passing || failures >= this.#retries) {
          throw error;
        }
      }
      const pause = Math.min(FIRST_PAUSE_MILLISECONDS * 2 ** failures, LONGEST_PAUSE_MILLISECONDS);
      await sleep(pause * (0.75 + Math.random() / 2));
    }
  }

  close(): Promise<void> {
    this.#closed = true;
    return this.#server.stop();
  }

  async #attempt(request: Request, prepared: Prepared, address: Address): Promise<unknown> {
    const response = await fetch(address.url + prepared.target, {
      method: prepared.method,
      headers: { ...prepared.headers, Authorization: `Bearer ${address.token}` },
      body: prepared.body,
      duplex: "half",
      redirect: "manual",
      signal: request.bulk ? null : AbortSignal.timeout(this.#timeout),
    });
    if (response.ok && request.download) {
      return response.body;
    }
    const text = await response.text();
    if (!response.ok) {
      // Without the API's shape, it comes from a proxy or from something else at that address.
      const code = [429, 502, 503, 504].includes(response.status) ? "unavailable" : "internal";
      const message = `the server answered ${String(response.status)}; check the URL`;
      throw reportedIn(text) ?? new WellkeptError(code, message);
    }
    try {
      return JSON.parse(text);
    } catch (cause) {
      throw new WellkeptError("internal", "the reply is not Wellkept's; check the URL", { cause });
    }
  }
}

interface Prepared {
  method: string;
  target: string;
  headers: Record<string, string>;
  body?: string | AsyncIterable<Uint8Array>;
}

function prepare({ route, id = "", input = {}, upload }: Request, scope: Scope): Prepared {
  const [method, template] = route.split(" ") as [string, string];
  const path = template.replace("{id}", encodeURIComponent(id));
  const headers: Record<string, string> = { Accept: "application/json, text/event-stream" };
  for (const [name, value] of Object.entries(scope)) {
    if (value !== undefined) {
      // What a header would lose or refuse is percent-encoded, in the form that the server reads.
      headers[name] = /^[\w.@/:-]+$/.test(value) ? value : `UTF-8''${encodeURIComponent(value)}`;
    }
  }
  if (method !== "GET" && method !== "DELETE" && !upload) {
    headers["Content-Type"] = "application/json";
    return { method, target: path, headers, body: JSON.stringify(input) };
  }
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(input)) {
    for (const value of [values ?? []].flat()) {
      query.append(name, name === "where" ? JSON.stringify(value) : String(value));
    }
  }
  return { method, target: `${path}?${query.toString()}`, headers, body: upload };
}

function noAnswer(cause: unknown): WellkeptError {
  // `fetch` says only that it failed, and keeps the reason one level down.
  const reason = cause instanceof Error && cause.cause instanceof Error ? cause.cause : cause;
  return new WellkeptError("unavailable", `no answer from the server: ${String(reason)}`, {
    cause,
  });
}
