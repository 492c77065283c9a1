import { STANDARD } from "../../kernel/analysis/tokenizers.ts";
import { binary, type Exports } from "../kernel/analysis.generated.ts";
import { Kernel } from "../kernel/kernel.ts";

let instance: Kernel<Exports> | undefined;

/** The thread's one instance of the tokenizer, made when text first needs it. */
export function analysisKernel(): Kernel<Exports> {
  instance ??= new Kernel<Exports>(binary);
  return instance;
}

/** A text's terms, in order, before any stemming. */
export function foldTerms(tokenizer: number, text: string): string[] {
  if (isFolded(tokenizer, text)) return [text];
  const kernel = analysisKernel();
  const bytes = kernel.stage(text);
  const length = kernel.call.foldText(tokenizer, kernel.staged, bytes);
  const folded = kernel.text(kernel.call.foldedAddress(), length);
  const terms: string[] = [];
  for (let start = 0, end = 0; start < folded.length; start = end + 1) {
    end = folded.indexOf(" ", start);
    if (end > start) terms.push(folded.slice(start, end));
  }
  return terms;
}

/** Whether the text is plainly one term already, as most query words are. */
function isFolded(tokenizer: number, text: string): boolean {
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (!((code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39 && tokenizer === STANDARD))) return false;
  }
  return text.length > 0;
}
