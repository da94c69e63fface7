/** Runs of `job` never overlap, and all calls made during one run share a single follow-up. */
export function serialised(job: () => Promise<void>): () => Promise<void> {
  let last: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  return () => {
    if (!waiting) {
      waiting = last.then(() => {
        waiting = undefined;
        return job();
      });
      last = waiting.catch(() => {});
    }
    return waiting;
  };
}
