// Sets up the two standard clients. All that they know of tao's API comes from the generated types.
import { initGraphQLTada } from "gql.tada";
import { GraphQLClient } from "graphql-request";
import { HTTPException } from "hono/http-exception";
import createClient from "openapi-fetch";
import type { introspection } from "../generated/graphql.js";
import type { components, paths } from "../generated/openapi.js";
import type { AppContext } from "./context.js";
import { readCookie, writeCookie } from "./cookies.js";

/** tao's default max_staleness. After that, every follower that still answers has the ticket's writes. */
const TICKET_SECONDS = 5 * 60;
/** Longer than tao's own deadline, so that its error arrives if there is one. */
const TIMEOUT_MS = 15_000;

export type Schemas = components["schemas"];

export const graphql = initGraphQLTada<{
  introspection: introspection;
  scalars: { ID: string; Long: number; Time: number };
  disableMasking: true;
}>();

export const graphqlClient = (c: AppContext) =>
  new GraphQLClient(`${c.var.taoUrl}/graphql`, { fetch: (url, init) => fetchWithTicket(c, new Request(url, init)) });

export const httpClient = (c: AppContext) =>
  createClient<paths>({ baseUrl: c.var.taoUrl, fetch: (request) => fetchWithTicket(c, request) });

/** Carries the ticket in a cookie, so that users read their own writes on any follower. */
async function fetchWithTicket(c: AppContext, request: Request) {
  const known = await readCookie(c, "ticket");
  if (known) request.headers.set("Tao-Ticket", known);
  const response = await fetch(request, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch((cause: unknown) => {
    throw new HTTPException(503, { message: "tao does not answer. Try again in a moment.", cause });
  });
  const next = response.headers.get("Tao-Ticket");
  if (next) await writeCookie(c, "ticket", next, TICKET_SECONDS);
  return response;
}

/** Returns the body of a reply, or throws for a problem. */
export function dataOf<T>({ data, error }: { data?: T; error?: Schemas["Problem"] }): T {
  if (data === undefined) {
    throw new HTTPException(502, { message: `tao could not do that: ${error?.detail ?? "it gave no reason"}` });
  }
  return data;
}

/** Returns the id of the object that a transaction's step created. */
export function createdBy(step: number, { results }: Schemas["Results"]) {
  const body = results[step]?.body;
  if (!body || !("id" in body)) throw new Error(`step ${step} created no object`);
  return body.id;
}
