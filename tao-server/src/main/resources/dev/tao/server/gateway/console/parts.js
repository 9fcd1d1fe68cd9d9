// What the pages are built from. Strings become text and never markup, whatever is stored in them.

export const { h } = preact;

/** @param {string} title @param {Children[]} children */
export const card = (title, ...children) => h("section", { "aria-label": title }, h("h2", {}, title), ...children);

/** @param {string} title @param {Children[]} children */
export const wideCard = (title, ...children) =>
  h("section", { class: "wide", "aria-label": title || undefined }, title !== "" && h("h2", {}, title), ...children);

/** @param {Children[]} children */
export const note = (...children) => h("p", { class: "faint" }, ...children);

/** @param {string} text */
export const problem = (text) => h("p", { class: "bad", role: "alert" }, text);

/** @param {string} href @param {string} text */
export const link = (href, text) => h("a", { href }, text);

/** Stored text, which may be long or run from right to left. @param {Children} value */
export const text = (value) => h("span", { class: "value", dir: "auto" }, value);

/**
 * @param {string[]} headings @param {Children[][]} rows
 * @param {string[]} [keys] one for each row, so that a row keeps its focus when it moves
 */
export const table = (headings, rows, keys) =>
  h("table", {},
    h("thead", {}, h("tr", {}, headings.map((heading) => h("th", {}, heading)))),
    h(TableBody, {}, rows.map((cells, i) => h("tr", { key: keys?.[i] }, cells.map((cell) => h("td", {}, cell))))));

/** The browser takes the focus from a row that moves, so this gives it back. @param {{children?: Children}} props */
function TableBody({ children }) {
  const focused = document.activeElement;
  preactHooks.useLayoutEffect(() => {
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
  });
  return h("tbody", {}, children);
}

/** @param {number} number */
export const whole = (number) => Math.round(number).toLocaleString("en");

/** @param {string} value @param {number} most */
export const shorten = (value, most) => ([...value].length > most ? [...value].slice(0, most - 1).join("") + "…" : value);

/** @param {string} page @param {string[]} parts */
export const placeOf = (page, ...parts) => `#${page}/${parts.map(encodeURIComponent).join("/")}`;

/** @param {string[]} parts */
export const exploreLink = (...parts) => placeOf("explore", ...parts);
