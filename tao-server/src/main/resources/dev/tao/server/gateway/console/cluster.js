import { get } from "./api.js";
import { jobs } from "./jobs.js";
import { explain, useLoad } from "./load.js";
import { card, exploreLink, h, link, note, problem, table, whole, wideCard } from "./parts.js";
import { PLOT_SECONDS, ceiling, plot } from "./plot.js";
import { ratesBetween } from "./rates.js";

/** @import { Reading, Sample } from "./rates.js" */

const POLL_MS = 1000;
const FRESH_MS = 1000;

/** A status can take 25 s, while it waits for a database and for other nodes. So the page says that it is late long before it gives up. */
const STATUS_TIMEOUT_SECONDS = 30;
const LATE_MS = 4000;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
/** @param {number | undefined} share */
const percent = (share) => (share === undefined ? "–" : `${+(100 * share).toFixed(1)}%`);
/** @param {number | undefined} number */
const known = (number) => (number === undefined ? "?" : whole(number));
/** @param {number} ms */
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`;

// These outlast the page, so that its plots are there on coming back.
/** @type {Sample[]} */
let history = [];
/** @type {Reading | undefined} */
let lastReading;
let polls = 0;

async function poll() {
  const turn = ++polls;
  const now = { status: /** @type {Status} */ ((await get(["status"], {}, STATUS_TIMEOUT_SECONDS)).body), at: performance.now() };
  // The answer to an earlier visit's poll may come after a newer one, and its counters would run backwards.
  if (turn === polls) {
    history = [...history, ratesBetween(lastReading, now)].filter((old) => now.at - old.at < 1000 * PLOT_SECONDS);
    lastReading = now;
  }
  return { status: now.status, samples: history, time: new Date() };
}

export function ClusterPage() {
  const { value, failure } = useLoad(poll, "", () => POLL_MS);
  const [overdue, setOverdue] = preactHooks.useState(/** @type {{after: unknown} | null} */ (null));
  preactHooks.useEffect(() => {
    const timer = setTimeout(() => setOverdue({ after: value }), LATE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  const doubt = failure
    ? explain(failure)
    : overdue !== null && overdue.after === value && problem("There is no answer yet. This node is stuck, or waits for another or for a database.");
  if (!value) return wideCard("", doubt || note("Loading…"));
  const { status, samples, time } = value;
  const rate = samples[samples.length - 1];
  const busiest = Math.max(0, ...samples.flatMap((sample) => [sample.reads ?? 0, sample.writes ?? 0]));
  const isPartial = status.nodes.some((node) => node.tier && !("hits" in node));
  const gap = isPartial && h("p", { class: "warn" }, "This leaves out the followers that do not answer.");
  return h(preact.Fragment, {},
    wideCard("",
      h("div", { class: doubt ? "figures old" : "figures" }, figures(status, rate)),
      doubt && [doubt, note(`The rest is from ${time.toLocaleTimeString()}.`)],
      status.problems.map(problem),
      !doubt && status.problems.length === 0 && h("p", { class: "good" }, "All is well.")),
    h("div", { class: doubt ? "group old" : "group" },
      card("Requests a second",
        plot(samples, ["reads", "writes"], ceiling(busiest), compact),
        gap || (busiest === 0 && rate.reads !== undefined && note("No request was seen in this time. Read something in ", link("#explore", "Explore"), ", or try ", h("code", {}, "tao loadtest run"), "."))),
      card("Hit rate",
        plot(samples, ["hit rate"], 1, percent),
        gap || (samples.every((sample) => sample["hit rate"] === undefined) && note("There is none until something is read."))),
      card("Shards", shardMap(status, rate.shards ?? []), gap),
      card("Hottest keys", (status.hot_keys.length > 0 || !isPartial) && hotKeys(status.hot_keys), gap),
      wideCard("Jobs", jobs(status)),
      wideCard("Nodes", nodes(status.nodes)),
      wideCard("Databases", databases(status)),
      status.mirror && wideCard("Mirror", mirror(status.mirror))));
}

/** @param {Status} status @param {Sample} rate */
function figures(status, rate) {
  /** @param {string} value @param {string} label */
  const figure = (value, label) => h("div", { class: "faint" }, h("b", {}, value), label);
  /** @param {number} number @param {string} noun */
  const count = (number, noun) => figure(whole(number), number === 1 ? noun : `${noun}s`);
  const followers = status.nodes.filter((node) => node.tier);
  return [
    figure(rate.reads === undefined ? "–" : whole(rate.reads), "reads a second"),
    figure(rate.writes === undefined ? "–" : whole(rate.writes), "writes and inverses a second"),
    figure(percent(rate["hit rate"]), "hit rate"),
    count(followers.length, "follower"),
    count(new Set(followers.map((node) => `${node.region}/${node.tier}`)).size, "tier"),
    count(status.nodes.filter((node) => node.role.endsWith("leader")).length, "leader"),
    count(status.databases.length, "database"),
  ];
}

/** @param {Status} status @param {number[]} reads */
function shardMap(status, reads) {
  const leaders = new Map(status.nodes.flatMap((node) => (node.leads ?? []).map((shard) => [shard, node.address])));
  const most = Math.max(1, ...reads);
  const isReported = status.nodes.some((node) => node.tier && "hits" in node);
  /** @param {number} shard */
  const square = (shard) => {
    const staleMs = status.shard_stale_ms[shard];
    return h("span", {
      class: `shard ${!leaders.has(shard) ? "leaderless" : staleMs > FRESH_MS ? "stale" : ""}`,
      title: `Shard ${shard}: ${known(isReported ? reads[shard] : undefined)} reads a second, up to ${known(isReported ? staleMs : undefined)} ms stale, led by ${leaders.get(shard) ?? "nobody"}`,
      style: { "--load": `${100 * Math.sqrt((reads[shard] ?? 0) / most)}%` },
    });
  };
  return [
    status.databases.map((database) => [note(database.name), h("div", { class: "shards" }, database.holds.map(square))]),
    note(`Blue: more reads, up to ${whole(most)} a second. Orange: over 1 s stale. Red: no leader.`),
  ];
}

/** @param {HotKey[]} all */
function hotKeys(all) {
  if (all.length === 0) return note("No key is read often enough to show in the sample.");
  const keys = all.slice(0, 7);
  /** @param {HotKey} key */
  const place = (key) => (key.list ? exploreLink("", key.id, key.type) : exploreLink(key.type, key.id));
  return table(
    ["Object or list", "Hits a second, about"],
    keys.map((key) => [link(place(key), key.list ? `${key.id} / ${key.type}` : `${key.type || "object"} ${key.id}`), compact(key.reads_per_second)]),
    keys.map(place));
}

/** @param {Member[]} all */
function nodes(all) {
  /** @param {Counters} counters */
  const own = ({ cache_bytes, cache_bytes_max, hits, misses, stale_ms }) => [
    `${whole(cache_bytes / 2 ** 20)} of ${whole(cache_bytes_max / 2 ** 20)} MiB`,
    percent(hits + misses > 0 ? hits / (hits + misses) : undefined),
    seconds(stale_ms),
  ];
  return table(
    ["Role", "Address", "Region", "Tier", "Shards led", "Cache", "Hit rate since start", "Staleness"],
    all.map((node) => [
      node.last_known ? `${node.role}, last known` : node.role, node.address, node.region, node.tier, node.shards,
      ...("hits" in node ? own(/** @type {Counters} */ (node)) : ["?", "?", "?"]),
    ]),
    all.map((node) => node.id));
}

/** @param {Status} status */
const databases = (status) =>
  table(
    ["Name", "Reachable", "Shards", "Without a leader", "Pending messages"],
    status.databases.map((db) => [db.name, db.reachable ? "yes" : "no", known(db.shards), known(db.leaderless), known(db.pending_inverses)]));

/** @param {NonNullable<Status["mirror"]>} status */
function mirror({ running, types }) {
  /** @param {MirroredType} type */
  const state = ({ copy }) =>
    !running ? "stopped"
    : !copy ? "following the log"
    : copy.rows === 0 ? "waiting to be copied"
    : `copied ${whole(copy.rows)} of about ${whole(Math.max(copy.rows, copy.rows_expected))} rows`;
  return table(
    ["Type", "Table", "Lag", "State"],
    types.map((type) => [type.type, type.table, type.lag_ms === undefined ? "not readable yet" : seconds(type.lag_ms), state(type)]));
}
