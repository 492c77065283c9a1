// The entry `pigeonhole-search`: the reader, and all that writes.
export { type AddOptions, type BuildOptions, build } from "./build/build.ts";
export type { Canary } from "./build/canaries.ts";
export type { Progress } from "./build/deal.ts";
export { BlockedError, type BuildReport, type WriteReport } from "./build/report.ts";
export * from "./reader.ts";
export type { Format, Input } from "./sources/types.ts";
export type { WritableStorage } from "./storage/types.ts";
