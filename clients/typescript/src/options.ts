/** The client's settings, and the server and space that they lead to. */

import { WellkeptError } from "./error.js";
import { Embedded, remote, type Server } from "./server.js";

/** All but the last two default to a variable: `user` to WELLKEPT_USER, and so on. */
export interface Options {
  /** Whose memory. On a server, it is for a token made with `--any-user`. */
  user?: string;
  /** The current project. Without one, only global memories are seen. */
  project?: string;
  /** A Wellkept server. Without one, the first call starts a private child process. */
  url?: string;
  /** The server's token, which decides the tenant and the role. */
  token?: string;
  /** Embedded only: the folder of the store. */
  home?: string;
  /** Embedded only: a PostgreSQL URL, in place of SQLite. */
  database?: string;
  /** Embedded only: the tenant. */
  tenant?: string;
  /** Embedded only: a model's name, a folder, or "none". */
  model?: string;
  /** Embedded only: the `wellkept` binary, if it is not on PATH. */
  binary?: string;
  /** Milliseconds to wait for a reply; two minutes by default. */
  timeout?: number;
  /** How often to try again when the server is busy or out of reach; five times by default. */
  retries?: number;
}

/** Headers that narrow a request to a user, a project, a zone or a role. */
export type Scope = Record<string, string | undefined>;

export function resolve(options: Options): { server: Server; scope: Scope } {
  const { home, database, tenant } = options;
  if ([options.user, home, database, tenant].includes("")) {
    // The child would take it for the default, which is somebody else's memory.
    throw invalid("`user`, `tenant`, `home` and `database` may be omitted, but not empty");
  }
  const url = options.url ?? ((home ?? database) ? undefined : variable("URL"));
  const user = options.user ?? variable("USER") ?? (url === undefined ? "default" : undefined);
  const scope = {
    "Wellkept-User": user,
    "Wellkept-Project": options.project ?? variable("PROJECT"),
  };

  if (url !== undefined) {
    if (home ?? database ?? tenant) {
      throw invalid("a server's token decides the home, database and tenant; omit them");
    }
    return { server: remote(url, options.token ?? variable("TOKEN")), scope };
  }
  if (options.token !== undefined) {
    throw invalid("a token is for a server; pass `url` or set WELLKEPT_URL");
  }
  const server = new Embedded(options.binary ?? variable("BINARY") ?? "wellkept", {
    ...process.env,
    WELLKEPT_HOME: home ?? variable("HOME"),
    WELLKEPT_DATABASE: database ?? variable("DATABASE"),
    WELLKEPT_TENANT: tenant ?? variable("TENANT"),
    WELLKEPT_MODEL: options.model ?? variable("MODEL"),
    WELLKEPT_URL: undefined,
    WELLKEPT_TOKEN: undefined,
    WELLKEPT_EMBEDDED_TOKEN: undefined,
  });
  return { server, scope };
}

/** As on the command line, a variable that is set to nothing is not set. */
function variable(name: string): string | undefined {
  return process.env[`WELLKEPT_${name}`] || undefined;
}

function invalid(message: string): WellkeptError {
  return new WellkeptError("invalid", message);
}
