// Stored values as people read them.

/** A date can show only about 270,000 years either way. @param {Value} ms */
const instant = (ms) => new Date(Number(ms)).toJSON()?.replace("T", " ").replace(/(\.000)?Z$/, " UTC") ?? String(ms);

/** @param {string | undefined} type @param {Value} value */
export const readable = (type, value) => (type === "time" ? instant(value) : String(value));

/** The first text of an object that is no number, which is most often its name. @param {TaoObject | null} [object] */
export const nameOf = (object) => Object.values(object?.fields ?? {}).find((value) => typeof value === "string" && /\D/.test(value))?.toString();

/**
 * An association's times are the application's own numbers, and those that could be this era's milliseconds are shown as dates.
 * A declared list's time is the value that orders it.
 * @param {string | undefined} order the type of that value @param {string | number} time
 */
export function timeOf(order, time) {
  if (order === undefined) return Number(time) > 1e11 && Number(time) < 1e13 ? instant(time) : String(time);
  return order === "float" ? String(floatOf(time)) : readable(order, time);
}

/** The float whose order an entry's time has: its bits, with all but the sign flipped if it is negative. @param {string | number} time */
function floatOf(time) {
  const order = BigInt(time);
  return new Float64Array(BigInt64Array.of(order < 0n ? order ^ (2n ** 63n - 1n) : order).buffer)[0];
}
