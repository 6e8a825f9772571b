/** Long-term memory for AI agents that stays true. */

export { WellkeptError } from "./error.js";
export { Memory, type Hits } from "./memory.js";
export type { Options } from "./options.js";
export type * as types from "./schema.js";
export type { Draft, ErrorCode, Hit, Memory as Entry } from "./schema.js";
