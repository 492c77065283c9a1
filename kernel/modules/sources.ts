export { cutJsonLines, cutTextLines, renderTextLines } from "../sources/lines";
export { addMembers } from "../sources/members";
export { outputLength, outputStart, talliedLines, talliedRecords } from "../sources/output";
export { firstWord, renderPassages } from "../sources/passages";
export { surveyedKinds, surveyedName, surveyedNameLength, surveyJson } from "../sources/survey";
