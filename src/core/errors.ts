/** A failure that is no bug of ours. Its message names the cause and the way out, and is shown as it is. */
export class ExpectedError extends Error {}

/** Wrong arguments or configuration: exit code 2. */
export class UsageError extends ExpectedError {}

export type TurnLimit = 'steps' | 'output';

/** A turn stopped at a limit, and can go on from there. */
export class LimitError extends ExpectedError {
  constructor(
    readonly limit: TurnLimit,
    message: string,
  ) {
    super(message);
  }
}

export type ProviderFailure =
  /** Worth another try: a rate limit, a 5xx, a lost connection, a stream that closed unfinished. */
  | 'transient'
  /** The prompt does not fit the model's window. */
  | 'overflow'
  /** The server refused the request's content. It may accept it without images or old reasoning. */
  | 'rejected'
  /** A wrong key, a missing model, an exhausted quota: only the user can mend it. */
  | 'fatal';

/** What an overflow error says of the sizes, in tokens. */
export interface OverflowSizes {
  window?: number;
  prompt?: number;
}

export class ProviderError extends ExpectedError {
  /** Present for an overflow of tokens, and absent for one of bytes. */
  sizes?: OverflowSizes;
  /** The HTTP status. Absent for a failure inside a reply. */
  status?: number;

  constructor(
    readonly failure: ProviderFailure,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** For what only saves time, where a full disk or a read-only home must not matter. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
