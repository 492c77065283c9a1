// What src/search uses to sort and aggregate.
export { constantColumn, fillGroups, groupAt, selectLacking, selectWithin, setGroup } from "./groups";
export * from "./numbers";
export * from "./planes";
export { matchBitmap, selectionCount, selectMatches } from "./selection";
export * from "./shared";
export * from "./sort";
export {
  entriesBefore,
  keepCommonest,
  tallyAt,
  tallyColumn,
  tallyCount,
  tallyCounts,
  tallyOrdinal,
  tallyOrdinals,
} from "./tally";
