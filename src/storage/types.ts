/** The files of one index. Names are relative, with `/` between folders. */
export interface Storage {
  /** For messages, and for opening the same storage in another thread. Never holds a credential. */
  readonly location: string;
  /** Exactly the bytes from `start` up to `end`. A missing or shorter file is a `damaged` error that names it. */
  read(name: string, start: number, end: number): Promise<Uint8Array>;
  /** As `read`, without waiting or copying. Only storage that answers in microseconds has it. */
  readInto?(name: string, start: number, target: Uint8Array, offset: number, length: number): void;
  /** A whole small file and a tag that changes with it, or nothing if there is no such file. */
  get(name: string): Promise<{ bytes: Uint8Array; tag: string } | undefined>;
  /** Drops any copies that it keeps of these files. */
  forget?(names: string[]): Promise<void>;
  /** Drops any copies that it keeps of other files than these. */
  keepOnly?(names: string[]): Promise<void>;
  close(): Promise<void>;
}

export interface WritableStorage extends Storage {
  /** Starts a new file, under a name that was never used. It is durable once `finish` resolves. */
  create(name: string): Promise<Upload>;
  /** Writes a small file atomically. Resolves to false, changing nothing, if the condition does not hold. */
  put(name: string, bytes: Uint8Array, condition?: { absent: true } | { tag: string }): Promise<boolean>;
  list(prefix: string): AsyncIterable<{ name: string; bytes: number; modifiedMs: number }>;
  /** A name that does not exist is not an error. */
  remove(names: string[]): Promise<void>;
  /** Set by storage that enforces conditions itself. Any other is put to the test before a commit relies on it. */
  readonly enforcesConditions?: boolean;
  /** Uploads that were begun and never ended, where they take up space that `list` does not show. */
  unfinished?(): AsyncIterable<{ name: string; modifiedMs: number; abort(): Promise<void> }>;
}

export interface Upload {
  /** Takes the bytes before it returns, so the caller may reuse them at once. Await it before the next call. */
  write(bytes: Uint8Array): Promise<void>;
  finish(): Promise<void>;
  /** Leaves no file behind. Never fails. */
  abort(): Promise<void>;
}

/** What a `put` requires of the file that it replaces. */
export type Condition = NonNullable<Parameters<WritableStorage["put"]>[2]>;

/** One file of a listing. */
export interface ListedFile {
  name: string;
  bytes: number;
  modifiedMs: number;
}
