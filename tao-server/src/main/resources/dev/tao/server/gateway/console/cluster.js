import { get } from "./api.js";
import { card, exploreLink, html, note, problem, table, whole, wideCard } from "./dom.js";
import { PLOT_SECONDS, ceiling, plot } from "./plot.js";

const POLL_MS = 1000;
const FRESH_MS = 1000;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
const percent = (share) => (share === undefined ? "–" : `${+(100 * share).toFixed(1)}%`);
const mebibytes = (bytes) => `${whole(bytes / 2 ** 20)} MiB`;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

let samples = [];

export async function showCluster(draw) {
  let before;
  let sections = [];
  do {
    try {
      const status = await get(["status"]);
      const now = { status, at: performance.now() };
      samples = [...samples, before ? rates(before, now) : { at: now.at }].filter((old) => now.at - old.at < 1000 * PLOT_SECONDS);
      before = now;
      sections = describe(status, samples.at(-1));
      if (!draw(...sections)) return;
    } catch (failure) {
      if (!draw(wideCard("", problem(`This node does not answer: ${failure.message}`)), ...sections.slice(1))) return;
    }
  } while (await new Promise((resume) => setTimeout(resume, POLL_MS, true)));
}

/** Only nodes that answered both times count, so that a restart makes no spike. */
function rates(before, now) {
  const seconds = (now.at - before.at) / 1000;
  const earlier = new Map(before.status.nodes.map((node) => [node.id, node]));
  const growth = (nodes, counter) => sum(nodes.map((node) => node[counter] - earlier.get(node.id)?.[counter] || 0));
  const followers = now.status.nodes.filter((node) => node.tier);
  const hits = growth(followers, "hits");
  const reads = hits + growth(followers, "misses");
  const reporting = ({ status }) => status.nodes.filter((node) => node.tier && "hits" in node).map((node) => node.id).join();
  return {
    at: now.at,
    reads: reads / seconds,
    writes: growth(now.status.nodes, "writes") / seconds,
    "hit rate": reads > 0 ? hits / reads : undefined,
    shards: reporting(before) === reporting(now)
      ? now.status.shard_reads.map((count, shard) => (count - before.status.shard_reads[shard]) / seconds)
      : undefined,
  };
}

function describe(status, rate) {
  const busiest = Math.max(0, ...samples.flatMap((sample) => [sample.reads ?? 0, sample.writes ?? 0]));
  return [
    summary(status, rate),
    card("Requests a second", plot(samples, ["reads", "writes"], ceiling(busiest), compact)),
    card("Hit rate", plot(samples, ["hit rate"], 1, percent)),
    card("Shards", shardMap(status, rate.shards ?? [])),
    card("Hottest keys", hotKeys(status.hot_keys)),
    wideCard("Nodes", nodes(status.nodes)),
    wideCard("Databases", databases(status)),
    ...(status.mirror ? [wideCard("Mirror", mirror(status.mirror))] : []),
  ];
}

function summary(status, rate) {
  const figure = (value, label) => html("div", { class: "faint" }, html("b", {}, value), label);
  const count = (number, noun) => figure(whole(number), number === 1 ? noun : `${noun}s`);
  const followers = status.nodes.filter((node) => node.tier);
  return wideCard("",
    html("div", { class: "figures" },
      figure(rate.reads === undefined ? "–" : whole(rate.reads), "reads a second"),
      figure(rate.writes === undefined ? "–" : whole(rate.writes), "writes and inverses a second"),
      figure(percent(rate["hit rate"]), "hit rate"),
      count(followers.length, "follower"),
      count(new Set(followers.map((node) => `${node.region}/${node.tier}`)).size, "tier"),
      count(status.nodes.filter((node) => node.role.endsWith("leader")).length, "leader"),
      count(status.databases.length, "database")),
    status.problems.map(problem),
    status.problems.length === 0 && html("p", { class: "good" }, "All is well."));
}

function shardMap(status, reads) {
  const leaders = new Map(status.nodes.flatMap((node) => (node.leads ?? []).map((shard) => [shard, node.address])));
  const most = Math.max(1, ...reads);
  const square = (shard) => {
    const staleMs = status.shard_stale_ms[shard];
    const cell = html("span", {
      class: `shard ${!leaders.has(shard) ? "leaderless" : staleMs > FRESH_MS ? "stale" : ""}`,
      title: `Shard ${shard}: ${whole(reads[shard] ?? 0)} reads a second, up to ${whole(staleMs)} ms stale, led by ${leaders.get(shard) ?? "nobody"}`,
    });
    cell.style.setProperty("--load", `${100 * Math.sqrt((reads[shard] ?? 0) / most)}%`);
    return cell;
  };
  return [
    status.databases.map((database) => [note(database.name), html("div", { class: "shards" }, database.holds.map(square))]),
    note(`Blue: more reads, up to ${whole(most)} a second. Orange: over 1 s stale. Red: no leader.`),
  ];
}

function hotKeys(keys) {
  if (keys.length === 0) return note("No key is read often enough to show in the sample.");
  const link = (key) =>
    key.list
      ? html("a", { href: exploreLink("", key.id, key.type) }, `${key.id} / ${key.type}`)
      : html("a", { href: exploreLink(key.type, key.id) }, `${key.type || "object"} ${key.id}`);
  return table(["Object or list", "Hits a second, about"], keys.slice(0, 7).map((key) => [link(key), compact(key.reads_per_second)]));
}

function nodes(all) {
  const own = (node) =>
    "hits" in node
      ? [
          `${mebibytes(node.cache_bytes)} of ${mebibytes(node.cache_bytes_max)}`,
          percent(node.hits + node.misses > 0 ? node.hits / (node.hits + node.misses) : undefined),
          `${(node.stale_ms / 1000).toFixed(1)} s`,
        ]
      : ["?", "?", "?"];
  return table(
    ["Role", "Address", "Region", "Tier", "Shards led", "Cache", "Hit rate since start", "Staleness"],
    all.map((node) => [node.role, node.address, node.region ?? "", node.tier ?? "", `${node.shards ?? ""}`, ...own(node)]));
}

function databases(status) {
  const figure = (value) => (value === undefined ? "?" : whole(value));
  return [
    table(
      ["Name", "Reachable", "Shards", "Without a leader", "Pending messages"],
      status.databases.map((db) => [db.name, db.reachable ? "yes" : "no", figure(db.shards), figure(db.leaderless), figure(db.pending_inverses)])),
    status.moves.map((move) => note(`Shard ${move.shard} from ${move.from} to ${move.to}: ${move.stage}, ${whole(move.rows)} rows`)),
  ];
}

function mirror({ running, types }) {
  const state = ({ copy }) =>
    !running ? "stopped"
    : !copy ? "following the log"
    : copy.rows === 0 ? "waiting to be copied"
    : `copied ${whole(copy.rows)} of about ${whole(Math.max(copy.rows, copy.rows_expected))} rows`;
  const lag = (type) => ("lag_ms" in type ? `${(type.lag_ms / 1000).toFixed(1)} s` : "not readable yet");
  return table(["Type", "Table", "Lag", "State"], types.map((type) => [type.type, type.table, lag(type), state(type)]));
}
