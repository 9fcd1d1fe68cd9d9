import { ClusterPage } from "./cluster.js";
import { ExplorePage, FindPage } from "./explorer.js";
import { GraphQlPage } from "./graphql.js";
import { h, problem, wideCard } from "./parts.js";
import { SchemaPage } from "./schema.js";

/** @type {Map<string, {page: import("preact").FunctionComponent<{parts: string[]}>, tab: string, title: string}>} */
const PAGES = new Map([
  ["", { page: ClusterPage, tab: "#cluster", title: "Cluster" }],
  ["cluster", { page: ClusterPage, tab: "#cluster", title: "Cluster" }],
  ["schema", { page: SchemaPage, tab: "#schema", title: "Schema" }],
  ["explore", { page: ExplorePage, tab: "#explore", title: "Explore" }],
  ["find", { page: FindPage, tab: "#explore", title: "Find" }],
  ["graphql", { page: GraphQlPage, tab: "#graphql", title: "GraphQL" }],
]);

const main = /** @type {HTMLElement} */ (document.querySelector("main"));

function route() {
  const [name, ...parts] = partsOf(location.hash.slice(1));
  const found = PAGES.get(name);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === found?.tab ? "page" : null;
  }
  document.title = [found?.tab === "#explore" && parts.slice(0, 3).join(" ").trim(), found?.title, "tao"].filter(Boolean).join(" · ");
  preact.render(found ? h(found.page, { parts }) : wideCard("", problem("The console has no such page.")), main);
}

/** A link that was cut short may end in half an escape. @param {string} path */
function partsOf(path) {
  try {
    return path.split("/").map(decodeURIComponent);
  } catch {
    return [path];
  }
}

main.replaceChildren();
addEventListener("hashchange", route);
route();
