// The console only ever sends GET.

const TIMEOUT_SECONDS = 5;

/** Longer than the node lets a query run. */
const QUERY_TIMEOUT_SECONDS = 20;

/** A request that brought no answer, or a refusal. */
export class Failure extends Error {
  /** @param {string} message @param {number} status 0 if the node did not answer */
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
  // A URL would take these for steps through folders, however they were encoded.
  const dots = parts.find((part) => part === "." || part === "..");
  if (dots) throw new Failure(`"${dots}" is neither an id nor a name.`, 400);
  const { response, text } = await send("v1/" + parts.map(encodeURIComponent).join("/"), query, timeoutSeconds);
  const body = parse(response, text, (digits) => digits);
  if (!response.ok && body.code !== "not_found") throw new Failure(body.detail, response.status);
  return { body: response.ok ? body : null, staleMs: staleMsOf(response) };
}

/**
 * Runs a query. Its errors are part of the body, beside any data.
 * @param {string} query @param {string} variables as JSON @returns {Promise<Reply<any>>}
 */
export async function graphQl(query, variables) {
  const { response, text } = await send("graphql", { query, ...(variables.trim() && { variables }) }, QUERY_TIMEOUT_SECONDS);
  const body = parse(response, text, /** @type {any} */ (JSON).rawJSON);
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

/**
 * A proxy in front of the node answers with a page of its own.
 * @param {Response} response @param {string} text
 * @param {(digits: string) => unknown} keep what to make of an int of over 53 bits, which a JavaScript number would round
 */
function parse(response, text, keep) {
  /** @param {string} key @param {unknown} value @param {{source: string}} [context] */
  const revive = (key, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) && context ? keep(context.source) : value);
  // It may say anything, even 404, while the node is away. Only a refused login is final.
  const foreign = () =>
    new Failure(`The answer was not tao's, and had the status ${response.status}.`, [401, 403].includes(response.status) ? response.status : 0);
  let body;
  try {
    body = JSON.parse(text, revive);
  } catch {
    throw foreign();
  }
  if (!response.ok && !body?.detail && !body?.errors) throw foreign();
  return body;
}

/** @param {Response} response */
const staleMsOf = (response) => Number(response.headers.get("Tao-Stale-Ms"));
