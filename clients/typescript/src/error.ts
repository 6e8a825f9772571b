import type { ErrorCode, Failure } from "./schema.js";

/** A refusal or a failure. Its message names the cause and the remedy. */
export class WellkeptError extends Error {
  override readonly name = "WellkeptError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The error that `text` reports, if it is in the API's shape. */
export function reportedIn(text: string): WellkeptError | undefined {
  try {
    const { code, message } = (JSON.parse(text) as Failure).error;
    return typeof code === "string" ? new WellkeptError(code, message) : undefined;
  } catch {
    return undefined;
  }
}
