/** Enough requests at once to hide a bucket's latency, and too few to be throttled. */
const WIDTH = 32;

/** Maps items with a bounded number of tasks under way. After a failure it starts no more, and waits for the rest. */
export async function mapInParallel<T, R>(items: T[], task: (item: T) => Promise<R>): Promise<R[]> {
  const results = new Array<R>(items.length);
  const failures: unknown[] = [];
  let next = 0;
  const work = async () => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      results[index] = await task(items[index]);
    }
  };
  await Promise.all(Array.from({ length: Math.min(WIDTH, items.length) }, () => work().catch((e) => failures.push(e))));
  if (failures.length > 0) throw failures[0];
  return results;
}
