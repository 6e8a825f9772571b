/** Wellkept's memories in the shapes that mem0 returns. */

import { createHash } from "node:crypto";
import type { Hit, Memory as Entry } from "../schema.js";
import type { HistoryRow, MemoryItem } from "./types.js";

/** A `user_id`, or none. */
export type User = string | undefined;

/** mem0 finds a memory by its id alone, so the id says whose it is. */
export function joinId(user: User, { id }: Entry): string {
  return user === undefined ? id : `${id}@${user}`;
}

export function splitId(memoryId: string): [User, string] {
  const [id = "", ...rest] = memoryId.split("@");
  return [rest.join("@") || undefined, id];
}

export function added(user: User, entry: Entry): MemoryItem {
  return { id: joinId(user, entry), memory: entry.text, metadata: { event: "ADD" } };
}

export function item(user: User, entry: Entry): MemoryItem {
  const { agent_id, ...metadata } = entry.fields;
  delete metadata.user_id;
  return {
    id: joinId(user, entry),
    memory: entry.text,
    hash: createHash("md5").update(entry.text).digest("hex"),
    createdAt: createdAt(entry),
    ...(entry.version > 1 && { updatedAt: time(entry.updated) }),
    metadata,
    ...(user !== undefined && { user_id: user }),
    ...(typeof agent_id === "string" && { agent_id }),
    ...(entry.thread !== null && { run_id: entry.thread }),
  };
}

export function found(user: User, hit: Hit): MemoryItem & { score: number } {
  const signals = hit.explain?.map(({ signal, value }) => [signal, value] as const);
  const score_details = signals && { ...Object.fromEntries(signals), final_score: hit.score };
  return { ...item(user, hit), score: hit.score, ...(score_details && { score_details }) };
}

/** One row for each version, and one more if it has been deleted or superseded; the latest first. */
export function history(user: User, versions: Entry[]): HistoryRow[] {
  const rows = versions.map((entry, place): HistoryRow => {
    const previous = versions[place - 1];
    return {
      id: entry.version,
      memory_id: joinId(user, entry),
      previous_value: previous?.text ?? null,
      new_value: entry.text,
      action: previous ? "UPDATE" : "ADD",
      created_at: createdAt(entry),
      updated_at: previous ? time(entry.updated) : null,
      is_deleted: 0,
    };
  });
  const last = rows.at(-1);
  if (last && versions.at(-1)?.status === "archived") {
    const end = { action: "DELETE", new_value: null, created_at: null, updated_at: null } as const;
    rows.push({ ...last, ...end, id: last.id + 1, previous_value: last.new_value, is_deleted: 1 });
  }
  return rows.reverse();
}

function createdAt({ created, at }: Entry): string {
  return time(Math.min(Date.parse(created), Date.parse(at)));
}

function time(instant: string | number): string {
  return new Date(instant).toISOString();
}
