// What passes between Python and its Node process, in both directions. python/pigeonhole/_node.py is the other end.
//
//   frame:  | kind u8 | length u32 | payload |
//
// Python sends one JSON frame, any data frames, and an end. Node sends any data frames, and one JSON frame.
import { deserialize, serialize } from "node:v8";

export const Kind = { JSON: 0, DATA: 1, END: 2 } as const;
const HEAD_BYTES = 5;

export interface Frame {
  kind: number;
  payload: Buffer;
}

/** A task's data frames. */
export interface Channel {
  input: AsyncIterable<Buffer>;
  send(payload: Uint8Array): Promise<void>;
}

export async function* readFrames(stream: AsyncIterable<Buffer>): AsyncGenerator<Frame> {
  let chunks: Buffer[] = [];
  let held = 0;
  let wanted = HEAD_BYTES;
  for await (const chunk of stream) {
    chunks.push(chunk);
    held += chunk.length;
    if (held < wanted) continue;
    let bytes = Buffer.concat(chunks);
    for (;;) {
      wanted = HEAD_BYTES + (bytes.length < HEAD_BYTES ? 0 : bytes.readUInt32LE(1));
      if (bytes.length < wanted) break;
      yield { kind: bytes[0], payload: bytes.subarray(HEAD_BYTES, wanted) };
      bytes = bytes.subarray(wanted);
    }
    chunks = [bytes];
    held = bytes.length;
  }
}

export function frameOf(kind: number, payload: Uint8Array): Buffer {
  const head = Buffer.alloc(HEAD_BYTES, kind);
  head.writeUInt32LE(payload.length, 1);
  return Buffer.concat([head, payload]);
}

/** A value that Python carries from one Node process to another, and never looks into. */
export type Sealed<Value> = string & { readonly holds?: Value };

export function seal<Value>(value: Value): Sealed<Value> {
  return serialize(value).toString("base64");
}

export function unseal<Value>(sealed: Sealed<Value>): Value {
  return deserialize(Buffer.from(sealed, "base64"));
}
