const SEED: u32 = 42;

function mix(hash: u32, block: u32): u32 {
  return rotl<u32>(hash ^ (rotl<u32>(block * 0xcc9e2d51, 15) * 0x1b873593), 13) * 5 + 0xe6546b64;
}

/** Spark's `hash` of a string: Murmur3 x86-32, but with each tail byte mixed in as a sign-extended block. */
export function sparkHash(start: usize, length: usize): i32 {
  let hash = SEED;
  let i: usize = 0;
  for (; i + 4 <= length; i += 4) hash = mix(hash, load<u32>(start + i));
  for (; i < length; i++) hash = mix(hash, i32(load<i8>(start + i)));
  hash ^= u32(length);
  hash = (hash ^ (hash >> 16)) * 0x85ebca6b;
  hash = (hash ^ (hash >> 13)) * 0xc2b2ae35;
  return hash ^ (hash >> 16);
}

export function shardOf(id: usize, length: usize, shards: i32): u32 {
  return ((sparkHash(id, length) % shards) + shards) % shards;
}
