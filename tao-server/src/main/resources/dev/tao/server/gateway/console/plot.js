import { svg } from "./dom.js";

export const PLOT_SECONDS = 120;

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [600, 150, 52, 18, 130];
const COLOURS = ["first", "second"];
const SHORTEST_SECONDS = 20;

/** The least of 2, 4, 6, 8 or 10 times a power of ten that is not below the value. */
export function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return 2 * power * Math.max(1, Math.ceil(value / (2 * power)));
}

/** A line for each named field of the samples. A sample without a value leaves a gap. */
export function plot(samples, fields, top, format) {
  const now = samples.at(-1)?.at ?? 0;
  const seconds = Math.max(SHORTEST_SECONDS, Math.ceil((now - (samples[0]?.at ?? 0)) / 1000));
  const x = (at) => WIDTH - ((now - at) / 1000 / seconds) * (WIDTH - LEFT);
  const y = (value) => BOTTOM - (value / top) * (BOTTOM - TOP);
  const path = (field) =>
    samples
      .map((sample, i) =>
        sample[field] === undefined
          ? ""
          : `${samples[i - 1]?.[field] === undefined ? "M" : "L"}${x(sample.at).toFixed(1)} ${y(sample[field]).toFixed(1)}`)
      .join("");
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": fields.join(" and ") },
    [0, top / 2, top].map((value) => [
      svg("line", { class: "rule", x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
      svg("text", { class: "faint", x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
    ]),
    svg("text", { class: "faint", x: LEFT, y: HEIGHT - 4 }, `${seconds} s ago`),
    svg("text", { class: "faint", x: WIDTH, y: HEIGHT - 4, "text-anchor": "end" }, "now"),
    fields.map((field, i) => [
      svg("path", { class: `curve ${COLOURS[i]}`, d: path(field) }),
      fields.length > 1 && svg("text", { class: COLOURS[i], x: LEFT + 60 * i, y: 11 }, field),
    ]));
}
