// Loading what a page shows, so that waiting, failed and old never look like an answer.

import { Failure } from "./api.js";
import { h, note, problem } from "./parts.js";

const RETRY_MS = 1000;

/**
 * @template T
 * @typedef {{value?: T, failure?: Failure, isLoading: boolean}} Loaded the last value stays while the next is awaited, or has failed
 */

/**
 * Loads a value whenever the key changes, and again after each failure that may pass.
 * @template T
 * @param {() => Promise<T>} load @param {string} key
 * @param {(value: T) => number | undefined} [againAfterMs] says when an answer is to be loaded again
 * @returns {Loaded<T>}
 */
export function useLoad(load, key, againAfterMs) {
  const [last, setLast] = preactHooks.useState(/** @type {{key?: string, value?: T, failure?: Failure}} */ ({}));
  preactHooks.useEffect(() => {
    let isWanted = true;
    let timer = 0;
    async function attempt() {
      const outcome = await load().then((value) => ({ value, failure: undefined }), (error) => ({ failure: failureOf(error) }));
      if (!isWanted) return;
      setLast((before) => {
        const now = { value: before.value, ...outcome, key };
        return before.key === key && before.value === now.value && before.failure === now.failure ? before : now;
      });
      const pauseMs = "value" in outcome ? againAfterMs?.(outcome.value) : outcome.failure.isPassing ? RETRY_MS : undefined;
      if (pauseMs !== undefined) timer = setTimeout(attempt, pauseMs);
    }
    attempt();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key]);
  return { value: last.value, failure: last.key === key ? last.failure : undefined, isLoading: last.key !== key };
}

/** When to load again an answer of which some parts failed. @param {(Failure | undefined)[]} failures */
export const retryMsAfter = (failures) => (failures.some((failure) => failure?.isPassing) ? 2 * RETRY_MS : undefined);

/** @param {unknown} error */
export const failureOf = (error) => (error instanceof Failure ? error : new Failure(`The console failed: ${error}`, -1));

/** @param {Failure} failure */
export const explain = (failure) => problem(failure.isPassing ? `${failure.message.replace(/\.$/, "")}. Trying again.` : failure.message);

/**
 * Draws a loaded value. One that is not the answer to the present request is dimmed, under the reason.
 * @template T
 * @param {Loaded<T>} loaded @param {(value: T) => Children} draw
 */
export function show({ value, failure, isLoading }, draw) {
  return [
    failure ? explain(failure) : isLoading && value === undefined && note("Loading…"),
    value !== undefined && h("div", { class: failure || isLoading ? "old" : undefined, "aria-busy": isLoading }, draw(value)),
  ];
}

/** @param {{staleMs: number}[]} replies */
export function staleness(...replies) {
  const most = Math.max(0, ...replies.map((reply) => reply.staleMs));
  return most > 0 && h("p", { class: "warn", role: "status" }, `This may be ${Math.ceil(most / 1000)} s out of date.`);
}
