// Where the parts of the schema's picture go. A box is an object type, and a label names an association and its inverse, or a ref.

/**
 * @typedef {{x: number, y: number, width: number, height: number, lines: string[]}} Shape x and y are its centre
 * @typedef {Shape & {name: string}} Box
 * @typedef {Shape & {from: Box, to: Box, isRef?: boolean, isSymmetric?: boolean}} Label
 */

export const LINE = 17;

const BOX_WIDTH = 170;
const FIELDS_SHOWN = 6;
const LETTER_WIDTH = 7;
const GAP = 12;
const ARROW = 30;
const TICKS = 300;

/** The same schema always gives the same picture. @param {Schema} schema */
export function layOut(schema) {
  const { boxes, labels } = shapesOf(schema);
  /** @type {Shape[]} */
  const shapes = [...boxes, ...labels];
  /** @param {Shape} shape */
  const radius = (shape) => Math.hypot(shape.width, shape.height) / 2;
  // A label is pulled between its two boxes and takes up room as they do, so that nothing covers it.
  const links = labels.flatMap((label) => [label.from, label.to].map((box) => ({ source: /** @type {Shape} */ (label), target: /** @type {Shape} */ (box) })));
  const simulation = d3.forceSimulation(shapes)
    .stop()
    .force("links", d3.forceLink(links).distance((link) => radius(link.source) + radius(link.target) + ARROW))
    .force("apart", d3.forceManyBody().strength((shape) => ("name" in shape ? -2000 : -300)))
    .force("x", d3.forceX().strength(0.02))
    .force("y", d3.forceY().strength(0.06))
    .tick(TICKS);
  // Shapes that collide from the start could not pass each other, and would stay tangled.
  simulation.force("room", d3.forceCollide((/** @type {Shape} */ shape) => radius(shape) + GAP).iterations(3)).alpha(0.3).tick(TICKS);
  const [left = 0, right = 0] = d3.extent(shapes.flatMap(({ x, width }) => [x - width / 2 - ARROW, x + width / 2 + ARROW]));
  const [top = 0, bottom = 0] = d3.extent(shapes.flatMap(({ y, height }) => [y - height / 2 - ARROW, y + height / 2 + ARROW]));
  return { boxes, labels, left, top, width: right - left, height: bottom - top };
}

/** The simulation picks a starting place for a shape that is at NaN. @param {Schema} schema */
function shapesOf({ objects, associations }) {
  /** @type {Map<string, Box>} */
  const boxes = new Map();
  /** @type {Label[]} */
  const labels = [];
  /** @param {string} name */
  const boxOf = (name) => {
    const fields = Object.entries(objects[name]?.fields ?? {}).map(([field, { type }]) => `${field}: ${type}`);
    const lines = fields.length > FIELDS_SHOWN ? [...fields.slice(0, FIELDS_SHOWN - 1), "…"] : fields;
    const box = boxes.get(name) ?? { name, lines, x: NaN, y: NaN, width: BOX_WIDTH, height: LINE * (lines.length + 2) };
    boxes.set(name, box);
    return box;
  };
  /** @param {string} from @param {string} to @param {string[]} lines @param {{isRef?: boolean, isSymmetric?: boolean}} style */
  const addLabel = (from, to, lines, style) => {
    const width = LETTER_WIDTH * Math.max(...lines.map((line) => line.length));
    labels.push({ from: boxOf(from), to: boxOf(to), lines, x: NaN, y: NaN, width, height: LINE * lines.length, ...style });
  };
  Object.keys(objects).forEach(boxOf);
  const drawn = new Set();
  for (const [name, { from, to, inverse }] of Object.entries(associations)) {
    if (drawn.has(inverse)) continue;
    drawn.add(name);
    addLabel(from, to, inverse && inverse !== name ? [name, inverse] : [name], { isSymmetric: inverse === name });
  }
  for (const [type, { fields = {} }] of Object.entries(objects)) {
    for (const [name, { ref }] of Object.entries(fields)) {
      if (ref) addLabel(type, ref, [name], { isRef: true });
    }
  }
  return { boxes: [...boxes.values()], labels };
}
