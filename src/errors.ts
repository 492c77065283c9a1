/** What kind of thing went wrong, for programs to act on. */
export type ErrorCode =
  /** An option or argument that makes no sense. */
  | "usage"
  /** An input file, record or schema that cannot be indexed as it is. */
  | "input"
  /** A search request that is malformed or past a limit. */
  | "query"
  /** The location holds no index, or not the version asked for. */
  | "not-found"
  /** A file of the index does not hold what was written. */
  | "damaged"
  /** The index was written by a later release. */
  | "newer-format"
  /** The disk, bucket or server failed or refused. */
  | "storage"
  /** Another writer's commit stands in the way. */
  | "conflict"
  /** An audit stopped a version from being published. */
  | "blocked"
  | "timeout";

/** Every expected failure. Its message says what, where and what to do. */
export class PigeonholeError extends Error {
  override readonly name: string = "PigeonholeError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
