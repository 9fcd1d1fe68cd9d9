import { h } from "./parts.js";

/** @import { Sample } from "./rates.js" */
/** @typedef {"reads" | "writes" | "hit rate"} Plotted */

export const PLOT_SECONDS = 120;

const [WIDTH_MAX, PAGE_MARGINS, HEIGHT, LEFT, TOP, BOTTOM] = [600, 54, 150, 52, 18, 130];
const STYLES = ["first", "second"];
const SHORTEST_SECONDS = 20;

/** The least of 2, 4, 6, 8 or 10 times a power of ten that is not below the value. @param {number} value */
export function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return 2 * power * Math.max(1, Math.ceil(value / (2 * power)));
}

/**
 * A line for each named field of the samples. A sample without a value leaves a gap.
 * @param {Sample[]} samples @param {Plotted[]} fields @param {number} top @param {(value: number) => string} format
 */
export function plot(samples, fields, top, format) {
  // On a phone it is drawn narrower, since scaling it down would shrink its text.
  const width = Math.min(WIDTH_MAX, innerWidth - PAGE_MARGINS);
  const now = samples.at(-1)?.at ?? 0;
  const seconds = Math.max(SHORTEST_SECONDS, Math.ceil((now - (samples[0]?.at ?? 0)) / 1000));
  const x = d3.scaleLinear([now - 1000 * seconds, now], [LEFT, width]);
  const y = d3.scaleLinear([0, top], [BOTTOM, TOP]);
  /** @param {Plotted} field */
  const path = (field) =>
    d3.line((/** @type {Sample} */ sample) => x(sample.at), (sample) => y(sample[field] ?? 0)).defined((sample) => sample[field] !== undefined)(samples);
  return h("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": fields.join(" and ") },
    [0, top / 2, top].map((value) => [
      h("line", { class: "rule", x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
      h("text", { class: "faint", x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
    ]),
    h("text", { class: "faint", x: LEFT, y: HEIGHT - 4 }, `${seconds} s ago`),
    h("text", { class: "faint", x: width, y: HEIGHT - 4, "text-anchor": "end" }, "now"),
    fields.map((field, i) => [
      h("path", { class: `curve ${STYLES[i]}`, d: path(field) }),
      fields.length > 1 && [
        h("line", { class: `curve ${STYLES[i]}`, x1: LEFT + 90 * i, x2: LEFT + 90 * i + 22, y1: 7, y2: 7 }),
        h("text", { x: LEFT + 90 * i + 28, y: 11 }, field),
      ],
    ]));
}
