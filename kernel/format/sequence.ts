// Each document's place in input order. It rises through a split, and mostly by one, so only the jumps are stored.
//
//   frame: | runs varint | (documents since the run before, numbers skipped) as varints, for each run |
import { Bytes } from "../buffer";
import { endFrame } from "../codec/checksum";
import { inputAt, pushVarint } from "../codec/varint";
import { allocate } from "../memory";

/** From `doc` on, until the next run, a document's sequence number is its own number plus `lead`. */
@unmanaged
class Run {
  lead: f64;
  doc: u64;
}

function runAt(runs: usize, index: u32): Run {
  return changetype<Run>(runs + index * offsetof<Run>());
}

export function noteSequence(runs: Bytes, doc: u32, sequence: f64): void {
  const lead = sequence - f64(doc);
  if (runs.length > 0 && changetype<Run>(runs.end - offsetof<Run>()).lead === lead) return;
  const run = changetype<Run>(runs.reserve(offsetof<Run>()));
  run.lead = lead;
  run.doc = doc;
  runs.length += offsetof<Run>();
}

export function sequenceIn(runs: Bytes, doc: u32): f64 {
  let run: u32 = 0;
  for (let left = u32(runs.length / offsetof<Run>()); left > 1; left -= left >> 1) {
    const middle = run + (left >> 1);
    run = select(middle, run, runAt(runs.start, middle).doc <= u64(doc));
  }
  return runAt(runs.start, run).lead + f64(doc);
}

export function writeSequence(out: Bytes, runs: Bytes): void {
  const count = u32(runs.length / offsetof<Run>());
  pushVarint(out, count);
  for (let i: u32 = 0; i < count; i++) {
    const run = runAt(runs.start, i);
    pushVarint(out, run.doc - (i > 0 ? runAt(runs.start, i - 1).doc : 0));
    pushVarint(out, u64(run.lead - (i > 0 ? runAt(runs.start, i - 1).lead : 0)));
  }
  endFrame(out, 0);
}

/** Decodes a frame into one allocation, which starts with the `Bytes` that `sequenceIn` takes. */
export function openSequence(frame: usize): Bytes {
  const input = inputAt(frame);
  const count = input.varint();
  const length = count * offsetof<Run>();
  const runs = changetype<Bytes>(allocate(offsetof<Bytes>() + length));
  runs.start = changetype<usize>(runs) + offsetof<Bytes>();
  runs.length = length;
  let doc: u64 = 0;
  let lead: f64 = 0;
  for (let i: u32 = 0; i < count; i++) {
    runAt(runs.start, i).doc = doc += input.longVarint();
    runAt(runs.start, i).lead = lead += f64(input.longVarint());
  }
  return runs;
}
