import { allocate, release, SLACK } from "./memory";

export function allocateZeroed(bytes: usize): usize {
  const address = allocate(bytes);
  memory.fill(address, 0, bytes + SLACK);
  return address;
}

/** A zeroed struct on the heap. */
export function create<T>(): T {
  const address = heap.alloc(offsetof<T>());
  memory.fill(address, 0, offsetof<T>());
  return changetype<T>(address);
}

/** A bare address, indexed as an array of `T`. It has no length and checks no bounds. */
@unmanaged
export class Span<T> {
  @inline get(index: u32): T {
    return load<T>(changetype<usize>(this) + (usize(index) << alignof<T>()));
  }

  @inline set(index: u32, value: T): void {
    store<T>(changetype<usize>(this) + (usize(index) << alignof<T>()), value);
  }

  /** The address of an element. */
  @inline at(index: u32): usize {
    return changetype<usize>(this) + (usize(index) << alignof<T>());
  }

  @inline from(index: u32): Span<T> {
    return changetype<Span<T>>(this.at(index));
  }

  @inline get address(): usize {
    return changetype<usize>(this);
  }

  @inline release(): void {
    release(changetype<usize>(this));
  }
}

export function span<T>(length: u32): Span<T> {
  return changetype<Span<T>>(allocate(usize(length) << alignof<T>()));
}

export function zeroedSpan<T>(length: u32): Span<T> {
  return changetype<Span<T>>(allocateZeroed(usize(length) << alignof<T>()));
}

/** Bytes that grow at their end. Growing moves them. Make one with `create<Bytes>()`. */
@unmanaged
export class Bytes {
  start: usize;
  length: usize;
  capacity: usize;

  @inline get end(): usize {
    return this.start + this.length;
  }

  /** Takes the bytes up to `address`, written after `reserve`, as part of the content. */
  @inline set end(address: usize) {
    this.length = address - this.start;
  }

  /** Makes room for `bytes` more, and returns where they go. */
  @inline reserve(bytes: usize): usize {
    if (this.length + bytes >= this.capacity) this.grow(bytes);
    return this.end;
  }

  private grow(bytes: usize): void {
    this.capacity = max(this.length + bytes + 16, this.capacity + (this.capacity >> 1));
    this.start = this.start === 0 ? allocate(this.capacity) : heap.realloc(this.start, this.capacity + SLACK);
  }

  @inline push<T>(value: T): void {
    store<T>(this.reserve(sizeof<T>()), value);
    this.length += sizeof<T>();
  }

  append(source: usize, bytes: usize): void {
    copy(this.reserve(bytes), source, bytes);
    this.length += bytes;
  }

  @inline as<T>(): Span<T> {
    return changetype<Span<T>>(this.start);
  }

  /** Gives the memory back and leaves the buffer empty. */
  clear(): void {
    release(this.start);
    this.start = this.length = this.capacity = 0;
  }

  /** Gives up its own memory for another's. Both are left empty. */
  takeMemoryOf(other: Bytes): void {
    this.clear();
    this.start = other.start;
    this.capacity = other.capacity;
    other.start = other.length = other.capacity = 0;
  }

  destroy(): void {
    release(this.start);
    release(changetype<usize>(this));
  }
}

/**
 * Copies between separate ranges, and may overwrite 15 bytes past the target's end.
 * `memory.copy` calls out of WebAssembly, which only long copies repay.
 */
export function copy(target: usize, source: usize, bytes: usize): void {
  if (bytes > 512) memory.copy(target, source, bytes);
  else for (let i: usize = 0; i < bytes; i += 16) v128.store(target + i, v128.load(source + i));
}

export function duplicate(source: usize, bytes: usize): usize {
  const address = allocate(bytes);
  copy(address, source, bytes);
  return address;
}
