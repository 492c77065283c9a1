// Hadoop's VInt and VLong, which share one layout:
//
//   | value |                        from -112 to 127
//   | -112 - n | n bytes |           a larger value, big-endian
//   | -120 - n | n bytes |           a smaller value's complement

export const MOST_VLONG_BYTES = 9;

/** Bytes that are not what the format allows. The reader adds the file and the place. */
export class Malformed extends Error {}

/** Writes a safe integer, and returns the offset after it. */
export function writeVLong(bytes: Uint8Array, at: number, value: number): number {
  if (value >= -112 && value <= 127) {
    bytes[at] = value;
    return at + 1;
  }
  let rest = value < 0 ? -1 - value : value;
  let length = 1;
  for (let limit = 256; rest >= limit; limit *= 256) length++;
  bytes[at] = (value < 0 ? -120 : -112) - length;
  for (let i = length; i > 0; i--, rest = Math.floor(rest / 256)) bytes[at + i] = rest % 256;
  return at + 1 + length;
}

/** Reads values one after another. */
export class Input {
  readonly bytes: Uint8Array;
  at = 0;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
  }

  get left(): number {
    return this.bytes.length - this.at;
  }

  byte(): number {
    if (this.at >= this.bytes.length) throw new Malformed("it ends in the middle of a number");
    return this.bytes[this.at++];
  }

  int(): number {
    return (this.byte() << 24) | (this.byte() << 16) | (this.byte() << 8) | this.byte();
  }

  vlong(): number {
    const first = (this.byte() << 24) >> 24;
    if (first >= -112) return first;
    const isNegative = first < -120;
    let rest = 0;
    for (let length = (isNegative ? -120 : -112) - first; length > 0; length--) rest = rest * 256 + this.byte();
    if (rest > Number.MAX_SAFE_INTEGER) throw new Malformed("it holds a number past 2^53");
    return isNegative ? -1 - rest : rest;
  }

  take(length: number): Uint8Array {
    if (length < 0 || length > this.left) throw new Malformed(`it gives a length of ${length}, with ${this.left} left`);
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /** A `Text`: its length as a VInt, then UTF-8. */
  text(): Uint8Array {
    return this.take(this.vlong());
  }
}
