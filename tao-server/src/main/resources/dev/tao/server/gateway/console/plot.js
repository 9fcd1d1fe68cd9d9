import { h } from "./parts.js";

/** @typedef {"reads" | "writes" | "hit rate"} Plotted */

export const PLOT_SECONDS = 120;

const [WIDTH_MAX, PAGE_MARGINS, HEIGHT, LEFT, TOP, BOTTOM] = [600, 54, 150, 52, 18, 130];
const COLOURS = ["first", "second"];
const SHORTEST_SECONDS = 20;

/** The least of 2, 4, 6, 8 or 10 times a power of ten that is not below the value. @param {number} value */
export function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return 2 * power * Math.max(1, Math.ceil(value / (2 * power)));
}

/**
 * A line for each named field of the samples. A sample without a value leaves a gap.
 * @param {import("./rates.js").Sample[]} samples @param {Plotted[]} fields @param {number} top @param {(value: number) => string} format
 */
export function plot(samples, fields, top, format) {
  // On a phone it is drawn narrower, since scaling it down would shrink its text.
  const width = Math.min(WIDTH_MAX, innerWidth - PAGE_MARGINS);
  const now = samples.at(-1)?.at ?? 0;
  const seconds = Math.max(SHORTEST_SECONDS, Math.ceil((now - (samples[0]?.at ?? 0)) / 1000));
  /** @param {number} at */
  const x = (at) => width - ((now - at) / 1000 / seconds) * (width - LEFT);
  /** @param {number} value */
  const y = (value) => BOTTOM - (value / top) * (BOTTOM - TOP);
  /** @param {Plotted} field */
  const path = (field) =>
    samples
      .map((sample, i) =>
        sample[field] === undefined
          ? ""
          : `${samples[i - 1]?.[field] === undefined ? "M" : "L"}${x(sample.at).toFixed(1)} ${y(sample[field]).toFixed(1)}`)
      .join("");
  return h("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": fields.join(" and ") },
    [0, top / 2, top].map((value) => [
      h("line", { class: "rule", x1: LEFT, x2: width, y1: y(value), y2: y(value) }),
      h("text", { class: "faint", x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
    ]),
    h("text", { class: "faint", x: LEFT, y: HEIGHT - 4 }, `${seconds} s ago`),
    h("text", { class: "faint", x: width, y: HEIGHT - 4, "text-anchor": "end" }, "now"),
    fields.map((field, i) => [
      h("path", { class: `curve ${COLOURS[i]}`, d: path(field) }),
      fields.length > 1 && h("text", { class: COLOURS[i], x: LEFT + 60 * i, y: 11 }, field),
    ]));
}
