/** The client: a method for each operation of the API. */

import { WellkeptError } from "./error.js";
import { resolve, type Options, type Scope } from "./options.js";
import type * as api from "./schema.js";
import { Transport, type Request } from "./transport.js";

/** What recall found, the best first. */
export type Hits = api.Hit[] & Omit<api.Recalled, "hits">;

interface Paging {
  limit?: number;
  /** The `next` of the page before. */
  after?: string | null;
}

interface ChangeFilter {
  since?: string;
  until?: string;
  all_projects?: boolean;
  limit?: number;
}

interface Filter extends Paging {
  kind?: api.Kind;
  status?: api.Status;
  tags?: string[];
  thread?: string;
  where?: api.Conditions;
  oldest_first?: boolean;
  offset?: number;
  as_of?: string;
  all_projects?: boolean;
}

/** A memory, or a piece of JSON Lines such as a file stream or `export` yields. */
type Importable = api.Draft | Uint8Array | string;

/** Calls an MCP tool, for the words in which the engine speaks to models. Not part of the API. */
export const callTool = Symbol("callTool");

/** One user's memory, on a server or in a private child process. */
export class Memory implements AsyncDisposable {
  #transport: Transport;
  #scope: Scope;
  #isView = false;

  constructor(options: Options = {}) {
    // A view is made from the client whose transport it shares.
    if (#transport in options) {
      this.#transport = options.#transport;
      this.#scope = options.#scope;
      this.#isView = true;
    } else {
      const { server, scope } = resolve(options);
      this.#transport = new Transport(server, options);
      this.#scope = scope;
    }
  }

  /** Another user's memory, over the same connections and child process. */
  forUser(user: string): Memory {
    if (!user) {
      throw new WellkeptError("invalid", "the user's name is empty");
    }
    return this.#view({ "Wellkept-User": user, "Wellkept-Shared": undefined });
  }

  /** The same memory in another project, or outside any. It also sees a `parent`'s memories. */
  inProject(project: string | null, { parent }: { parent?: string } = {}): Memory {
    return this.#view({
      "Wellkept-Project": project ?? undefined,
      "Wellkept-Parent-Project": parent,
    });
  }

  /** The same memory, also reading the team's that `loadTeam` has sent for `checkout`. */
  inCheckout(checkout: string): Memory {
    return this.#view({ "Wellkept-Checkout": checkout });
  }

  /** The same memory, reading "tomorrow" in a zone such as "Europe/Oslo" or "+01:00". */
  inZone(zone: string): Memory {
    return this.#view({ "Wellkept-Zone": zone });
  }

  /** The same memory with no more than an agent's rights, for whatever a model decides. */
  asAgent(): Memory {
    return this.#view({ "Wellkept-Role": "agent" });
  }

  /** The tenant's shared space, which only its admins write. */
  shared(): Memory {
    return this.#view({ "Wellkept-Shared": "true" });
  }

  /** Ends the child process. On a view, such as `forUser`, it does nothing. */
  async close(): Promise<void> {
    if (!this.#isView) {
      await this.#transport.close();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Saves a memory. The outcome says whether it was added, merged or held for review. */
  remember(text: string, details: Omit<api.Draft, "text"> = {}): Promise<api.Remembered> {
    return this.#send({ route: "POST /v1/memories", input: { ...details, text } });
  }

  /** Finds memories by meaning and by words. The list is empty when nothing is related. */
  async recall(query: string, options: Omit<api.Query, "query"> = {}): Promise<Hits> {
    const input = { ...options, query };
    const { hits, ...rest } = await this.#send<api.Recalled>({ route: "POST /v1/recall", input });
    return Object.assign(hits, rest);
  }

  /** What an agent is given without asking, and what applies to the user's `prompt`. */
  briefing(input: api.BriefingRequest = {}): Promise<api.Briefing> {
    return this.#send({ route: "POST /v1/briefing", input });
  }

  /** What to put in an agent's context at a stage of its conversation. Nothing is said twice. */
  onEvent(input: api.Event): Promise<api.Injection> {
    return this.#send({ route: "POST /v1/events", input });
  }

  /** Keeps what lasts from a conversation, or from each exchange, and puts it into use. */
  learn(input: api.CaptureRequest): Promise<api.Captured> {
    return this.#send({ route: "POST /v1/learn", input, bulk: true });
  }

  /** Proposes, as an agent, what a later conversation will need from this one. */
  capture(input: api.CaptureRequest): Promise<api.Captured> {
    return this.#send({ route: "POST /v1/capture", input, bulk: true });
  }

  /** A page of memories, the newest first. */
  list(input: Filter = {}): Promise<api.Page> {
    return this.#send({ route: "GET /v1/memories", input });
  }

  /** One memory or file. */
  show(id: string): Promise<api.Memory> {
    return this.#send({ route: "GET /v1/memories/{id}", id });
  }

  /** The memory that is in force under a key. */
  showKey(key: string): Promise<api.Memory> {
    return this.#send({ route: "GET /v1/keys", input: { key } });
  }

  /** The distinct values of one of the `fields`. */
  async fieldValues(
    field: string,
    filter: Pick<Filter, "kind" | "where"> = {},
  ): Promise<unknown[]> {
    const input = { ...filter, field };
    return (await this.#send<api.Values>({ route: "GET /v1/values", input })).values;
  }

  /**
   * Changes what is named, keeping the previous version.
   *
   * An empty string clears an optional text, and `null` the expiry or the origin.
   */
  edit(id: string, input: api.Edit): Promise<api.Memory> {
    return this.#send({ route: "PATCH /v1/memories/{id}", id, input });
  }

  /** Archives a memory. `restore` undoes it. */
  forget(id: string, input: { reason?: string } = {}): Promise<api.Memory> {
    return this.#send({ route: "DELETE /v1/memories/{id}", id, input });
  }

  /** Brings a memory back from the archive, or to an earlier version. */
  restore(id: string, input: api.Restore = {}): Promise<api.Memory> {
    return this.#send({ route: "POST /v1/memories/{id}/restore", id, input });
  }

  /** Puts off the expiry of records, without making a version. Returns those that it moved. */
  async renew(ids: string[], expires: string): Promise<string[]> {
    return (await this.#send<api.Renewed>({ route: "POST /v1/renew", input: { ids, expires } }))
      .ids;
  }

  /** Every version of a memory, the oldest first. */
  async history(id: string): Promise<api.Memory[]> {
    return (await this.#send<api.Versions>({ route: "GET /v1/memories/{id}/history", id }))
      .versions;
  }

  /** What became true, changed or ended, the latest first. */
  async changes(input: ChangeFilter = {}): Promise<api.Change[]> {
    return (await this.#send<api.Changes>({ route: "GET /v1/changes", input, bulk: true })).changes;
  }

  /** Destroys a memory, a task, a file, what matches, or the whole space, for good. */
  erase(input: api.Erase): Promise<api.Receipt> {
    return this.#send({ route: "POST /v1/erase", input });
  }

  /** Runs a command of Anthropic's memory tool, as an agent. A failure sets `is_error`. */
  tool(input: object): Promise<api.ToolReply> {
    return this.#send({ route: "POST /v1/tool", input });
  }

  /** The memory tool's files. */
  async files(input: { archived?: boolean } = {}): Promise<api.FileEntry[]> {
    return (await this.#send<api.Files>({ route: "GET /v1/files", input })).files;
  }

  /** Starts, changes, reads, lists or closes tasks, as `action` says. */
  task(input: api.TaskRequest): Promise<api.TaskReply> {
    return this.#send({ route: "POST /v1/tasks", input });
  }

  /** What awaits a person. */
  async review(): Promise<api.ReviewItem[]> {
    return (await this.#send<api.ReviewItems>({ route: "GET /v1/review" })).items;
  }

  /** Answers several review items, all or none. */
  async answer(input: api.Answers): Promise<api.Memory[]> {
    return (await this.#send<api.Answered>({ route: "POST /v1/review", input })).memories;
  }

  /** Accepts a review item. */
  approve(id: string, input: api.Approve = {}): Promise<api.Memory> {
    return this.#send({ route: "POST /v1/review/{id}/approve", id, input });
  }

  /** Turns a review item down. */
  reject(id: string): Promise<api.Memory> {
    return this.#send({ route: "POST /v1/review/{id}/reject", id });
  }

  /** The projects that have memories or tasks. */
  projects(): Promise<api.Projects> {
    return this.#send({ route: "GET /v1/projects" });
  }

  /** Moves everything in one project to another, which may be a new name. */
  mergeProjects(from: string, into: string): Promise<api.ProjectMerge> {
    return this.#send({ route: "POST /v1/projects/merge", input: { from, into } });
  }

  /** Tells which project a git checkout belongs to. */
  identifyProject(input: api.Marks): Promise<api.Identified> {
    return this.#send({ route: "POST /v1/projects/identify", input });
  }

  /** The files and symbols that memories name, to be checked and reported to `verify`. */
  async anchored(): Promise<api.Anchored[]> {
    return (await this.#send<api.AnchoredMemories>({ route: "GET /v1/anchors", bulk: true }))
      .memories;
  }

  /** Marks what has gone stale, from the revisions and anchors that the caller reports. */
  verify(input: api.Verification = {}): Promise<api.VerifyReport> {
    return this.#send({ route: "POST /v1/verify", input, bulk: true });
  }

  /** Exchanges changes with other machines. Only an embedded client may name the `folder`. */
  sync(input: api.SyncRequest = {}): Promise<api.SyncReport> {
    return this.#send({ route: "POST /v1/sync", input, bulk: true });
  }

  /** The file to write into the repository for the team. From an agent it is a proposal. */
  share(id: string): Promise<api.Shared> {
    return this.#send({ route: "POST /v1/memories/{id}/share", id });
  }

  /** The file to remove from the repository, so that a memory is no longer shared. */
  unshare(id: string): Promise<api.Shared> {
    return this.#send({ route: "POST /v1/memories/{id}/unshare", id });
  }

  /** Sends the files of a `.wellkept` folder, which `inCheckout(checkout)` then reads. */
  loadTeam(input: api.TeamFolder): Promise<api.TeamLoaded> {
    return this.#send({ route: "PUT /v1/team", input });
  }

  /** The team's memory, with what waits for the person to accept it. */
  team(): Promise<api.Team> {
    return this.#send({ route: "GET /v1/team", bulk: true });
  }

  /** Accepts the team's memory as it now stands. */
  trust(input: api.TrustRequest = {}): Promise<api.Team> {
    return this.#send({ route: "POST /v1/team/trust", input, bulk: true });
  }

  /** Judges what waits for the judge, archives what is expired or idle, condenses episodes. */
  upkeep(input: api.UpkeepRequest = {}): Promise<api.UpkeepReport> {
    return this.#send({ route: "POST /v1/upkeep", input, bulk: true });
  }

  /** What is stored, for how long, who can see it and how to delete it. */
  policy(): Promise<api.Policy> {
    return this.#send({ route: "GET /v1/policy" });
  }

  /** The tenant, user and role that requests have. */
  caller(): Promise<api.Caller> {
    return this.#send({ route: "GET /v1/caller" });
  }

  /** The users whom the token may name, as far as they were ever written to. */
  async users(): Promise<string[]> {
    return (await this.#send<api.Users>({ route: "GET /v1/users", bulk: true })).users;
  }

  /** Counts what is stored, and how healthy it is. */
  stats(): Promise<api.Stats> {
    return this.#send({ route: "GET /v1/stats" });
  }

  /** Who changed what, the latest first. */
  audit(input: Paging & { id?: string } = {}): Promise<api.AuditPage> {
    return this.#send({ route: "GET /v1/audit", input });
  }

  /** Rebuilds the search index, and encodes what the model has not yet seen. */
  reindex(): Promise<api.Reindexed> {
    return this.#send({ route: "POST /v1/reindex", bulk: true });
  }

  /**
   * Streams memories in. Bad ones are listed in `failed`, and the rest are kept. With `background`,
   * it resolves as soon as words find them, and the server then encodes them.
   */
  import(
    source: Iterable<Importable> | AsyncIterable<Importable>,
    input: { dry_run?: boolean; background?: boolean } = {},
  ): Promise<api.ImportReport> {
    return this.#send({ route: "POST /v1/import", input, upload: jsonLines(source), bulk: true });
  }

  /** Streams the space, or one project, out. The stream fails if it is cut short. */
  export(
    input: { format?: "jsonl" | "markdown"; only_project?: string } = {},
  ): Promise<AsyncIterable<Uint8Array>> {
    return this.#send({ route: "GET /v1/export", input, download: true, bulk: true });
  }

  /** The tenant's spaces. For admins. */
  async tenantSpaces(): Promise<api.SpaceSummary[]> {
    return (await this.#send<api.Spaces>({ route: "GET /v1/admin/spaces", bulk: true })).spaces;
  }

  /** What awaits a person anywhere in the tenant. For admins. */
  async tenantReview(): Promise<api.SpaceReview[]> {
    return (await this.#send<api.SpaceReviews>({ route: "GET /v1/admin/review", bulk: true }))
      .items;
  }

  /** What has been decided for all the tenant's spaces. For admins. */
  tenantPolicy(): Promise<api.TenantPolicy> {
    return this.#send({ route: "GET /v1/admin/policy" });
  }

  /** Replaces the tenant's whole policy. For admins. */
  setTenantPolicy(input: api.TenantPolicy): Promise<api.TenantPolicy> {
    return this.#send({ route: "PUT /v1/admin/policy", input });
  }

  /** The tenant's tokens, each with its last use. For admins. */
  async tokens(): Promise<api.Token[]> {
    return (await this.#send<api.Tokens>({ route: "GET /v1/admin/tokens" })).tokens;
  }

  /** Makes a token. The result has the only copy of its secret. For admins. */
  createToken(input: api.CreateToken): Promise<api.IssuedToken> {
    return this.#send({ route: "POST /v1/admin/tokens", input, once: true });
  }

  /** Stops a token from working. For admins. */
  revokeToken(id: string): Promise<api.Token> {
    return this.#send({ route: "DELETE /v1/admin/tokens/{id}", id });
  }

  /** The tenant's record of access, the latest first. For admins. */
  tenantAudit(input: Paging & { user?: string; since?: string } = {}): Promise<api.AccessPage> {
    return this.#send({ route: "GET /v1/admin/audit", input });
  }

  /** Destroys a user's memory, tokens and name. For admins. */
  removeUser(user: string): Promise<api.Receipt> {
    return this.#send({ route: "POST /v1/admin/users/remove", input: { user }, bulk: true });
  }

  /** Destroys the token's tenant, named to confirm it, with its tokens. For admins. */
  eraseTenant(tenant: string): Promise<api.TenantReceipt> {
    return this.#send({ route: "POST /v1/admin/erase", input: { tenant }, bulk: true });
  }

  /** MCP has no idempotency keys, so this is only for tools that read. */
  async [callTool](name: "recall" | "read", input: object): Promise<api.ToolReply> {
    const params = { name, arguments: input };
    const { result } = await this.#send<{
      result: { content: [{ text: string }]; isError: boolean };
    }>({ route: "POST /mcp", input: { jsonrpc: "2.0", id: 1, method: "tools/call", params } });
    return { content: result.content[0].text, is_error: result.isError };
  }

  #view(scope: Scope): Memory {
    const view = new Memory(this as Options);
    view.#scope = { ...this.#scope, ...scope };
    return view;
  }

  #send<Reply>(request: Request): Promise<Reply> {
    return this.#transport.send(request, this.#scope) as Promise<Reply>;
  }
}

async function* jsonLines(source: Iterable<Importable> | AsyncIterable<Importable>) {
  for await (const piece of source) {
    if (piece instanceof Uint8Array) {
      yield piece;
    } else {
      yield Buffer.from(typeof piece === "string" ? piece : `${JSON.stringify(piece)}\n`);
    }
  }
}
