// Finding an object: by its id, by its id alone, or by a unique field.

import { get } from "./api.js";
import { failureOf, retryMsAfter, show, staleness, useLoad } from "./load.js";
import { ObjectCards } from "./object.js";
import { exploreLink, h, link, note, placeOf, table, whole, wideCard } from "./parts.js";
import { LOAD_TEST_SCHEMA, listTypes, useSchema } from "./types.js";

/**
 * The place is #explore/TYPE/ID/LIST, and then POSITION.CURSOR for each page turned, so that every page has a link. An empty type means any.
 * @param {{parts: string[]}} props
 */
export function ExplorePage({ parts: [type = "", id = "", list = "", ...cursors] }) {
  const [opened, setOpened] = preactHooks.useState(0);
  const isOfLoadTest = (type || list).startsWith("loadtest_");
  return useSchema((declared) => {
    const schema = isOfLoadTest ? LOAD_TEST_SCHEMA : declared;
    const from = listTypes(schema).get(list)?.from;
    const known = type === "" && from !== "any" ? (from ?? "") : type;
    const key = `${known}/${id}`;
    return [
      searchCard({ ...declared, objects: { ...declared.objects, ...schema.objects } }, known, id, () => setOpened(opened + 1)),
      isOfLoadTest && wideCard("", note("This is made-up data of ", h("code", {}, "tao loadtest run"), ", and no part of your schema.")),
      id === "" ? hints(schema)
      : known === "" && list === "" ? h(AnyType, { key, schema, id, opened })
      : h(ObjectCards, { key, schema, type: known, id, list, cursors, opened }),
    ];
  }, JSON.stringify([type, id, opened]));
}

/** The place is #find/TYPE/FIELD/VALUE. @param {{parts: string[]}} props */
export function FindPage({ parts: [type = "", field = "", value = ""] }) {
  const [opened, setOpened] = preactHooks.useState(0);
  const search = JSON.stringify([type, field, value, opened]);
  return useSchema((schema) => [
    searchCard(schema, `${type}/${field}`, value, () => setOpened(opened + 1)),
    h(Found, { key: search, schema, type, field, value }),
  ], search);
}

/**
 * Its key must change with the search, or the last search's answer would stand in for this one's.
 * @param {{schema: Schema, type: string, field: string, value: string}} props
 */
function Found({ schema, type, field, value }) {
  const found = useLoad(() => get(["objects", type], { [field]: value }), "");
  if (!found.value?.body) return wideCard("", show(found, (reply) => [note(`No ${type} has this ${field}.`), staleness(reply)]));
  return [
    found.value.staleMs > 0 && wideCard("", note(`The ${field} may since have changed hands.`), staleness(found.value)),
    h(ObjectCards, { schema, type, id: found.value.body.id, list: "", cursors: [], opened: 0 }),
  ];
}

/** @param {Schema} schema @param {string} way a type, or a type and its unique field @param {string} value @param {() => void} onOpen */
function searchCard(schema, way, value, onOpen) {
  const atZero = [...listTypes(schema)].filter(([, type]) => type.from === undefined);
  return wideCard("",
    h(SearchForm, { schema, way, value, onOpen }),
    atZero.length > 0 && h("p", { class: "tabs" }, h("span", { class: "faint" }, "Or open a list:"), atZero.map(([name]) => link(exploreLink("", "0", name), name))));
}

/** @param {{schema: Schema, way: string, value: string, onOpen: () => void}} props */
function SearchForm({ schema, way, value, onOpen }) {
  const [typed, setTyped] = preactHooks.useState({ way, value });
  preactHooks.useLayoutEffect(() => setTyped({ way, value }), [way, value]);
  const [type, field] = typed.way.split("/");
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    location.hash = field ? placeOf("find", type, field, typed.value) : exploreLink(type, typed.value.trim());
    onOpen();
  };
  /** @param {"way" | "value"} name @returns {(event: Event) => void} */
  const setter = (name) => (event) => setTyped({ ...typed, [name]: /** @type {HTMLInputElement} */ (event.target).value });
  return h("form", { onSubmit },
    h("select", { "aria-label": "Type", value: typed.way, onChange: setter("way") },
      h("option", { value: "" }, "any type"),
      Object.entries(schema.objects).map(([name, { fields = {} }]) => [
        h("option", { value: name }, name),
        Object.keys(fields).filter((each) => fields[each].unique).map((each) => h("option", { value: `${name}/${each}` }, `${name} by ${each}`)),
      ])),
    h("input", { value: typed.value, onInput: setter("value"), placeholder: field ?? "id", "aria-label": field ?? "Id", required: true, dir: "auto" }),
    h("button", {}, "Open"),
    h("span", { class: "faint" }, "Nothing can be changed from here."));
}

/** @param {Schema} schema */
function hints(schema) {
  const [type] = Object.keys(schema.objects);
  return wideCard("",
    note("Give an id, to see its object and its lists."),
    type && [
      note("If nothing is stored yet, load a file with tao import, or make an object, whose id is in the reply:"),
      h("pre", {}, `curl ${location.origin}${location.pathname}v1/objects/${type} -d '{"fields": {}}'`),
    ]);
}

/** Every type that has an object or a list at an id. @param {{schema: Schema, id: string, opened: number}} props */
function AnyType({ schema, id, opened }) {
  const key = `${Object.keys(schema.objects)} ${[...listTypes(schema).keys()]} ${opened}`;
  const loaded = useLoad(() => findAll(schema, id), key, ({ failures }) => retryMsAfter(failures));
  const types = loaded.failure ? [] : [...new Set(loaded.value?.found.map((each) => each.type))];
  if (types.length === 1 && loaded.value?.failures.length === 0) {
    return h(ObjectCards, { schema, type: types[0], id, list: "", cursors: [], opened });
  }
  return wideCard(`Id ${id}`, show(loaded, ({ found, failures, replies }) => [
    found.length > 0 && table(["Type", "Has"], found.map((each) => [each.type || "any", link(exploreLink(each.type, id, each.list), each.what)])),
    failures.length > 0
      ? h("p", { class: "bad", role: "alert" }, `There may be more, since some types could not be read: ${failures[0].message}`)
      : found.length === 0 && note("No object has this id, and all of its lists are empty."),
    staleness(...replies),
  ]));
}

/** A type that cannot be read, such as one that is being filled, must not hide the others. @param {Schema} schema @param {string} id */
async function findAll(schema, id) {
  const outcomes = await Promise.allSettled([
    ...Object.keys(schema.objects).map(async (type) => {
      const reply = await get(["objects", type, id]);
      return { reply, type, list: "", what: reply.body ? "an object" : "" };
    }),
    ...[...listTypes(schema)].filter(([, { from }]) => from !== undefined || Number(id) === 0).map(async ([list, { from = "any" }]) => {
      const reply = await get(["assocs", id, list, "count"], { sums: "false" });
      return { reply, type: from === "any" ? "" : from, list, what: reply.body.count > 0 ? `${whole(reply.body.count)} in ${list}` : "" };
    }),
  ]);
  const answers = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  const failures = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? [failureOf(outcome.reason)] : []));
  if (answers.length === 0 && failures.length > 0) throw failures[0];
  return { found: answers.filter((answer) => answer.what !== ""), failures, replies: answers.map((answer) => answer.reply) };
}
