// Memory for every module. Nothing is garbage-collected: whoever allocates releases.

/** Bytes that may be read, or overwritten, past the end of any allocation, so that vector loops need no scalar tail. */
export const SLACK: usize = 128;

export function allocate(bytes: usize): usize {
  return heap.alloc(bytes + SLACK);
}

export function release(address: usize): void {
  if (address !== 0) heap.free(address);
}

/** Stands in for the language's `abort`, which only running out of memory reaches. */
export function trap(_message: string | null, _file: string | null, _line: u32, _column: u32): void {
  unreachable();
}
