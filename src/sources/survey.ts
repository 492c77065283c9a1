import { PigeonholeError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { type Evidence, observe } from "../schema/infer.ts";
import { SHORT_STRING_BYTES } from "../schema/types.ts";
import { sourcesKernel, twoDayExamples } from "./kernel.ts";

/** Adds what some JSON Lines show of their fields. Lines that are not JSON are the indexer's to report. */
export function surveyJson(evidence: Evidence, json: Uint8Array, file: string): void {
  const kernel = sourcesKernel();
  // Staging may move the kernel's memory, and the JSON with it.
  const length = kernel.stage(json.buffer === kernel.bytes.buffer ? json.slice() : json);
  twoDayExamples.clear();
  const count = kernel.call.surveyJson(kernel.staged, length, LIMITS.documentDepth, SHORT_STRING_BYTES);
  for (let index = 0; index < count; index++) {
    const name = unescaped(kernel.text(kernel.call.surveyedName(index), kernel.call.surveyedNameLength(index)));
    if (name !== undefined) observe(evidence, name, kernel.call.surveyedKinds(index), file, twoDayExamples.get(index));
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
