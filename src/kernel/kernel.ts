/** What every kernel module exports, from `kernel/memory.ts`. */
interface Heap {
  memory: WebAssembly.Memory;
  allocate(bytes: number): number;
  release(address: number): void;
}

const compiled = new Map<string, WebAssembly.Module>();
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** One instance of a kernel module, with its own memory. */
export class Kernel<Exports extends Heap> {
  readonly call: Exports;
  #bytes = new Uint8Array(0);
  #view = new DataView(this.#bytes.buffer);
  #scratch = 0;
  #scratchBytes = 0;

  /** `imports` are keyed by the name of the kernel file that declares them. */
  constructor(binary: string, imports: WebAssembly.Imports = {}) {
    let module = compiled.get(binary);
    if (!module) {
      module = new WebAssembly.Module(fromBase64(binary));
      compiled.set(binary, module);
    }
    // The exports object itself is a dictionary, whose properties are slow to look up.
    this.call = { ...new WebAssembly.Instance(module, imports).exports } as unknown as Exports;
  }

  /** The whole memory. Any call that allocates may grow it, which empties every view taken before. */
  get bytes(): Uint8Array {
    if (this.#bytes.length === 0) {
      this.#bytes = new Uint8Array(this.call.memory.buffer);
      this.#view = new DataView(this.#bytes.buffer);
    }
    return this.#bytes;
  }

  get view(): DataView {
    if (this.#bytes.length === 0) this.bytes;
    return this.#view;
  }

  /** A view of a range. Addresses past 2 GB leave WebAssembly as negative numbers; any method here takes those. */
  range(address: number, length: number): Uint8Array {
    return new Uint8Array(this.bytes.buffer, address >>> 0, length);
  }

  u32s(address: number, length: number): Uint32Array {
    return new Uint32Array(this.bytes.buffer, address >>> 0, length);
  }

  text(address: number, length: number): string {
    return decoder.decode(this.range(address, length));
  }

  /** Copies bytes into a new allocation, which the caller releases. */
  store(bytes: Uint8Array): number {
    const address = this.call.allocate(bytes.length) >>> 0;
    this.bytes.set(bytes, address);
    return address;
  }

  /** Room for a call's input, which the next use of `scratch` or `stage` overwrites or moves. */
  scratch(bytes: number): number {
    if (bytes >= this.#scratchBytes) {
      this.call.release(this.#scratch);
      this.#scratchBytes = Math.max(1024, Math.ceil(bytes * 1.25));
      this.#scratch = this.call.allocate(this.#scratchBytes) >>> 0;
    }
    return this.#scratch;
  }

  /** Puts bytes, or text as UTF-8, at `staged`, and returns their length. */
  stage(input: string | Uint8Array): number {
    if (typeof input === "string") {
      return encoder.encodeInto(input, this.range(this.scratch(3 * input.length), 3 * input.length)).written;
    }
    const address = this.scratch(input.length);
    this.bytes.set(input, address);
    return input.length;
  }

  get staged(): number {
    return this.#scratch;
  }
}

/** Compiles a module ahead of its first `Kernel`, from bytes that `binary` holds in some other form than plain base64. */
export async function precompile(binary: string, bytes: BufferSource): Promise<void> {
  compiled.set(binary, await WebAssembly.compile(bytes));
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  // Node's `atob` is written in JavaScript and would take longer than a search.
  if (globalThis.Buffer) return globalThis.Buffer.from(text, "base64");
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
