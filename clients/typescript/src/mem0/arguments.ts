/** Checking arguments as mem0 does, so that the same mistakes are refused. */

import type { Entity, Message, Metadata, SearchFilters } from "./types.js";

export interface Ids {
  user_id?: string;
  agent_id?: string;
  run_id?: string;
}

const NAMES = { user_id: "userId", agent_id: "agentId", run_id: "runId" } as const;

export function warn(message: string): void {
  process.emitWarning(message, "WellkeptWarning");
}

export function notHonoured(names: string[]): void {
  if (names.length > 0) {
    const listed = names.map((name) => `\`${name}\``).join(", ");
    warn(`Wellkept does not use ${listed}; docs/mem0.md says what takes their place`);
  }
}

/** The ids, which may be given as options or among the filters. There must be one. */
export function scope(entity: Entity, filters: SearchFilters = {}): Ids {
  const ids: Ids = {};
  for (const [name, option] of Object.entries(NAMES)) {
    const given = entity[option] ?? filters[name] ?? filters[option];
    if (given !== undefined && given !== null) {
      const id = typeof given === "string" || typeof given === "number" ? String(given).trim() : "";
      if (!/^\S+$/.test(id)) {
        throw new Error(`Invalid ${name}: cannot be empty, and cannot contain whitespace`);
      }
      ids[name as keyof Ids] = id;
    }
  }
  if (Object.keys(ids).length === 0) {
    throw new Error("filters must contain at least one of: user_id, agent_id, run_id");
  }
  return ids;
}

export function withoutIds(given: Metadata = {}): Metadata {
  const names: string[] = Object.entries(NAMES).flat();
  return Object.fromEntries(Object.entries(given).filter(([name]) => !names.includes(name)));
}

/** Metadata cannot move a memory to someone else. */
export function metadata(given: Metadata = {}): Metadata {
  const kept = withoutIds(given);
  const moved = Object.keys(given).filter((name) => !(name in kept));
  if (moved.length > 0) {
    warn(`${moved.join(", ")} cannot be set through \`metadata\``);
  }
  return kept;
}

/** Each message that has some text. A picture is left out. */
export function messages(given: string | Message[]): { role: string; content: string }[] {
  const all = Array.isArray(given) ? given : [{ role: "user", content: given }];
  const read = all.map(({ role, content }) => ({ role, content: textOf(content) }));
  if (read.every(({ content }) => !content.trim())) {
    throw new Error("messages cannot be empty; provide at least one with some text");
  }
  return read.filter(({ role, content }) => role !== "system" && content.trim());
}

function textOf(content: unknown): string {
  if (Array.isArray(content)) {
    return content.map(textOf).filter(Boolean).join(" ");
  }
  if (typeof content === "object" && content !== null) {
    const { text, type } = content as { text?: string; type?: string };
    notHonoured(text === undefined ? [String(type)] : []);
    return text ?? "";
  }
  return typeof content === "string" ? content : "";
}

export function day(given: string | null): string | null {
  const read = new Date(`${given ?? ""}T00:00:00Z`).toJSON() as string | null;
  if (given !== null && read?.slice(0, 10) !== given) {
    throw new Error("expirationDate must be a valid date in YYYY-MM-DD format.");
  }
  return given;
}

export function count(topK: number): number {
  if (!Number.isInteger(topK) || topK < 0) {
    throw new Error(`Invalid topK: ${String(topK)}; it must be a non-negative integer`);
  }
  return topK;
}
