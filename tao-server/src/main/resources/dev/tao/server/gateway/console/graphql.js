// Running GraphQL queries, beside a reference of the types.

import { Failure, graphQl } from "./api.js";
import { show, staleness, useLoad } from "./load.js";
import { card, h, link, note, placeOf, problem, table, text, wideCard } from "./parts.js";
import { useSchema } from "./types.js";

/** @typedef {{kind: string, name: string | null, ofType?: TypeUse}} TypeUse */
/** @typedef {{name: string, type: TypeUse, args?: {name: string, type: TypeUse}[]}} TypeMember */

const TYPE_QUERY = `query ($name: String!) {
  __type(name: $name) { fields { name args { name type { ...use } } type { ...use } } inputFields { name type { ...use } } enumValues { name } }
}
fragment use on __Type { kind name ofType { kind name ofType { kind name ofType { kind name } } } }`;

/** The place is #graphql/QUERY/VARIABLES/TYPE, so that a query can be shared. @param {{parts: string[]}} props */
export function GraphQlPage({ parts: [query = "", variables = "", type = "Query"] }) {
  const [runs, setRuns] = preactHooks.useState(0);
  return useSchema((schema) => [
    card("Query", h(Editor, { query, variables, type, onRunAgain: () => setRuns(runs + 1) })),
    card("Result", query === "" ? note("Write a query, from the fields below, and run it.") : h(Result, { query, variables, runs })),
    wideCard(`The type ${type}`, h(Reference, { key: type, schema, type, placeOfType: (name) => placeOf("graphql", query, variables, name) })),
  ]);
}

/** @param {{query: string, variables: string, type: string, onRunAgain: () => void}} props */
function Editor({ query, variables, type, onRunAgain }) {
  const [typed, setTyped] = preactHooks.useState({ query, variables });
  preactHooks.useLayoutEffect(() => setTyped({ query, variables }), [query, variables]);
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    if (typed.query === query && typed.variables === variables) onRunAgain();
    location.hash = placeOf("graphql", typed.query, typed.variables, type);
  };
  /** @param {"query" | "variables"} name @param {string} label @param {number} rows */
  const area = (name, label, rows) =>
    h("textarea", {
      value: typed[name], rows, placeholder: label, "aria-label": label, spellcheck: false,
      onInput: (/** @type {Event} */ event) => setTyped({ ...typed, [name]: /** @type {HTMLTextAreaElement} */ (event.target).value }),
    });
  return h("form", { onSubmit }, area("query", "A query", 12), area("variables", "Its variables, as JSON", 3), h("button", {}, "Run"));
}

/** @param {{query: string, variables: string, runs: number}} props */
function Result({ query, variables, runs }) {
  // A query can be costly, so a failure is final until Run is pressed.
  const run = () => graphQl(query, variables).catch((failure) => Promise.reject(new Failure(failure.message, -1)));
  return show(useLoad(run, JSON.stringify([query, variables, runs])), (reply) => [
    reply.body.errors?.map((/** @type {Error} */ error) => problem(error.message)),
    staleness(reply),
    reply.body.data && h("pre", {}, JSON.stringify(reply.body.data, null, 2)),
  ]);
}

/** @param {{schema: Schema, type: string, placeOfType: (name: string) => string}} props */
function Reference({ schema, type, placeOfType }) {
  /** @param {TypeUse | undefined} use @returns {string} */
  const innermost = (use) => use?.name ?? (use ? innermost(use.ofType) : "");
  /** @param {TypeMember} member */
  const row = (member) => [
    member.name,
    member.type && link(placeOfType(innermost(member.type)), written(member.type)),
    text(member.args?.map((arg) => `${arg.name}: ${written(arg.type)}`).join(", ") ?? ""),
  ];
  return [
    type !== "Query" && note(link(placeOfType("Query"), "Back to Query")),
    show(useLoad(() => graphQl(TYPE_QUERY, JSON.stringify({ name: type })), JSON.stringify(schema)), ({ body }) => {
      const found = body.data?.__type;
      const members = found?.fields ?? found?.inputFields ?? found?.enumValues;
      if (members) return table(["Name", "Type", "Arguments"], members.map(row));
      return found ? note("It has no fields.") : problem(body.errors?.[0].message ?? "There is no such type.");
    }),
  ];
}

/** @param {TypeUse | undefined} use @returns {string} */
const written = (use) => (use?.kind === "NON_NULL" ? `${written(use.ofType)}!` : use?.kind === "LIST" ? `[${written(use.ofType)}]` : (use?.name ?? ""));
