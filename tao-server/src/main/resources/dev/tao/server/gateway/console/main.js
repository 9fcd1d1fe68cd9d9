import { showCluster } from "./cluster.js";
import { problem, wideCard } from "./dom.js";
import { showExplorer } from "./explorer.js";
import { showSchema } from "./schema.js";

const views = new Map([["cluster", showCluster], ["schema", showSchema], ["explore", showExplorer]]);
let visits = 0;

async function route() {
  const visit = ++visits;
  const [name, ...parts] = location.hash.slice(1).split("/");
  const view = views.has(name) ? name : "cluster";
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === "#" + view ? "page" : null;
  }
  // Returns false once the user has moved on, so that a late reply draws nothing.
  const draw = (...sections) => {
    if (visit === visits) document.querySelector("main").replaceChildren(...sections);
    return visit === visits;
  };
  try {
    await views.get(view)(draw, parts.map(decodeURIComponent));
  } catch (failure) {
    draw(wideCard("", problem(failure.message)));
  }
}

addEventListener("hashchange", route);
route();
