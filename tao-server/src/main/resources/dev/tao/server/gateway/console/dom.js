// Builds the page from nodes. Strings become text and never markup, whatever is stored in them.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== undefined && child !== false));
  return node;
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => html("section", {}, html("h2", {}, title), children);

export const wideCard = (title, ...children) =>
  html("section", { class: "wide" }, title !== "" && html("h2", {}, title), children);

export const note = (text) => html("p", { class: "faint" }, text);

export const problem = (text) => html("p", { class: "bad", role: "alert" }, text);

const row = (cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell)));

export const table = (headings, rows) =>
  html("table", {}, html("tr", {}, headings.map((heading) => html("th", {}, heading))), rows.map(row));

export const whole = (number) => Math.round(number).toLocaleString("en");

export const shorten = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);

export const exploreLink = (...parts) => "#explore/" + parts.map(encodeURIComponent).join("/");
