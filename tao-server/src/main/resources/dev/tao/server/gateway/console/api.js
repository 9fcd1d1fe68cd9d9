// The console only ever sends GET.

const TIMEOUT_SECONDS = 5;

/** A request that brought no answer, or a refusal. */
export class Failure extends Error {
  /** @param {string} message @param {number} status 0 if nothing answered */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may work later. */
  get isPassing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/**
 * @template T
 * @typedef {{body: T, staleMs: number}} Reply its staleness is 0 unless the server gave one
 */

/**
 * Reads from the API. The body is null for not_found, and any other problem is thrown.
 * @param {string[]} parts @param {Record<string, string>} query @returns {Promise<Reply<any>>}
 */
export async function get(parts, query = {}, timeoutSeconds = TIMEOUT_SECONDS) {
  const { response, text } = await send("v1/" + parts.map(encodeURIComponent).join("/"), query, timeoutSeconds);
  const body = parse(response, text);
  if (!response.ok && body.code !== "not_found") throw new Failure(body.detail, response.status);
  return { body: response.ok ? body : null, staleMs: staleMsOf(response) };
}

/**
 * Runs a query. Its errors are part of the body, beside any data.
 * @param {string} query @param {string} variables as JSON @returns {Promise<Reply<any>>}
 */
export async function graphQl(query, variables) {
  const { response, text } = await send("graphql", { query, ...(variables.trim() && { variables }) }, TIMEOUT_SECONDS);
  const body = parse(response, text);
  if (!response.ok && !body.errors) throw new Failure(body.detail, response.status);
  return { body, staleMs: staleMsOf(response) };
}

/** @param {string} path @param {Record<string, string>} query @param {number} seconds */
async function send(path, query, seconds) {
  const url = new URL(path, location.origin + location.pathname);
  url.search = new URLSearchParams(query).toString();
  const signal = AbortSignal.timeout(1000 * seconds);
  try {
    const response = await fetch(url, { signal, cache: "no-store" });
    return { response, text: await response.text() };
  } catch {
    throw new Failure(signal.aborted ? `This node gave no answer in ${seconds} s.` : "This node cannot be reached.", 0);
  }
}

/** A proxy in front of the node answers with a page of its own. @param {Response} response @param {string} text */
function parse(response, text) {
  try {
    return JSON.parse(text, keepDigits);
  } catch {
    throw new Failure(`The answer was not tao's, and had the status ${response.status}.`, response.status);
  }
}

/** @param {Response} response */
const staleMsOf = (response) => Number(response.headers.get("Tao-Stale-Ms"));

/**
 * An int field has 64 bits, and a JavaScript number would round it.
 * @param {string} key @param {unknown} value @param {{source: string}} [context]
 */
function keepDigits(key, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value) && context ? context.source : value;
}
