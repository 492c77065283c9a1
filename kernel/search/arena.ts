// Memory that lasts while one split is searched. Resetting it frees everything at once, also after an exception.
import { Bytes, create, Span } from "../buffer";
import { allocate, release, SLACK } from "../memory";

const CHUNK: usize = 1 << 22;
const first = allocate(CHUNK);
const further = create<Bytes>();
let free = first;
let limit = first + CHUNK;

export function borrow(bytes: usize): usize {
  bytes = (bytes + 15) & ~15;
  if (bytes > limit - free) {
    const size = max(bytes, CHUNK);
    free = allocate(size);
    limit = free + size;
    further.push<usize>(free);
  }
  free += bytes;
  return free - bytes;
}

export function borrowSpan<T>(length: u32): Span<T> {
  return changetype<Span<T>>(borrow((usize(length) << alignof<T>()) + SLACK));
}

/** Clears up to 15 bytes more than asked. */
export function zero(address: usize, bytes: usize): void {
  if (bytes > 512) memory.fill(address, 0, bytes);
  else for (let i: usize = 0; i < bytes; i += 16) v128.store(address + i, i32x4.splat(0));
}

export function borrowStruct<T>(): T {
  const address = borrow(offsetof<T>());
  zero(address, offsetof<T>());
  return changetype<T>(address);
}

export function resetArena(): void {
  for (; further.length > 0; further.length -= sizeof<usize>()) release(load<usize>(further.end - sizeof<usize>()));
  free = first;
  limit = first + CHUNK;
}

/** Throws in TypeScript if the search has run out of time. */
declare function checkTime(): void;

let isTimed = false;

export function setTimed(timed: bool): void {
  isTimed = timed;
}

/** Long loops call this every few thousand steps. */
export function mindTheTime(): void {
  if (isTimed) checkTime();
}
