export { cutRows } from "../sources/cells";
export { addLeaf, addNode, pickValues, renderColumns, startColumns } from "../sources/columns";
export { cutJsonLines, cutTextLines, renderTextLines } from "../sources/lines";
export { addMembers } from "../sources/members";
export { outputLength, outputStart, talliedLines, talliedRecords } from "../sources/output";
export { firstWord, renderPassages } from "../sources/passages";
export { surveyedKinds, surveyedName, surveyedNameLength, surveyJson } from "../sources/survey";
export { addColumn, columnKinds, listRows, renderRows, startTable, surveyRows } from "../sources/table";
