// Seven bits a byte, low bits first; the top bit says that more follow.
import { Bytes } from "../buffer";

export function pushVarint(out: Bytes, value: u64): void {
  let at = out.reserve(10);
  for (; value >= 0x80; value >>= 7) store<u8>(at++, u8(value) | 0x80);
  store<u8>(at, u8(value));
  out.end = at + 1;
}

/** A place in encoded bytes. */
@unmanaged
export class Input {
  at: usize;

  @inline varint(): u32 {
    const first = u32(load<u8>(this.at));
    if (first >= 0x80) return u32(this.longVarint());
    this.at++;
    return first;
  }

  longVarint(): u64 {
    let value: u64 = 0;
    for (let shift: u64 = 0; ; shift += 7) {
      const byte = u64(load<u8>(this.at++));
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }
}

const shared = changetype<Input>(memory.data(offsetof<Input>()));

/** The one `Input` for short-lived use: the next call moves it. */
export function inputAt(address: usize): Input {
  shared.at = address;
  return shared;
}

/** For a loop that keeps its own place: the value at an address, whose size `varintBytes` then gives. */
export function varintAt(at: usize): u32 {
  return inputAt(at).varint();
}

export function varintBytes(value: u32): u32 {
  return (38 - clz(value | 1)) / 7;
}
