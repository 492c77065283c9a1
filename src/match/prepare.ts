// What `build --rules` does. Nothing is stored for the rules, so `add` and `merge` have nothing to keep valid.
import { Comparator } from "../../kernel/match/constants.ts";
import { type Field, fieldOf } from "../schema/types.ts";
import type { SchemaGuess, Source } from "../sources/types.ts";
import { loadRules, type MatchRules, requireFields } from "./rules.ts";
import { measuresNearness } from "./spelling.ts";

/**
 * Makes whole strings of the fields that the rules compare as text and whose types would be inferred. They are then
 * stored as they were written, and have a dictionary of values however long those are.
 */
export async function prepared(source: Source, input: MatchRules | string): Promise<Source> {
  const rules = await loadRules(input);
  const infer = source.infer.bind(source);
  source.infer = async (extent): Promise<SchemaGuess> => {
    let guess = await infer(extent);
    if (!guess.final && rules.fields.some(({ name }) => !fieldOf(guess.schema, name))) guess = await infer("whole");
    requireFields(rules, guess.schema, "the input");
    const fields = new Map(Object.entries(guess.schema.fields));
    const inferred = new Set(guess.inferred);
    for (const { name, levels } of rules.fields.filter(({ name }) => inferred.has(name))) {
      const { type, analyzer = "standard" } = fields.get(name) as Field;
      if (type !== "text" && levels.every(({ comparator }) => comparator >= Comparator.NUMBER)) continue;
      // As a string, `1.234` would lose what its table's decimal mark says of it.
      const isMeasured = levels.some(({ comparator }) => comparator === Comparator.NUMBER);
      if ((type === "long" || type === "double") && isMeasured && !levels.some(measuresNearness)) continue;
      fields.set(name, { type: "text", analyzer, keyword: true });
      inferred.delete(name);
    }
    return { ...guess, schema: { ...guess.schema, fields: Object.fromEntries(fields) }, inferred: [...inferred] };
  };
  return source;
}
