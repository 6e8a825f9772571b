/** mem0's open-source interface, on Wellkept. A user is a space, and a run is a thread. */

import { WellkeptError } from "../error.js";
import { Memory as Client } from "../memory.js";
import type { Conditions, Hit, Memory as Entry } from "../schema.js";
import * as check from "./arguments.js";
import { conditions, every, today, unexpired } from "./filters.js";
import * as shape from "./results.js";
import type { User } from "./results.js";
import type * as mem0 from "./types.js";

export type * from "./types.js";

/** The space for what has only an agent or a run. No `userId` can name it. */
const NO_USER = "mem0 without user";

/** The largest page of a list, and the most hits of a recall. */
const MOST_AT_ONCE = 1000;

/** The memories of all users. `docs/mem0.md` lists every difference from mem0. */
export class Memory implements AsyncDisposable {
  #client: Client;

  constructor({ wellkept, ...settings }: mem0.MemoryConfig = {}) {
    this.#client = new Client(wellkept);
    check.notHonoured(Object.keys(settings).filter((name) => name !== "version"));
  }

  static fromConfig(config: mem0.MemoryConfig): Memory {
    return new Memory(config);
  }

  /** Learns what lasts from the messages or, with `infer: false`, stores each as it is. */
  async add(
    messages: string | mem0.Message[],
    config: mem0.AddMemoryOptions,
  ): Promise<mem0.SearchResult> {
    if (config.timestamp !== undefined) {
      throw new Error("`timestamp` is not supported; put the time into `metadata`");
    }
    const said = check.messages(messages);
    const {
      user_id: user,
      agent_id = null,
      run_id: thread = null,
    } = check.scope(config, config.filters);
    const expiration_date = check.day(config.expirationDate ?? null);
    // A null `agent_id` keeps the judge from merging an agent's memory into this one.
    const ids = { user_id: user ?? null, agent_id, ...(expiration_date && { expiration_date }) };
    const fields = { ...check.metadata(config.metadata), ...ids };
    const stored: Entry[] = [];
    if (config.infer === false) {
      for (const { content } of said) {
        const written = await this.#space(user).remember(content, {
          kind: "record",
          thread,
          fields,
        });
        requireEffect(written.outcome === "added");
        stored.push(written.memory);
      }
    } else {
      // In a project of its own, what one agent learns does not supersede another's.
      const space = this.#space(user).inProject(agent_id && `mem0 ${agent_id}`);
      const learnt = await space.learn({ messages: said, thread, fields, facts_only: true });
      const found = learnt.proposals.map(({ memory }) => memory);
      const held = found.filter(({ status }) => status === "pending");
      [...learnt.warnings, ...held.map(({ id }) => `${id} waits in \`wellkept review\``)].forEach(
        check.warn,
      );
      stored.push(...found.filter(({ status }) => status === "active"));
    }
    return { results: stored.map((entry) => shape.added(user, entry)) };
  }

  /** The memories that are nearest to `query`, the best first. */
  async search(query: string, config: mem0.SearchMemoryOptions): Promise<mem0.SearchResult> {
    const { threshold = 0.1, explain = false, showExpired = false } = config;
    if (config.referenceDate !== undefined) {
      throw new Error("`referenceDate` is not supported; Wellkept's own client has `as_of`");
    }
    if (!(threshold >= 0 && threshold <= 1)) {
      throw new Error(`Invalid threshold: ${String(threshold)}; it must be between 0 and 1`);
    }
    check.notHonoured(config.rerank ? ["rerank"] : []);
    const { users, where, topK } = await this.#select(config);
    const options = {
      limit: Math.min(topK, MOST_AT_ONCE),
      nearest: true,
      all_projects: true,
      explain,
    };
    const results = [];
    for (const user of users) {
      const recall = (where: Conditions[]): Promise<Hit[]> =>
        this.#space(user).recall(query, { ...options, ...every(where) });
      let hits = await recall(where);
      // A condition has every memory read, so this one is added only when it matters.
      if (!showExpired && hits.some(isExpired)) {
        hits = await recall([...where, unexpired()]);
      }
      const shown = hits.filter((hit) => hit.score >= threshold && isShown(hit));
      results.push(...shown.map((hit) => shape.found(user, hit)));
    }
    return { results: results.sort((one, other) => other.score - one.score).slice(0, topK) };
  }

  /** The first `topK` memories that pass, the oldest first. */
  async getAll(config: mem0.GetAllMemoryOptions): Promise<mem0.SearchResult> {
    const { users, where, topK } = await this.#select(config);
    const filter = {
      ...every(config.showExpired ? where : [...where, unexpired()]),
      limit: Math.min(topK, MOST_AT_ONCE),
      all_projects: true,
      oldest_first: true,
    };
    const results: mem0.MemoryItem[] = [];
    for (const user of users) {
      let after: string | null = null;
      while (results.length < topK) {
        const page = await this.#space(user).list({ ...filter, after });
        const shown = page.memories.filter(
          (entry) => config.showExpired === true || isShown(entry),
        );
        results.push(...shown.map((entry) => shape.item(user, entry)));
        if ((after = page.next) === null) {
          break;
        }
      }
    }
    return { results: results.slice(0, topK) };
  }

  async get(memoryId: string): Promise<mem0.MemoryItem | null> {
    const [user, entry] = await this.#find(memoryId);
    return entry?.status === "active" ? shape.item(user, entry) : null;
  }

  /** Changes the text, adds to the metadata, or sets the expiry. */
  async update(
    memoryId: string,
    config: string | mem0.UpdateMemoryOptions,
  ): Promise<{ message: string }> {
    const options: mem0.UpdateMemoryOptions =
      typeof config === "string" ? { text: config } : config;
    const { data, text = data ?? null, metadata, expirationDate } = options;
    if (text === null && metadata === undefined && expirationDate === undefined) {
      throw new Error("At least one of text, metadata, or expirationDate must be provided.");
    }
    const expiry = expirationDate !== undefined && { expiration_date: check.day(expirationDate) };
    const [user, entry] = await this.#require(memoryId);
    const fields = { ...entry.fields, ...check.metadata(metadata), ...expiry };
    const edited = await this.#space(user).edit(entry.id, { text, fields });
    requireEffect(edited.status === "active" && edited.text === (text ?? entry.text));
    return { message: "Memory updated successfully!" };
  }

  /** Archives a memory. As in mem0, its history stays. */
  async delete(memoryId: string): Promise<{ message: string }> {
    const [user, entry] = await this.#require(memoryId);
    requireEffect((await this.#space(user).forget(entry.id)).status === "archived");
    return { message: "Memory deleted successfully!" };
  }

  /** Erases for good, with the history. For a user alone, that is their whole space. */
  async deleteAll(config: mem0.Entity): Promise<{ message: string }> {
    const { user_id: user, agent_id, run_id } = check.scope(config);
    if (agent_id === undefined && run_id === undefined) {
      await this.#space(user).erase({ all: true });
    } else {
      await this.#erase(user ? [user] : await this.#everyone(), { agent_id, $thread: run_id });
    }
    return { message: "Memories deleted successfully!" };
  }

  async history(memoryId: string): Promise<mem0.HistoryRow[]> {
    const [user, entry] = await this.#find(memoryId);
    return entry ? shape.history(user, await this.#space(user).history(entry.id)) : [];
  }

  /** Erases what came through this interface or from a mem0 dump, and nothing else. */
  async reset(): Promise<void> {
    const marked = [{ user_id: { $exists: true } }, { agent_id: { $exists: true } }];
    await this.#erase((await this.#everyone()).filter(Boolean), { $or: marked });
    await this.#space(undefined).erase({ all: true });
  }

  /** Ends the child process, which otherwise ends with the program. */
  close(): Promise<void> {
    return this.#client.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #space(user: User): Client {
    return this.#client.forUser(user ?? NO_USER).inProject(null);
  }

  async #everyone(): Promise<User[]> {
    const users = await unless(["forbidden"], this.#space(undefined).users());
    if (!users) {
      check.warn(
        "only a person's token lists the users, so this covers only the memories that have no `userId`",
      );
    }
    return [undefined, ...(users ?? []).filter((user) => user !== NO_USER)];
  }

  /** The users to ask, and what to ask. */
  async #select(
    config: mem0.GetAllMemoryOptions,
  ): Promise<{ users: User[]; where: Conditions[]; topK: number }> {
    const topK = check.count(config.topK ?? config.limit ?? 20);
    const { user_id: user = "*", ...ids } = check.scope(config, config.filters);
    const where = conditions({ ...check.withoutIds(config.filters), ...ids });
    const users = user === "*" ? await this.#everyone() : [user];
    return { users: topK > 0 ? users : [], where, topK };
  }

  async #find(memoryId: string): Promise<[User, Entry | undefined]> {
    const [user, id] = shape.splitId(memoryId);
    const entry = /^\w+$/.test(id)
      ? await unless(["not_found", "invalid"], this.#space(user).show(id))
      : undefined;
    return [user, entry?.id === id && !entry.shared ? entry : undefined];
  }

  async #require(memoryId: string): Promise<[User, Entry]> {
    const [user, entry] = await this.#find(memoryId);
    if (entry?.status !== "active") {
      throw new Error(`Memory with ID ${memoryId} not found`);
    }
    return [user, entry];
  }

  async #erase(users: User[], where: Conditions): Promise<void> {
    for (const user of users) {
      await unless(["not_found"], this.#space(user).erase({ where }));
    }
  }
}

function isExpired({ fields: { expiration_date } }: Entry): boolean {
  return typeof expiration_date === "string" && expiration_date < today();
}

/** Whether it is the user's own, and true today. */
function isShown(entry: Entry): boolean {
  return !entry.valid_until && !entry.shared && entry.kind !== "file";
}

/** This interface cannot say "later", so a change that waits for review is an error. */
function requireEffect(tookEffect: boolean): void {
  if (!tookEffect) {
    const remedy = "a program that must write without review needs a token with the person role";
    throw new WellkeptError("forbidden", `the change waits in \`wellkept review\`; ${remedy}`);
  }
}

/** The result of a call, or nothing if it is refused with one of these codes. */
function unless<T>(codes: string[], call: Promise<T>): Promise<T | undefined> {
  return call.catch((error: unknown) => {
    if (error instanceof WellkeptError && codes.includes(error.code)) {
      return undefined;
    }
    throw error;
  });
}
