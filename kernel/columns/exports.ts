// What src/search uses to sort and aggregate.
export { constantColumn, fillGroups, groupAt, selectLacking, setGroup } from "./groups";
export * from "./numbers";
export * from "./planes";
export { selectionCount, selectMatches } from "./selection";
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
