/** Where requests go: a server somewhere else, or a private child process. */

import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";

import { reportedIn, WellkeptError } from "./error.js";

// The address is given so that WELLKEPT_LISTEN, meant for a real server, cannot expose the child.
const ARGUMENTS = ["serve", "--embedded", "--json", "--listen", "127.0.0.1:0"];

/** How long a child may take to finish its requests before it is killed. */
const MILLISECONDS_TO_STOP = 10_000;

export interface Address {
  url: string;
  token: string;
}

export interface Server {
  address(): Promise<Address>;
  stop(): Promise<void>;
}

export function remote(url: string, secret: string | undefined): Server {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new WellkeptError("invalid", "the server's URL must look like http://host:port");
  }
  const token = secret?.trim() ?? "";
  if (!/^[ -~]+$/.test(token)) {
    throw new WellkeptError(
      "invalid",
      "a server needs a token: pass `token` or set WELLKEPT_TOKEN",
    );
  }
  const address = { url: url.replace(/\/+$/, ""), token };
  return { address: () => Promise.resolve(address), stop: () => Promise.resolve() };
}

/**
 * Starts the child on first use, and again whenever it has died.
 *
 * The child stops when its standard input closes, which the system sees to however we end.
 */
export class Embedded implements Server {
  readonly #binary: string;
  // Both are noted now, so that a restart finds the same store.
  readonly #variables: NodeJS.ProcessEnv;
  readonly #directory = process.cwd();
  #child?: { process: ChildProcess; address: Promise<Address> };

  constructor(binary: string, variables: NodeJS.ProcessEnv) {
    this.#binary = binary;
    this.#variables = variables;
  }

  address(): Promise<Address> {
    if (!this.#child || !isRunning(this.#child.process)) {
      const process = spawn(this.#binary, ARGUMENTS, {
        env: this.#variables,
        cwd: this.#directory,
        stdio: ["pipe", "pipe", "inherit"],
        // Ctrl-C is for the application, which may still have something to save.
        detached: true,
        windowsHide: true,
      });
      this.#child = { process, address: this.#readAddress(process, process.stdout) };
    }
    return this.#child.address;
  }

  async stop(): Promise<void> {
    await this.#child?.address.catch(() => undefined);
    const child = this.#child?.process;
    if (child && isRunning(child)) {
      const timer = setTimeout(() => child.kill("SIGKILL"), MILLISECONDS_TO_STOP);
      child.stdin?.end();
      await once(child, "exit");
      clearTimeout(timer);
    }
  }

  async #readAddress(child: ChildProcess, output: Readable): Promise<Address> {
    try {
      await once(child, "spawn");
    } catch (cause) {
      const message = `cannot run ${this.#binary}; put it on PATH or set WELLKEPT_BINARY`;
      throw new WellkeptError("unavailable", message, { cause });
    }
    const first = await createInterface(output)[Symbol.asyncIterator]().next();
    // An idle child must not keep the application from ending.
    child.unref();
    output.destroy();
    const line = first.done ? "" : first.value;
    if (line.startsWith('{"url"')) {
      return JSON.parse(line) as Address;
    }
    child.kill();
    const message = `${this.#binary} did not start; its standard error may say why`;
    throw reportedIn(line) ?? new WellkeptError("unavailable", message);
  }
}

function isRunning(child: ChildProcess): boolean {
  return child.pid !== undefined && child.exitCode === null && child.signalCode === null;
}
