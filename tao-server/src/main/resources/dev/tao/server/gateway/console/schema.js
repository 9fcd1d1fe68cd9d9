import { get } from "./api.js";
import { exploreLink, html, shorten, svg, table, whole, wideCard } from "./dom.js";

const BOX_WIDTH = 170;
const LINE = 17;
const FIELDS_SHOWN = 6;
const BETWEEN_ARROWS = 44;

export async function showSchema(draw) {
  const schema = await get(["schema"]);
  const assocs = Object.entries(schema.associations).map(([name, type]) => ({ name, ...type }));
  draw(
    wideCard("Types", picture(schema.objects, assocs)),
    wideCard("Objects", table(["Name", "Fields"], Object.entries(schema.objects).map(([name, type]) => [name, detailsOf(type)]))),
    wideCard("Associations", table(
      ["Name", "From", "To", "Inverse", "Limit", "Fields"],
      assocs.map((type) => [type.name, type.from, type.to, type.inverse ?? "", whole(type.limit), detailsOf(type)]))),
    ...(schema.lists ? [wideCard("Lists", lists(schema.lists))] : []));
}

/** A list with no per is at id 0, so it can be opened from here. */
const lists = (declared) =>
  table(["Name", "Of", "Per", "By", "Unless", "Limit"], Object.entries(declared).map(([name, list]) => [
    list.per ? name : html("a", { href: exploreLink("", "0", name) }, name),
    list.of, list.per ?? "", list.by ?? "", (list.unless ?? []).join(", "), whole(list.limit),
  ]));

/** The fields, each with what the schema has tao keep for it. */
function detailsOf(type) {
  return Object.entries(type.fields ?? {}).map(([name, field]) => {
    const keys = [
      field.unique && (field.unique === true ? "unique" : "unique, ignoring case"),
      field.ref && `ref ${field.ref}`,
      field.on_erase && `on_erase ${field.on_erase}`,
      type.sum?.includes(name) && "sum",
      type.expires === name && "expires",
    ].filter(Boolean);
    return `${name}: ${field.type}${keys.length > 0 ? ` (${keys.join(", ")})` : ""}`;
  }).join(", ");
}

const fieldsOf = (type) => Object.entries(type.fields ?? {}).map(([name, field]) => `${name}: ${field.type ?? field}`);

/** Object types on a ring, and one arrow for each association and its inverse. */
function picture(objects, assocs) {
  const names = [...new Set([...Object.keys(objects), ...assocs.flatMap((type) => [type.from, type.to])])];
  const radius = names.length === 1 ? 0 : Math.max(150, 38 * names.length);
  const boxes = new Map(names.map((name, i) => {
    const angle = Math.PI + (2 * Math.PI * i) / names.length;
    const fields = fieldsOf(objects[name] ?? {});
    const lines = fields.length > FIELDS_SHOWN ? [...fields.slice(0, FIELDS_SHOWN - 1), "…"] : fields;
    return [name, { name, lines, height: 34 + LINE * lines.length, x: 1.8 * radius * Math.cos(angle), y: radius * Math.sin(angle) }];
  }));
  const pairs = assocs.filter((type, i) => !assocs.slice(0, i).some((earlier) => earlier.inverse === type.name));
  const ends = (type) => [type.from, type.to].sort().join();
  const arrows = pairs.map((type) => {
    const alike = pairs.filter((other) => ends(other) === ends(type));
    const [from, to] = [boxes.get(type.from), boxes.get(type.to)];
    const shape = from === to ? loop(from, alike.indexOf(type)) : arc(from, to, alike.indexOf(type) - (alike.length - 1) / 2);
    return { ...shape, text: type.inverse && type.inverse !== type.name ? `${type.name} / ${type.inverse}` : type.name, both: type.inverse === type.name };
  });
  const points = [...boxes.values(), ...arrows];
  const [left, top] = [Math.min(...points.map((p) => p.x)) - 230, Math.min(...points.map((p) => p.y - (p.height ?? 0) / 2)) - 30];
  const [right, bottom] = [Math.max(...points.map((p) => p.x)) + 230, Math.max(...points.map((p) => p.y + (p.height ?? 0) / 2)) + 30];
  return svg("svg", { class: "picture", viewBox: `${left} ${top} ${right - left} ${bottom - top}`, height: 1.15 * (bottom - top), role: "img", "aria-label": "The schema" },
    svg("marker", { id: "head", viewBox: "0 0 10 10", refX: 10, refY: 5, markerWidth: 8, markerHeight: 8, orient: "auto-start-reverse" },
      svg("path", { class: "head", d: "M0 0 10 5 0 10z" })),
    arrows.map((arrow) => svg("path", { class: "edge", d: arrow.path, "marker-end": "url(#head)", "marker-start": arrow.both && "url(#head)" })),
    [...boxes.values()].map(drawBox),
    arrows.map((arrow) => svg("text", { class: "label", x: arrow.x, y: arrow.y + 4, "text-anchor": "middle" }, shorten(arrow.text, 44))));
}

function drawBox(box) {
  return svg("g", { transform: `translate(${box.x - BOX_WIDTH / 2} ${box.y - box.height / 2})` },
    svg("rect", { class: "box", width: BOX_WIDTH, height: box.height, rx: 8 }),
    svg("text", { class: "name", x: 12, y: 21 }, shorten(box.name, 17)),
    box.lines.map((line, i) => svg("text", { class: "faint", x: 12, y: 21 + LINE * (i + 1) }, shorten(line, 25))));
}

/** Loops nest on the side of a box that faces away from the ring. */
function loop(box, rank) {
  const side = box.y > 1 ? 1 : -1;
  const edge = box.y + (side * box.height) / 2;
  const reach = side * (44 + 34 * rank);
  const half = Math.min(BOX_WIDTH / 2 - 4, 30 + 18 * rank);
  const bulge = half + 30 + 34 * rank;
  return {
    path: `M${box.x - half} ${edge}C${box.x - bulge} ${edge + reach} ${box.x + bulge} ${edge + reach} ${box.x + half} ${edge}`,
    x: box.x,
    y: edge + 0.75 * reach,
  };
}

function arc(from, to, rank) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const bend = (BETWEEN_ARROWS * 2 * rank * (from.name < to.name ? 1 : -1)) / length;
  const via = { x: (from.x + to.x) / 2 + bend * (from.y - to.y), y: (from.y + to.y) / 2 + bend * (to.x - from.x) };
  const [start, end] = [border(from, via), border(to, via)];
  return {
    path: `M${start.x} ${start.y}Q${via.x} ${via.y} ${end.x} ${end.y}`,
    x: (start.x + 2 * via.x + end.x) / 4,
    y: (start.y + 2 * via.y + end.y) / 4,
  };
}

/** Where the line from a box's middle to a point leaves the box. */
function border(box, towards) {
  const [dx, dy] = [towards.x - box.x, towards.y - box.y];
  const scale = Math.min(BOX_WIDTH / 2 / Math.abs(dx), box.height / 2 / Math.abs(dy));
  return { x: box.x + scale * dx, y: box.y + scale * dy };
}
