import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { type Evidence, observe } from "../schema/infer.ts";
import { SPELLED_DATE, TEXT } from "../schema/kinds.ts";
import { SHORT_STRING_BYTES } from "../schema/types.ts";
import { doubtfulValues, sourcesKernel } from "./kernel.ts";

/**
 * Adds what some JSON Lines show of their fields. Lines that are not JSON are the indexer's to report.
 * A `typed` format has dates of its own, so its strings are dates only in ISO 8601.
 */
export function surveyJson(evidence: Evidence, json: Uint8Array, file: string, typed = false): void {
  const kernel = sourcesKernel();
  const length = kernel.stage(json);
  doubtfulValues.clear();
  const count = kernel.call.surveyJson(kernel.staged, length, LIMITS.documentDepth, SHORT_STRING_BYTES);
  for (let index = 0; index < count; index++) {
    const name = unescaped(kernel.text(kernel.call.surveyedName(index), kernel.call.surveyedNameLength(index)));
    const shown = kernel.call.surveyedKinds(index);
    const kinds = typed && shown & SPELLED_DATE ? shown | TEXT : shown;
    if (name !== undefined) observe(evidence, name, kinds, file, doubtfulValues.get(index));
  }
  if (evidence.size > LIMITS.fields) {
    throw new PigeonholeError(
      "input",
      `${file} brings the input past the limit of ${LIMITS.fields} fields, with such as "${[...evidence.keys()].pop()}". ` +
        'If an object\'s keys are data, write it as a list of { "key": ..., "value": ... }.',
    );
  }
}

function unescaped(name: string): string | undefined {
  try {
    return JSON.parse(`"${name}"`);
  } catch {
    return undefined;
  }
}
