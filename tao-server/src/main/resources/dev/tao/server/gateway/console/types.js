// The schema, as the pages need it.

import { get } from "./api.js";
import { explain, useLoad } from "./load.js";
import { link, note, problem, wideCard } from "./parts.js";

/**
 * An association type or a declared list, which are read in the same way. A list with no per has no from: it is at id 0 alone.
 * @typedef {{from?: string, to: string, fields?: Record<string, Field>, sum?: string[], by?: string, order?: string}} ListType
 */

const POLL_MS = 1000;

/**
 * Draws a page once the schema has come, and again when it changes. It is a hook, and so must be called on every rendering.
 * @param {(schema: Schema, isOld: boolean) => Children} draw @param {string} [key] a new one has the schema read again at once
 */
export function useSchema(draw, key = "") {
  // As text, an unchanged schema equals the last one, and so is not laid out again.
  const { value, failure } = useLoad(async () => JSON.stringify((await get(["schema"])).body), key, () => POLL_MS);
  const schema = preactHooks.useMemo(() => value && JSON.parse(value), [value]);
  if (schema) return [failure && wideCard("", explain(failure), note("The schema may have changed since it was read.")), draw(schema, Boolean(failure))];
  if (!failure) return wideCard("", note("Loading…"));
  if (!failure.message.startsWith("this node is a leader")) return wideCard("", explain(failure));
  return wideCard("", problem(failure.message), note("Open the console on a follower. ", link("#cluster", "Cluster"), " lists them."));
}

/** The types of tao loadtest, which every cluster has and its schema leaves out. A hot key can lead to them. @type {Schema} */
export const LOAD_TEST_SCHEMA = {
  objects: { loadtest_node: {} },
  associations: Object.fromEntries(["link", "other_link", "follows", "followed_by"].map((name) =>
    [`loadtest_${name}`, { from: "loadtest_node", to: "loadtest_node", limit: Infinity }])),
};

/** @param {Schema} schema @returns {Map<string, ListType>} by name */
export function listTypes(schema) {
  /** @type {Map<string, ListType>} */
  const types = new Map(Object.entries(schema.associations));
  for (const [name, list] of Object.entries(schema.lists ?? {})) {
    const fields = schema.objects[list.of].fields ?? {};
    const from = list.per && (fields[list.per]?.ref ?? schema.associations[list.per]?.to ?? "any");
    types.set(name, { from, to: list.of, by: list.by, order: fields[list.by ?? ""]?.type ?? "int" });
  }
  return types;
}
