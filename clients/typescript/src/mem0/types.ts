/** The arguments and results of mem0's open-source `Memory`. */

import type { Options } from "../options.js";

export type Metadata = Record<string, unknown>;
export type SearchFilters = Record<string, unknown>;

export interface MemoryConfig {
  /** Where the memories are kept. Any other setting is named in a warning. */
  wellkept?: Options;
  [setting: string]: unknown;
}

export interface Message {
  role: string;
  content: string | object;
}

export interface Entity {
  userId?: string;
  agentId?: string;
  runId?: string;
}

export interface AddMemoryOptions extends Entity {
  metadata?: Metadata;
  filters?: SearchFilters;
  /** With `false`, each message is stored as it is. */
  infer?: boolean;
  timestamp?: number | string | Date | null;
  expirationDate?: string | null;
}

export interface GetAllMemoryOptions extends Entity {
  topK?: number;
  /** The older name of `topK`. */
  limit?: number;
  filters?: SearchFilters;
  showExpired?: boolean;
}

export interface SearchMemoryOptions extends GetAllMemoryOptions {
  threshold?: number;
  explain?: boolean;
  rerank?: boolean;
  referenceDate?: number | string | Date | null;
}

export interface UpdateMemoryOptions {
  text?: string;
  /** The older name of `text`. */
  data?: string;
  metadata?: Metadata;
  expirationDate?: string | null;
}

export interface MemoryItem {
  id: string;
  memory: string;
  hash?: string;
  createdAt?: string;
  updatedAt?: string;
  score?: number;
  score_details?: Record<string, number>;
  metadata?: Metadata;
  user_id?: string;
  agent_id?: string;
  run_id?: string;
}

export interface SearchResult {
  results: MemoryItem[];
}

export interface HistoryRow {
  id: number;
  memory_id: string;
  previous_value: string | null;
  new_value: string | null;
  action: "ADD" | "UPDATE" | "DELETE";
  created_at: string | null;
  updated_at: string | null;
  is_deleted: 0 | 1;
}
