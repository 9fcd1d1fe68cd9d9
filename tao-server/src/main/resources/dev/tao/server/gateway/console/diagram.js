// The schema's picture: a box for each object type, an arrow for each association and its inverse, and a dashed one for each ref.

import { h, note, shorten } from "./parts.js";

const BOX_WIDTH = 170;
const LINE = 17;
const FIELDS_SHOWN = 6;
const LETTER_WIDTH = 7;
const ZOOM_STEP = 1.25;

/** It starts at the size at which its text is legible, and scrolls. @param {{schema: Schema}} props */
export function Diagram({ schema }) {
  const graph = preactHooks.useMemo(() => layOut(schema), [schema]);
  const [scale, setScale] = preactHooks.useState(1);
  const viewport = preactHooks.useRef(/** @type {HTMLDivElement | null} */ (null));
  if (graph.nodeCount() === 0) return note("The schema has no types.");
  const { width = 0, height = 0 } = graph.graph();
  /** A finger or a key scrolls it already. @param {PointerEvent} event */
  const onPointerMove = (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) viewport.current?.scrollBy(-event.movementX, -event.movementY);
  };
  /** @param {string} label @param {() => number} next */
  const zoom = (label, next) => h("button", { onClick: () => setScale(next()) }, label);
  return [
    h("p", { class: "tabs" },
      zoom("Zoom in", () => scale * ZOOM_STEP),
      zoom("Zoom out", () => scale / ZOOM_STEP),
      zoom("Fit", () => Math.min(1, (viewport.current?.clientWidth ?? width) / width, (0.75 * innerHeight) / height)),
      h("span", { class: "faint" }, "A dashed arrow is a ref.")),
    h("div", { class: "viewport", ref: viewport, tabIndex: 0, onPointerMove },
      h("svg", { viewBox: `0 0 ${width} ${height}`, width: scale * width, height: scale * height, role: "img", "aria-label": "The schema" },
        h("marker", { id: "head", viewBox: "0 0 10 10", refX: 10, refY: 5, markerWidth: 8, markerHeight: 8, orient: "auto-start-reverse" },
          h("path", { class: "head", d: "M0 0 10 5 0 10z" })),
        graph.edges().map((edge) => arrow(graph.edge(edge))),
        graph.nodes().map((name) => box(name, graph.node(name))),
        graph.edges().map((edge) => label(graph.edge(edge))))),
  ];
}

/** @param {Schema} schema */
function layOut({ objects, associations }) {
  /** @type {import("dagre").graphlib.Graph<{lines: string[]}>} */
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: 24, edgesep: 12, ranksep: 30, marginx: 12, marginy: 12 });
  /** @param {string} name */
  const addType = (name) => {
    const fields = Object.entries(objects[name]?.fields ?? {}).map(([field, { type }]) => `${field}: ${type}`);
    const lines = fields.length > FIELDS_SHOWN ? [...fields.slice(0, FIELDS_SHOWN - 1), "…"] : fields;
    graph.setNode(name, { lines, width: BOX_WIDTH, height: 34 + LINE * lines.length });
  };
  /** @param {string} from @param {string} to @param {string} name @param {string[]} lines @param {object} style */
  const addArrow = (from, to, name, lines, style) => {
    [from, to].filter((end) => !graph.hasNode(end)).forEach(addType);
    const width = LETTER_WIDTH * Math.max(...lines.map((line) => line.length));
    graph.setEdge(from, to, { lines, width, height: LINE * lines.length, labelpos: "c", ...style }, name);
  };
  Object.keys(objects).forEach(addType);
  const drawn = new Set();
  for (const [name, { from, to, inverse }] of Object.entries(associations)) {
    if (drawn.has(inverse)) continue;
    drawn.add(name);
    addArrow(from, to, name, inverse && inverse !== name ? [name, inverse] : [name], { isSymmetric: inverse === name });
  }
  for (const [type, { fields = {} }] of Object.entries(objects)) {
    for (const [name, { ref }] of Object.entries(fields)) {
      if (ref) addArrow(type, ref, `${type}.${name}`, [name], { isRef: true });
    }
  }
  dagre.layout(graph);
  return graph;
}

/** @param {import("dagre").GraphEdge} edge */
function arrow({ points, isRef, isSymmetric }) {
  // Each bend is rounded, from the middle of one stretch to the middle of the next.
  const bends = points.slice(1, -1).map((point, i) => `Q${point.x} ${point.y} ${(point.x + points[i + 2].x) / 2} ${(point.y + points[i + 2].y) / 2}`);
  const last = points[points.length - 1];
  return h("path", {
    class: isRef ? "edge dashed" : "edge",
    d: `M${points[0].x} ${points[0].y}${bends.join("")}L${last.x} ${last.y}`,
    "marker-end": "url(#head)",
    "marker-start": isSymmetric ? "url(#head)" : undefined,
  });
}

/** @param {import("dagre").GraphEdge} edge */
const label = ({ x, y, width, height, lines }) => [
  h("rect", { class: "backing", x: x - width / 2, y: y - height / 2, width, height }),
  /** @type {string[]} */ (lines).map((line, i) => h("text", { class: "label", x, y: y - height / 2 + LINE * i + 12, "text-anchor": "middle" }, line)),
];

/** @param {string} name @param {import("dagre").Node<{lines: string[]}>} node */
const box = (name, { x, y, width, height, lines }) =>
  h("g", { transform: `translate(${x - width / 2} ${y - height / 2})` },
    h("title", {}, name),
    h("rect", { class: "box", width, height, rx: 8 }),
    h("text", { class: "name", x: 12, y: 21 }, shorten(name, 17)),
    lines.map((line, i) => h("text", { class: "faint", x: 12, y: 21 + LINE * (i + 1) }, shorten(line, 25))));
