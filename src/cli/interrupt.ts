// Ctrl-C during a write: the work is asked to stop, so that it can remove what it has not published.
const SIGNALS = ["SIGINT", "SIGTERM"] as const;

export class Interruption extends Error {
  readonly signal: NodeJS.Signals;

  constructor(signal: NodeJS.Signals) {
    super("Interrupted. Nothing was changed.");
    this.signal = signal;
  }
}

/** The first signal aborts `work`, which throws the reason once it has cleaned up. A second ends the process at once. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const stopListening = (): void => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  };
  const interrupt = (signal: NodeJS.Signals): void => {
    stopListening();
    controller.abort(new Interruption(signal));
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    const { mayHaveLanded } = await import("../catalog/commit.ts");
    throw mayHaveLanded(error) ? error : controller.signal.reason;
  } finally {
    stopListening();
  }
}
