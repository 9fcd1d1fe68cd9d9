// The unfinished jobs and moves. Nothing knows how many rows are left, so there is no percentage.

import { h, note, table, whole } from "./parts.js";

/** A job that advances stores a step more often than this. */
const IDLE_MS = 5000;

/** @param {Status} status */
export function jobs({ jobs: backlogs, moves, shards }) {
  /** @param {Job} job */
  const phase = (job) => `${job.phase ?? "queued"}${job.shards_done ? `, ${whole(job.shards_done)} of ${whole(shards)} shards` : ""}`;
  const rows = [
    ...backlogs.flatMap(({ database, listed = [] }) => listed.map((job) => [job.description, database, phase(job), whole(job.rows), delay(job)])),
    ...moves.map((move) => [`the move of shard ${move.shard}`, `${move.from} to ${move.to}`, move.stage, whole(move.rows), ""]),
  ];
  return [
    rows.length > 0 && table(["Job", "Database", "Phase", "Rows so far", "Delay"], rows),
    backlogs.map(({ database, failure, count = 0, listed = [] }) =>
      failure
        ? h("p", { class: "bad" }, `The jobs of ${database} are unknown: ${failure}`)
        : count > listed.length && note(`${whole(count - listed.length)} more in ${database}.`)),
    rows.length === 0 && backlogs.every(({ count }) => count === 0) && note("No erasure, backfill, repair or move is under way."),
  ];
}

/** @param {Job} job */
const delay = ({ idle_ms, waits_for }) =>
  idle_ms > IDLE_MS && h("span", { class: "warn" }, `no progress for ${whole(idle_ms / 1000)} s${waits_for ? `; waits for ${waits_for}` : ""}`);
