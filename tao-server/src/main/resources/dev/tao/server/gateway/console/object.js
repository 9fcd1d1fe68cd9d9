// One id: its object, its lists, and a page of one of them.

import { get } from "./api.js";
import { explain, failureOf, retryMsAfter, show, staleness, useLoad } from "./load.js";
import { neighbours } from "./neighbours.js";
import { card, exploreLink, h, link, note, shorten, table, text, whole, wideCard } from "./parts.js";
import { listTypes } from "./types.js";
import { nameOf, readable, timeOf } from "./values.js";

/** @import { Failure, Reply } from "./api.js" */
/** @import { ListType } from "./types.js" */
/** @typedef {{schema: Schema, type: string, id: string, list: string, cursors: string[], opened: number}} Place */

const PAGE_EDGES = 20;

/** Its key must change with the type and the id, since it keeps what it showed last. @param {Place} place */
export function ObjectCards(place) {
  const { schema, type, id, opened } = place;
  const object = useLoad(() => get(type === "" ? ["objects", id] : ["objects", type, id]), `${opened}`);
  const { value: counts, isLoading } = useCounts(place);
  const open = place.list || counts?.find((list) => list.reply?.body.count > 0)?.name;
  const failure = counts?.find((list) => list.failure)?.failure;
  const replies = counts?.flatMap((list) => list.reply ?? []) ?? [];
  /** @param {{name: string, reply?: Reply<Totals>}} list */
  const tab = ({ name, reply }) =>
    h("a", { key: name, href: exploreLink(type, id, name), "aria-current": name === open ? "true" : undefined }, `${name} ${reply ? whole(reply.body.count) : "?"}`);
  return [
    wideCard(`${type || "object"} ${id}`, show(object, (reply) => [
      reply.body ? fields(schema, reply.body) : note("No object has this id here. Edges may still name it."),
      staleness(reply),
    ])),
    wideCard("Lists",
      counts ? h("div", { class: isLoading ? "tabs old" : "tabs" }, counts.map(tab)) : note("Loading…"),
      failure && [explain(failure), note("A list marked ? could not be read.")],
      counts && !isLoading && !failure && !open && note(counts.length > 0 ? "All of its lists are empty." : "This type has no lists."),
      staleness(...replies)),
    open && h(ListCards, {
      key: open, ...place, list: open,
      count: counts?.find((list) => list.name === open)?.reply?.body.count,
      name: nameOf(object.value?.body) ?? `${type} ${id}`,
    }),
  ];
}

/** Each list's count, or why there is none. Those that failed are asked for again. @param {Place} place */
function useCounts({ schema, type, id, opened }) {
  const names = [...listTypes(schema)]
    .filter(([, { from }]) => (from === undefined ? Number(id) === 0 : type === "" || [type, "any"].includes(from)))
    .map(([name]) => name);
  /** @param {string} name @returns {Promise<{name: string, reply?: Reply<any>, failure?: Failure}>} */
  const count = (name) =>
    get(["assocs", id, name, "count"], { sums: "false" }).then((reply) => ({ name, reply }), (error) => ({ name, failure: failureOf(error) }));
  return useLoad(() => Promise.all(names.map(count)), `${names} ${opened}`, (all) => retryMsAfter(all.map((each) => each.failure)));
}

/** @param {Schema} schema @param {TaoObject} object */
function fields(schema, object) {
  const rows = Object.entries(object.fields).map(([name, value]) => {
    const field = schema.objects[object.type]?.fields?.[name];
    return [name, field?.ref ? link(exploreLink(field.ref, String(value)), String(value)) : text(readable(field?.type, value))];
  });
  return [rows.length > 0 && table(["Field", "Value"], rows), note(`Version ${object.version}`)];
}

/** @param {Place & {count?: number, name: string}} props */
function ListCards({ schema, type, id, list, cursors, opened, count, name }) {
  const listType = listTypes(schema).get(list);
  // A page may be short, so the number of pages turned does not give the position.
  const [, position = "1", after] = cursors.at(-1)?.match(/^(\d+)\.(.+)/) ?? [];
  const page = useLoad(async () => ({ ...(await readPage(id, list, after)), first: Number(position) }), `${position} ${after} ${opened}`);
  /** @param {Edge} edge */
  const placeOfEdge = (edge) => exploreLink(edge.object?.type ?? (listType?.to === "any" ? "" : (listType?.to ?? "")), edge.id2);
  /** A disabled button would lose the focus. @param {string} label @param {string[] | false} to */
  const turn = (label, to) =>
    h("button", { "aria-disabled": !to, onClick: () => to && location.assign(exploreLink(type, id, list, ...to)) }, label);
  const [first, previous, following] = listType?.order ? ["First", "Previous", "Next"] : ["Newest", "Newer", "Older"];
  const next = page.isLoading || page.failure ? null : page.value?.body.next;
  const shown = page.value?.body.assocs ?? [];
  return [
    card(list,
      listType?.sum && h(Sums, { id, list, opened }),
      h("p", { class: "tabs" },
        turn(first, cursors.length > 0 && []),
        turn(previous, cursors.length > 0 && cursors.slice(0, -1)),
        turn(following, Boolean(next) && [...cursors, `${Number(position) + shown.length}.${next}`]),
        h("span", { class: "faint", role: "status" }, page.isLoading ? "Loading…" : page.value && !page.failure && range(page.value.first, page.value.body, count))),
      show(page, (reply) => [
        shown.length > 0 ? edges(listType, shown, placeOfEdge) : note("There is nothing here."),
        reply.isAmbiguous && note("The objects are not shown, since two types share one of these ids."),
        staleness(reply),
      ])),
    shown.length > 0 && card("Neighbours", h("div", { class: page.isLoading || page.failure ? "old" : undefined }, neighbours(name, shown, placeOfEdge))),
  ];
}

/** @param {string} id @param {string} list @param {string} [after] @returns {Promise<Reply<EdgePage> & {isAmbiguous?: boolean}>} */
async function readPage(id, list, after) {
  /** @param {boolean} expand */
  const read = (expand) => get(["assocs", id, list], { limit: `${PAGE_EDGES}`, expand: `${expand}`, ...(after && { after }) });
  try {
    return await read(true);
  } catch (error) {
    if (failureOf(error).status !== 409) throw error;
    return { ...(await read(false)), isAmbiguous: true };
  }
}

/** The count was read earlier, so it is left out if the page contradicts it. @param {number} first @param {EdgePage} page @param {number} [count] */
function range(first, { assocs, next }, count) {
  const last = first + assocs.length - 1;
  const agrees = count !== undefined && (next ? count >= last : count === last);
  return assocs.length > 0 && `${whole(first)} to ${whole(last)}${agrees ? ` of ${whole(count)}` : ""}`;
}

/** They are loaded apart, since a sum that is being filled keeps its reader waiting. @param {{id: string, list: string, opened: number}} props */
function Sums({ id, list, opened }) {
  return show(useLoad(() => get(["assocs", id, list, "count"]), `${opened}`), (reply) => [
    note(Object.entries(reply.body.sums ?? {}).map(([name, sum]) => `Sum of ${name}: ${sum}`).join(", ")),
    staleness(reply),
  ]);
}

/** @param {ListType | undefined} type @param {Edge[]} all @param {(edge: Edge) => string} placeOfEdge */
const edges = (type, all, placeOfEdge) =>
  table(["Id", "Object", type?.by ?? "Time", "Fields"], all.map((edge) => [
    link(placeOfEdge(edge), edge.id2),
    text(shorten(nameOf(edge.object) ?? "", 32)),
    h("span", { title: `${edge.time}` }, timeOf(type?.order, edge.time)),
    text(Object.entries(edge.fields).map(([name, value], i) => [i > 0 && ", ", `${name}: `, h("bdi", {}, readable(type?.fields?.[name]?.type, value))])),
  ]));
