// The cluster's counters as rates, from one status to the next.

/**
 * @typedef {{at: number, reads?: number, writes?: number, "hit rate"?: number, shards?: number[]}} Sample
 * @typedef {{status: Status, at: number}} Reading
 */

/** After a longer silence the rate is unknown, and the plots have a gap. */
const GAP_MS = 10_000;

/**
 * Only nodes that answered both times count, so that a restart makes no spike.
 * @param {Reading | undefined} before @param {Reading} now @returns {Sample}
 */
export function ratesBetween(before, now) {
  if (!before || now.at - before.at > GAP_MS) return { at: now.at };
  const seconds = (now.at - before.at) / 1000;
  const earlier = new Map(before.status.nodes.map((node) => [node.id, node]));
  /** Per second, or undefined if none of the nodes can say. @param {Member[]} nodes @param {keyof Counters} counter */
  const rate = (nodes, counter) => {
    const growths = nodes.map((node) => Number(node[counter]) - Number(earlier.get(node.id)?.[counter])).filter(Number.isFinite);
    return growths.length > 0 ? growths.reduce((total, growth) => total + growth) / seconds : undefined;
  };
  const followers = now.status.nodes.filter((node) => node.tier);
  const hits = rate(followers, "hits");
  const reads = hits === undefined ? undefined : hits + (rate(followers, "misses") ?? 0);
  return {
    at: now.at,
    reads,
    writes: rate(now.status.nodes, "writes"),
    "hit rate": reads && hits !== undefined ? hits / reads : undefined,
    shards: reporting(before) === reporting(now)
      ? now.status.shard_reads.map((count, shard) => (count - before.status.shard_reads[shard]) / seconds)
      : undefined,
  };
}

/** @param {Reading} reading */
const reporting = ({ status }) => status.nodes.filter((node) => node.tier && "hits" in node).map((node) => node.id).join();
