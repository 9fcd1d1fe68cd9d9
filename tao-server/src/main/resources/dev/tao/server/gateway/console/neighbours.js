import { h, shorten } from "./parts.js";
import { nameOf } from "./values.js";

const RADIUS = 140;

/** SVG has no dir="auto", so these marks let the text pick its own direction. @param {string} text */
const isolated = (text) => `\u2068${text}\u2069`;

/** A page of edges, as spokes around their owner. @param {string} name @param {Edge[]} edges @param {(edge: Edge) => string} placeOf */
export function neighbours(name, edges, placeOf) {
  const spokes = edges.map((edge, i) => {
    const degrees = (360 * i) / edges.length;
    const leftwards = degrees > 90 && degrees < 270;
    return h("g", { transform: `rotate(${degrees})` }, h("a", { href: placeOf(edge) },
      h("line", { class: "edge light", x2: RADIUS }),
      h("circle", { class: "spot", cx: RADIUS, r: 6 }),
      h("text", { x: (leftwards ? -1 : 1) * (RADIUS + 12), y: 4, transform: leftwards ? "rotate(180)" : undefined, "text-anchor": leftwards ? "end" : "start" },
        isolated(shorten(nameOf(edge.object) ?? edge.id2, 21)))));
  });
  return h("svg", { class: "picture", viewBox: "-315 -315 630 630", role: "img", "aria-label": "Neighbours" },
    spokes,
    h("circle", { class: "spot centre", r: 11 }),
    h("text", { class: "label name", y: 32, "text-anchor": "middle" }, isolated(shorten(name, 28))));
}
