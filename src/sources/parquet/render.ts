import { kernelOutput, sourcesKernel } from "../kernel.ts";
import type { Columns } from "./batches.ts";
import { NODE_OBJECT } from "./codes.ts";
import { loadCodec, type Run, trimmed, unpackPage, unreadable } from "./page.ts";
import type { Node } from "./shape.ts";

export async function loadCodecs({ pieces }: Columns): Promise<void> {
  for (const piece of pieces.flat()) if ("codec" in piece) await loadCodec(piece.codec);
}

/** Needs `loadCodecs` first. The result lies in the kernel. */
export function renderColumns({ shape, pieces }: Columns, rows: number, file: string): Uint8Array {
  const kernel = sourcesKernel();
  try {
    const runs = shape.leaves.map((leaf, index) =>
      pieces[index].map((piece) => ("codec" in piece ? trimmed(unpackPage(piece, leaf), leaf) : piece)),
    );
    kernel.call.startColumns();
    addNode(shape.root, "");
    const sizeOf = ({ definitions, repetitions, values }: Run): number =>
      definitions.length + repetitions.length + values.length;
    let at = kernel.scratch(runs.flat().reduce((sum, run) => sum + sizeOf(run), 0));
    shape.leaves.forEach(({ definition, repetition, width, form, scale }, index) => {
      const put = (part: "definitions" | "repetitions" | "values"): number => {
        const start = at;
        for (const run of runs[index]) {
          kernel.bytes.set(run[part], at);
          at += run[part].length;
        }
        return start;
      };
      const definitions = definition > 0 ? put("definitions") : 0;
      const repetitions = repetition > 0 ? put("repetitions") : 0;
      const values = put("values");
      const entries = runs[index].reduce((sum, run) => sum + run.entries, 0);
      kernel.call.addLeaf(definitions, repetitions, entries, values, at - values, width, form, scale);
    });
    kernel.call.renderColumns(rows);
    return kernelOutput();
  } catch (error) {
    throw unreadable(file, error);
  }
}

function sizeOfTree({ children }: Node): number {
  return children.reduce((sum, child) => sum + sizeOfTree(child), 1);
}

function addNode(node: Node, label: string): void {
  const kernel = sourcesKernel();
  const { kind, definition, repetition, firstLeaf, leaves, children } = node;
  const length = kernel.stage(label);
  kernel.call.addNode(kernel.staged, length, kind, sizeOfTree(node), definition, repetition, firstLeaf, leaves);
  for (const child of children) addNode(child, kind === NODE_OBJECT ? `${JSON.stringify(child.name)}:` : "");
}
