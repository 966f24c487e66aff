/** For a promise that is awaited later, or never if something else fails first. */
export function inBackground<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** Gives a browser's other tasks a turn: input, and the steps of fetching and decoding images. */
export function letOthersRun(): Promise<void> | undefined {
  // Not a timer, which a hidden tab holds back for a second.
  const { scheduler } = globalThis as { scheduler?: { postTask?(task: () => void): Promise<void> } };
  return scheduler?.postTask?.(() => {});
}

let latest: Promise<unknown> = Promise.resolve();

/** Runs `task` once all those that were given before it have ended. */
export function inTurn<T>(task: () => Promise<T>): Promise<T> {
  const result = latest.then(task);
  latest = result.then(
    () => {},
    () => {},
  );
  return result;
}
