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

export function borrowBytes(bytes: usize): usize {
  return borrow(bytes + SLACK);
}

export function borrowSpan<T>(length: u32): Span<T> {
  return changetype<Span<T>>(borrowBytes(usize(length) << alignof<T>()));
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

/** A point to which the arena can be rewound. It is itself borrowed. */
@unmanaged
export class Mark {
  free: usize;
  limit: usize;
  chunkBytes: usize;
}

export function markArena(): Mark {
  const mark = borrowStruct<Mark>();
  mark.free = free;
  mark.limit = limit;
  mark.chunkBytes = further.length;
  return mark;
}

/** Frees all that was borrowed since the mark, which stays valid. */
export function rewindArena(mark: Mark): void {
  releaseChunks(mark.chunkBytes);
  free = mark.free;
  limit = mark.limit;
}

export function resetArena(): void {
  releaseChunks(0);
  free = first;
  limit = first + CHUNK;
}

function releaseChunks(kept: usize): void {
  for (; further.length > kept; further.length -= sizeof<usize>()) release(load<usize>(further.end - sizeof<usize>()));
}
