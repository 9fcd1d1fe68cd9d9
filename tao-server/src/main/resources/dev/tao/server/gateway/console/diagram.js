// The schema's picture: a box for each object type, an arrow for each association and its inverse, and a dashed one for each ref.

import { LINE, layOut } from "./layout.js";
import { h, note, shorten } from "./parts.js";

/** @import { Box, Label } from "./layout.js" */

const ZOOM_STEP = 1.25;

/** In radians, between a loop's end and the straight way to its label. */
const LOOP_SPREAD = 0.2;

/** It starts at the size at which its text is legible, and scrolls. @param {{schema: Schema}} props */
export function Diagram({ schema }) {
  const { boxes, labels, left, top, width, height } = preactHooks.useMemo(() => layOut(schema), [schema]);
  const [scale, setScale] = preactHooks.useState(1);
  const viewport = preactHooks.useRef(/** @type {HTMLDivElement | null} */ (null));
  /** The point that stays in the middle of the view, in shares of the picture. */
  const middle = preactHooks.useRef({ x: (boxes[0]?.x - left) / width, y: (boxes[0]?.y - top) / height });
  preactHooks.useLayoutEffect(() => {
    const view = viewport.current;
    view?.scrollTo(middle.current.x * view.scrollWidth - view.clientWidth / 2, middle.current.y * view.scrollHeight - view.clientHeight / 2);
  }, [scale]);
  if (boxes.length === 0) return note("The schema has no types.");
  /** A finger or a key scrolls it already. @param {PointerEvent} event */
  const onPointerMove = (event) => {
    if (event.pointerType === "mouse" && event.buttons === 1) viewport.current?.scrollBy(-event.movementX, -event.movementY);
  };
  /** @param {string} label @param {(view: HTMLElement) => number} next */
  const zoom = (label, next) =>
    h("button", {
      onClick() {
        const view = /** @type {HTMLElement} */ (viewport.current);
        middle.current = { x: (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth, y: (view.scrollTop + view.clientHeight / 2) / view.scrollHeight };
        setScale(next(view));
      },
    }, label);
  return [
    h("p", { class: "tabs" },
      zoom("Zoom in", () => scale * ZOOM_STEP),
      zoom("Zoom out", () => scale / ZOOM_STEP),
      zoom("Fit", (view) => Math.min(1, view.clientWidth / width, (0.75 * innerHeight) / height)),
      labels.some((each) => each.isRef) && h("span", { class: "faint" }, "A dashed arrow is a ref.")),
    h("div", { class: "viewport", ref: viewport, tabIndex: 0, onPointerMove },
      h("svg", { viewBox: `${left} ${top} ${width} ${height}`, width: scale * width, height: scale * height, role: "img", "aria-label": "The schema" },
        h("marker", { id: "head", viewBox: "0 0 10 10", refX: 10, refY: 5, markerWidth: 8, markerHeight: 8, orient: "auto-start-reverse" },
          h("path", { class: "head", d: "M0 0 10 5 0 10z" })),
        boxes.map(box),
        // An arrow that passed under a box would seem to start there.
        labels.map(arrow),
        labels.map(label))),
  ];
}

/** It runs through its label. @param {Label} label */
function arrow({ from, to, x, y, isRef, isSymmetric }) {
  /** Where a ray from a box's centre towards the label leaves the box. @param {Box} box @param {number} turn @returns {[number, number]} */
  const border = (box, turn) => {
    const angle = Math.atan2(y - box.y, x - box.x) + turn;
    const length = Math.min(box.width / 2 / Math.abs(Math.cos(angle)), box.height / 2 / Math.abs(Math.sin(angle)));
    return [box.x + length * Math.cos(angle), box.y + length * Math.sin(angle)];
  };
  const spread = from === to ? LOOP_SPREAD : 0;
  return h("path", {
    class: isRef ? "edge dashed" : "edge",
    d: d3.line().curve(d3.curveNatural)([border(from, -spread), [x, y], border(to, spread)]),
    "marker-end": "url(#head)",
    "marker-start": isSymmetric ? "url(#head)" : undefined,
  });
}

/** @param {Label} label */
const label = ({ from, to, x, y, width, height, lines }) =>
  h("g", {},
    h("title", {}, `${lines[0]}: from ${from.name} to ${to.name}`),
    h("rect", { class: "backing", x: x - width / 2, y: y - height / 2, width, height }),
    lines.map((line, i) => h("text", { class: "label", x, y: y - height / 2 + LINE * i + 12, "text-anchor": "middle" }, line)));

/** @param {Box} box */
const box = ({ name, x, y, width, height, lines }) =>
  h("g", { transform: `translate(${x - width / 2} ${y - height / 2})` },
    h("title", {}, name),
    h("rect", { class: "box", width, height, rx: 8 }),
    h("text", { class: "name", x: 12, y: 21 }, shorten(name, 17)),
    lines.map((line, i) => h("text", { class: "faint", x: 12, y: 21 + LINE * (i + 1) }, shorten(line, 25))));
