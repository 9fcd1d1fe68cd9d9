import { get } from "./api.js";
import { card, exploreLink, html, note, problem, shorten, svg, table, whole, wideCard } from "./dom.js";
import { floatOf, readableTypes } from "./lists.js";

const PAGE_EDGES = 20;

/** The place is #explore/TYPE/ID/LIST/CURSOR, so that every page has a link. An empty type means whichever has the id. */
export async function showExplorer(draw, [type = "", id = "", atype = "", after = ""]) {
  const schema = await get(["schema"]);
  const types = readableTypes(schema);
  const from = types.get(atype)?.from;
  const known = type === "" && from !== undefined && from !== "any" ? from : type;
  const search = wideCard("", form(Object.keys(schema.objects), known, id), listsAtZero(types));
  if (id === "") return draw(search);
  try {
    const object = await get(known === "" ? ["objects", id] : ["objects", known, id]);
    const place = { types, type: object?.type ?? known, id };
    const lists = await Promise.all(
      [...types.keys()]
        .filter((name) => belongsTo(place, types.get(name).from))
        // A type that is still being filled has no count, and must not hide the others.
        .map(async (name) => ({ name, ...(await get(["assocs", id, name, "count"], { sums: false }).catch(() => ({}))) })));
    const open = atype || lists.find((list) => list.count > 0)?.name;
    const page = open && (await get(["assocs", id, open], { limit: PAGE_EDGES, expand: true, ...(after && { after }) }));
    draw(
      search,
      wideCard(`${place.type || "object"} ${id}`, object ? fields(schema, object) : note("No object has this id here. Edges may still name it.")),
      card("Lists", tabs(place, lists, open), types.get(open)?.sum && sums(id, open), page ? edges(place, open, page, after) : note("All of its lists are empty.")),
      card("Neighbours", page?.assocs.length ? neighbours(place, object, page.assocs) : note("There are none to draw.")));
  } catch (failure) {
    draw(search, wideCard("", problem(failure.message)));
  }
}

const belongsTo = (place, from) => (from === undefined ? Number(place.id) === 0 : place.type === "" || [place.type, "any"].includes(from));

function listsAtZero(types) {
  const names = [...types.keys()].filter((name) => types.get(name).from === undefined);
  return names.length > 0 && html("p", { class: "tabs" }, names.map((name) => html("a", { href: exploreLink("", "0", name) }, name)));
}

/** They are added when they arrive, since a sum that is being filled keeps its reader waiting. */
function sums(id, atype) {
  const line = note("");
  get(["assocs", id, atype, "count"]).then(
    (totals) => line.append(Object.entries(totals.sums ?? {}).map(([name, sum]) => `Sum of ${name}: ${sum}`).join(", ")),
    (failure) => line.append(failure.message));
  return line;
}

function form(types, type, id) {
  const typeInput = html("select", { "aria-label": "Type" },
    html("option", { value: "" }, "any type"),
    types.map((name) => html("option", { selected: name === type }, name)));
  const idInput = html("input", { value: id, placeholder: "id", "aria-label": "Id", required: true, pattern: "\\s*[0-9]+\\s*", inputmode: "numeric" });
  const submit = (event) => {
    event.preventDefault();
    location.hash = exploreLink(typeInput.value, idInput.value.trim());
  };
  return html("form", { submit }, typeInput, idInput, html("button", {}, "Open"), html("span", { class: "faint" }, "Nothing can be changed from here."));
}

const text = (value) => html("span", { class: "value" }, String(value));

/** A date can show only about 270,000 years either way. */
const instant = (ms) => new Date(Number(ms)).toJSON()?.replace("T", " ").replace(/(\.000)?Z$/, " UTC") ?? String(ms);

const readable = (field, value) => (field?.type === "time" ? instant(value) : String(value));

function fields(schema, object) {
  const cells = ([name, value]) => {
    const field = schema.objects[object.type]?.fields[name];
    return [name, field?.ref ? html("a", { href: exploreLink(field.ref, value) }, value) : text(readable(field, value))];
  };
  return [table(["Field", "Value"], Object.entries(object.fields).map(cells)), note(`Version ${object.version}`)];
}

const tabs = (place, lists, open) =>
  html("div", { class: "tabs" }, lists.map((list) =>
    html("a", { href: exploreLink(place.type, place.id, list.name), "aria-current": list.name === open && "true" }, `${list.name} ${list.count === undefined ? "?" : whole(list.count)}`)));

const nameOf = (object) => Object.values(object?.fields ?? {}).find((value) => typeof value === "string" && /\D/.test(value));

function linkTo(place, edge) {
  const to = place.types.get(edge.atype)?.to ?? "any";
  return exploreLink(edge.object?.type ?? (to === "any" ? "" : to), edge.id2);
}

/** Times are the application's own numbers. Those that could be this era's milliseconds are shown as dates. */
const time = (value) =>
  html("span", { title: value }, value > 1e11 && value < 1e13 ? new Date(value).toISOString().slice(0, 16).replace("T", " ") : String(value));

/** A declared list's time is the value that orders it. */
const order = (type, value) => (type.order === "float" ? String(floatOf(value)) : readable({ type: type.order }, value));

function edges(place, atype, page, after) {
  const type = place.types.get(atype);
  const cells = (edge) => [
    html("a", { href: linkTo(place, edge) }, edge.id2),
    text(shorten(nameOf(edge.object) ?? "", 32)),
    type?.order ? order(type, edge.time) : time(edge.time),
    text(Object.entries(edge.fields).map(([name, value]) => `${name}: ${readable(type?.fields[name], value)}`).join(", ")),
  ];
  return [
    table(["Id", "Object", type?.by ?? "Time (UTC)", "Fields"], page.assocs.map(cells)),
    html("p", { class: "tabs" },
      after !== "" && html("a", { href: exploreLink(place.type, place.id, atype) }, "Newest"),
      page.next !== null && html("a", { href: exploreLink(place.type, place.id, atype, page.next), rel: "next" }, "Older")),
  ];
}

function neighbours(place, object, assocs) {
  const RADIUS = 140;
  const spoke = (edge, i) => {
    const degrees = (360 * i) / assocs.length;
    const leftwards = degrees > 90 && degrees < 270;
    return svg("a", { href: linkTo(place, edge), transform: `rotate(${degrees})` },
      svg("line", { class: "edge light", x2: RADIUS }),
      svg("circle", { class: "spot", cx: RADIUS, r: 6 }),
      svg("text", { x: (leftwards ? -1 : 1) * (RADIUS + 12), y: 4, transform: leftwards && "rotate(180)", "text-anchor": leftwards ? "end" : "start" },
        shorten(nameOf(edge.object) ?? edge.id2, 21)));
  };
  return svg("svg", { class: "picture", viewBox: "-315 -315 630 630", role: "img", "aria-label": "Neighbours" },
    assocs.map(spoke),
    svg("circle", { class: "spot centre", r: 11 }),
    svg("text", { class: "label name", y: 32, "text-anchor": "middle" }, shorten(nameOf(object) ?? `${place.type} ${place.id}`, 28)));
}
